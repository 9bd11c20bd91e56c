package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type setArgs struct {
	To struct{ Value uint32 }
	Y  data.Out[uint32]
}

var set = codelet.New("set", cpu.Func(func(_ context.Context, a setArgs) error { a.Y.Slice()[0] = a.To.Value; return nil }))

func submitSet(g *runtime.Group, h data.Handle[uint32], value uint32, options ...runtime.Option) {
	args := setArgs{Y: h.Out()}
	args.To.Value = value
	runtime.Submit(g, set, args, options...)
}

// Each rank does a step for 0 and for 1, but rank 1 in the other order, as it might after ranging over a map.
func TestRanksThatDisagreeOnAnOrderAbandonTheirFlow(t *testing.T) {
	var c *cluster.Cluster
	one := func(options ...data.Option) data.Handle[uint32] { return cluster.New[uint32](c, 0, 1, options...) }
	steps := map[string]func(g *runtime.Group, i int){
		"names": func(g *runtime.Group, i int) { runtime.Fill(g, one(data.Name(fmt.Sprint("x", i))), 0) },
		"shapes": func(g *runtime.Group, i int) {
			runtime.Fill(g, cluster.New[uint32](c, 0, 6, data.Shape(2+i, 3-i)), 0)
		},
		"types": func(g *runtime.Group, i int) {
			if i == 0 {
				runtime.Fill(g, cluster.New[uint32](c, 0, 1, data.Name("x")), 0)
			} else {
				runtime.Fill(g, cluster.New[float32](c, 0, 1, data.Name("x")), 0)
			}
		},
		"lines": func(g *runtime.Group, i int) {
			if i == 0 {
				runtime.Fill(g, cluster.New[uint32](c, 0, 1), 0)
			} else {
				runtime.Fill(g, one(), 0)
			}
		},
		"reducers": func(g *runtime.Group, i int) {
			x, y := one(), one()
			runtime.Fill(g, x, 1)
			runtime.Fill(g, y, 1)
			runtime.Submit(g, reduce, reduceArgs{x.In(), y.Reduce([]data.Reducer[uint32]{data.Sum[uint32](), data.Max[uint32]()}[i])}, runtime.OnRank(1))
		},
		"fills":   func(g *runtime.Group, i int) { runtime.Fill(g, one(), uint32(i)) },
		"scalars": func(g *runtime.Group, i int) { submitSet(g, one(), uint32(i)) },
		"labels":  func(g *runtime.Group, i int) { submitSet(g, one(), 0, runtime.Label(fmt.Sprint(i))) },
	}
	withOwnMPI(t, 3, func(t *testing.T) {
		// twoGroups gives each a task, so that the ranks know which is which.
		twoGroups := func() []*runtime.Group {
			groups := []*runtime.Group{c.Group(t.Context()), c.Group(t.Context())}
			for _, g := range groups {
				runtime.Fill(g, one(), 0)
			}
			return groups
		}
		flows := map[string]func(order []int) error{
			"groups": func(order []int) error {
				groups := twoGroups()
				runtime.Fill(groups[order[0]], one(), 0)
				return errors.Join(groups[0].Wait(), groups[1].Wait())
			},
			"waits": func(order []int) error {
				groups := twoGroups()
				return errors.Join(groups[order[0]].Wait(), groups[order[1]].Wait())
			},
		}
		for name, step := range steps {
			flows[name] = func(order []int) error {
				g := c.Group(t.Context())
				step(g, order[0])
				step(g, order[1])
				return g.Wait()
			}
		}
		for _, name := range slices.Sorted(maps.Keys(flows)) {
			c = join(t, runtime.Config{})
			if err := flows[name]([]int{1, 0}); err != nil {
				t.Errorf("%s in one order: %v", name, err)
			}
			odd := c.Rank() % 2
			if err := flows[name]([]int{odd, 1 - odd}); !errors.Is(err, cluster.ErrAbandoned) {
				t.Errorf("%s: rank %d got %v", name, c.Rank(), err)
			}
			must(t, c.Close())
		}
	})
}

func TestOnlyTheRankThatRunsATaskNeedsItsScalars(t *testing.T) {
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		g := c.Group(t.Context())
		for _, valueFor := range []func(owner int) uint32{
			func(int) uint32 { return uint32(c.Rank()) },
			func(owner int) uint32 { return map[int]uint32{c.Rank(): 5}[owner] },
		} {
			var handles []data.Handle[uint32]
			for owner := range c.Size() {
				handles = append(handles, cluster.New[uint32](c, owner, 1))
				submitSet(g, handles[owner], valueFor(owner))
			}
			must(t, g.Wait())
			for owner, h := range handles {
				got := []uint32{9}
				must(t, runtime.Read(g, h, got))
				if owner == c.Rank() && got[0] != valueFor(owner) {
					t.Errorf("rank %d's data is %d", owner, got[0])
				}
			}
		}
		must(t, g.Wait())
	})
}

func TestAFailedWriteDoesNotBringBackAnOldCopy(t *testing.T) {
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		for root := range c.Size() {
			g, h, got := c.Group(t.Context()), cluster.New[uint32](c, 0, 1), []uint32{0}
			runtime.Fill(g, h, 1, runtime.OnRank(root))
			runtime.Fill(g, h, 2, runtime.OnRank(1-root))
			must(t, g.Wait())
			_ = cluster.Scatter(g, root, h, make([]uint32, 5)) // Wait tells every rank
			wantText(t, g.Wait(), "the slice has 5 elements")

			later := c.Group(t.Context())
			if err := runtime.Read(later, h, got); err == nil && got[0] != 2 {
				t.Errorf("rank %d read %d", c.Rank(), got[0])
			}
			_ = later.Wait() // it repeats the Read's error
			runtime.Fill(later, h, 3)
			must(t, errors.Join(runtime.Read(later, h, got), later.Wait()))
		}
	})
}
