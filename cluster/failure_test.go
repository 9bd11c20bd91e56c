package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/cluster/transport"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

var (
	errPlanted = errors.New("planted failure")
	failing    = codelet.New("failing", cpu.Func(func(context.Context, mixArgs) error { return errPlanted }))
)

// oneEach returns filled data for each rank.
func oneEach(c *cluster.Cluster, g *runtime.Group) (handles []data.Handle[uint32]) {
	for rank := range c.Size() {
		handles = append(handles, cluster.New[uint32](c, rank, 50_000))
		runtime.Fill(g, handles[rank], 1)
	}
	return handles
}

func wantText(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q in it", err, part)
		}
	}
}

func TestAFailureReachesItsDependentsAndEveryWait(t *testing.T) {
	onRanks(t, 3, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		g := c.Group(t.Context())
		h, got := oneEach(c, g), make([]uint32, 50_000)
		runtime.Submit(g, failing, mixArgs{h[2].In(), h[0].InOut()})
		runtime.Submit(g, mix, mixArgs{h[0].In(), h[1].InOut()})
		wantText(t, runtime.Read(g, h[1], got), "planted failure")
		if must(t, runtime.Read(g, h[2], got)); got[0] != 1 {
			t.Errorf("independent data is %d", got[0])
		}
		err := g.Wait()
		other, isOthers := errors.AsType[*cluster.RankError](err)
		if wantText(t, err, "planted failure"); c.Rank() == 0 && !errors.Is(err, errPlanted) || c.Rank() > 0 && (!isOthers || other.Rank > 1) {
			t.Errorf("rank %d got %v", c.Rank(), err)
		}
		randomFlow(t, c, 0, "cpu")
	})
}

func TestMisuseIsAnErrorOnEveryRank(t *testing.T) {
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		g := c.Group(t.Context())
		for _, misuse := range []struct {
			want string
			do   func(h []data.Handle[uint32])
		}{
			{"ranks are 0 to 1", func([]data.Handle[uint32]) { runtime.Fill(g, cluster.New[uint32](c, 2, 1), 0) }},
			{"ranks are 0 to 1", func(h []data.Handle[uint32]) { runtime.Fill(g, h[0], 0, runtime.OnRank(5)) }},
			{"means nothing on another rank", func([]data.Handle[uint32]) { runtime.Fill(g, cluster.New[string](c, 0, 1), "") }},
			{"cluster.New", func([]data.Handle[uint32]) { runtime.Fill(g, data.New[int](1), 0) }},
			{"through their data", func(h []data.Handle[uint32]) { runtime.Fill(g, h[1], 0, runtime.After(runtime.Fill(g, h[0], 0))) }},
			{"use two tasks", func(h []data.Handle[uint32]) {
				runtime.Submit(g, reduce, reduceArgs{h[0].In(), h[0].Reduce(data.Sum[uint32]())}, runtime.OnRank(1))
			}},
			{"has been freed", func(h []data.Handle[uint32]) {
				runtime.Submit(g, mix, mixArgs{h[0].In(), h[1].InOut()})
				runtime.Free(g, h[0])
				runtime.Submit(g, mix, mixArgs{h[0].In(), h[1].InOut()})
			}},
			{"written", func(h []data.Handle[uint32]) {
				runtime.Submit(g, mix, mixArgs{cluster.New[uint32](c, 0, 50_000).In(), h[1].InOut()})
			}},
		} {
			misuse.do(oneEach(c, g))
			wantText(t, g.Wait(), misuse.want)
		}
	})
}

func TestAFlowIsAbandonedOnEveryRank(t *testing.T) {
	defer func(usual int) { transport.MaxPiece = usual }(transport.MaxPiece)
	transport.MaxPiece = 15_000 // what is dropped comes in pieces too
	for name, stray := range map[string]struct {
		want string
		do   func(g *runtime.Group, h []data.Handle[uint32], cancel func())
	}{
		"extra":     {"diverge at step 5", func(g *runtime.Group, h []data.Handle[uint32], _ func()) { runtime.Fill(g, h[0], 0) }},
		"early":     {"diverge at step 5", func(g *runtime.Group, _ []data.Handle[uint32], _ func()) { _ = g.Wait() }},
		"cancelled": {"rank 1 ", func(_ *runtime.Group, _ []data.Handle[uint32], cancel func()) { cancel() }},
		"closed":    {"rank 1 ", func(g *runtime.Group, _ []data.Handle[uint32], _ func()) { g.Close() }},
	} {
		t.Run(name, func(t *testing.T) {
			onRanks(t, 3, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				g := c.Group(ctx)
				h := oneEach(c, g)
				if runtime.Submit(g, mix, mixArgs{h[1].In(), h[0].InOut()}); c.Rank() == 1 {
					stray.do(g, h, cancel)
				}
				for i := range 30 {
					runtime.Submit(g, mix, mixArgs{h[i%3].In(), h[(i+1)%3].InOut()})
				}
				err := g.Wait()
				if wantText(t, err, stray.want); !errors.Is(err, cluster.ErrAbandoned) {
					t.Errorf("rank %d got %v", c.Rank(), err)
				}
			})
		})
	}
}

func TestAKilledRankEndsTheJob(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !testenv.InChild(t) {
			if printed, err := m.Launch(t, 2); err == nil || !strings.Contains(printed, "about to be killed") {
				t.Fatalf("the job ended with %v:\n%s", err, printed)
			}
			return
		}
		c := join(t, runtime.Config{})
		g := c.Group(t.Context())
		h := oneEach(c, g)
		if c.Rank() == 1 {
			fmt.Println("about to be killed")
			self, _ := os.FindProcess(os.Getpid()) // never fails on Unix
			must(t, self.Kill())
		}
		runtime.Submit(g, mix, mixArgs{h[1].In(), h[0].InOut()})
		t.Errorf("Wait returned %v", g.Wait())
	})
}
