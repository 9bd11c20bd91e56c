package cluster_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/cluster/transport"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/opencl"
)

func join(t testing.TB, config runtime.Config) *cluster.Cluster {
	t.Helper()
	if config.Devices == nil {
		config.Devices = []string{"cpu"}
	}
	c, err := cluster.Join(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onRanks runs a test under each MPI.
func onRanks(t *testing.T, ranks int, config runtime.Config, test func(*testing.T, *cluster.Cluster)) {
	t.Helper()
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, ranks) {
			return
		}
		c := join(t, config)
		if c.Size() != ranks || c.Library() == "" {
			t.Fatalf("there are %d ranks, under %q", c.Size(), c.Library())
		}
		test(t, c)
	})
}

type mixArgs struct {
	X data.In[uint32]
	Y data.InOut[uint32]
}

func mixInto(y, x []uint32) {
	for i := range y {
		y[i] = 31*y[i] + x[i] + 1
	}
}

func addInto(y, x []uint32) {
	for i := range y {
		y[i] += x[i]
	}
}

type (
	commuteArgs struct {
		X data.In[uint32]
		Y data.Commute[uint32]
	}
	reduceArgs struct {
		X data.In[uint32]
		Y data.Reduce[uint32]
	}
	// These take two parts of one piece of data.
	twoReducersArgs     struct{ Sum, Min data.Reduce[uint32] }
	reduceAndUpdateArgs struct {
		Sum data.Reduce[uint32]
		Y   data.InOut[uint32]
	}
)

var (
	mix = codelet.New("mix",
		cpu.Func(func(_ context.Context, a mixArgs) error { mixInto(a.Y.Slice(), a.X.Slice()); return nil }),
		opencl.Kernel[mixArgs]{Name: "mix_into", Source: `kernel void mix_into(global const uint *x, global uint *y) { size_t i = get_global_id(0); y[i] = 31*y[i] + x[i] + 1; }`})
	commute = codelet.New("commute", cpu.Func(func(_ context.Context, a commuteArgs) error { addInto(a.Y.Slice(), a.X.Slice()); return nil }))
	reduce  = codelet.New("reduce", cpu.Func(func(_ context.Context, a reduceArgs) error { addInto(a.Y.Slice(), a.X.Slice()); return nil }))

	twoReducers = codelet.New("twoReducers", cpu.Func(func(_ context.Context, a twoReducersArgs) error {
		a.Sum.Slice()[0]++
		a.Min.Slice()[0] = min(a.Min.Slice()[0], 1<<30)
		return nil
	}))
	reduceAndUpdate = codelet.New("reduceAndUpdate", cpu.Func(func(_ context.Context, a reduceAndUpdateArgs) error {
		a.Sum.Slice()[0]++
		a.Y.Slice()[0] *= 3
		return nil
	}))
)

// randomFlow does the same things to a cluster's data and to plain slices.
func randomFlow(t *testing.T, c *cluster.Cluster, seed uint64, devices ...string) {
	t.Helper()
	random, g := rand.New(rand.NewPCG(seed, 0)), c.Group(t.Context())
	defer g.Close()
	n := []int{2, 7, 300, 20_000}[random.IntN(4)]
	handles, model := make([]data.Handle[uint32], 2+random.IntN(6)), make([][]uint32, 8)
	create := func(i int) {
		handles[i], model[i] = cluster.New[uint32](c, random.IntN(c.Size()), n), slices.Repeat([]uint32{random.Uint32()}, n)
		runtime.Fill(g, handles[i], model[i][0])
	}
	for i := range handles {
		create(i)
	}
	same := func(got, want []uint32) {
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: rank %d got %v, want %v", seed, c.Rank(), got[:min(len(got), 7)], want[:min(len(got), 7)])
		}
	}
	for range 80 {
		pair, part, root := random.Perm(len(handles)), data.Span{To: n}, random.IntN(c.Size())
		hx, hy := handles[pair[0]], handles[pair[1]]
		if random.IntN(4) == 0 {
			part.From = random.IntN(n)
			part.To = part.From + 1 + random.IntN(n-part.From)
			hx, hy = hx.Part(part), hy.Part(part)
		}
		x, y := model[pair[0]][part.From:part.To], model[pair[1]][part.From:part.To]
		var where runtime.Option
		if random.IntN(4) == 0 {
			where = runtime.OnRank(root)
		}
		whole, first, second := model[pair[1]], handles[pair[1]].Part(data.Span{To: 1}), handles[pair[1]].Part(data.Span{From: 1, To: 2})
		switch got := make([]uint32, len(y)); random.IntN(20) {
		case 0, 1:
			runtime.Submit(g, commute, commuteArgs{hx.In(), hy.Commute()}, where)
			addInto(y, x)
		case 2, 3, 4, 5:
			runtime.Submit(g, reduce, reduceArgs{hx.In(), hy.Reduce(data.Sum[uint32]())}, where)
			addInto(y, x)
		case 6:
			runtime.Copy(g, hy, hx, where)
			copy(y, x)
		case 7:
			must(t, runtime.Read(g, hy, got))
			same(got, y)
		case 8:
			if must(t, cluster.Gather(g, root, hy, got)); root == c.Rank() {
				same(got, y)
			}
		case 9:
			if mixInto(y, x); root == c.Rank() {
				copy(got, y)
			}
			must(t, cluster.Scatter(g, root, hy, got))
		case 10:
			runtime.Free(g, handles[pair[0]])
			create(pair[0])
		case 11:
			if runtime.Prefetch(g, hx); random.IntN(3) == 0 {
				must(t, g.Wait())
			}
		case 12, 13:
			runtime.WontUse(g, hx)
		case 14:
			runtime.Submit(g, twoReducers, twoReducersArgs{first.Reduce(data.Sum[uint32]()), second.Reduce(data.Min[uint32]())}, runtime.OnRank(root))
			whole[0], whole[1] = whole[0]+1, min(whole[1], 1<<30)
		case 15:
			runtime.Submit(g, reduceAndUpdate, reduceAndUpdateArgs{first.Reduce(data.Sum[uint32]()), second.InOut()}, runtime.OnRank(root))
			whole[0], whole[1] = whole[0]+1, whole[1]*3
		default:
			runtime.Submit(g, mix, mixArgs{hx.In(), hy.InOut()}, where, runtime.On(devices[random.IntN(len(devices))]))
			mixInto(y, x)
		}
	}
	for i, h := range handles {
		got := make([]uint32, n)
		must(t, runtime.Read(g, h, got))
		same(got, model[i])
		runtime.Free(g, h)
	}
	must(t, g.Wait())
}

func TestRandomFlows(t *testing.T) {
	for ranks := 1; ranks <= 4; ranks++ {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			// A small window is where a deadlock would show.
			onRanks(t, ranks, runtime.Config{Window: []int{0, 2}[ranks%2]}, func(t *testing.T, c *cluster.Cluster) {
				for seed := range uint64(25) {
					randomFlow(t, c, seed, "cpu")
				}
			})
		})
	}
}

func TestRandomFlowsWithNoTagFree(t *testing.T) {
	defer func(tag, piece int) { transport.SharedTag, transport.MaxPiece = tag, piece }(transport.SharedTag, transport.MaxPiece)
	transport.SharedTag, transport.MaxPiece = 2, 7_000
	onRanks(t, 3, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		for seed := range uint64(10) {
			randomFlow(t, c, seed, "cpu")
		}
	})
}

func TestWithoutALauncher(t *testing.T) {
	c := join(t, runtime.Config{})
	if c.Size() != 1 || c.Library() != "" {
		t.Fatalf("there are %d ranks, under %q", c.Size(), c.Library())
	}
	randomFlow(t, c, 1, "cpu")
}

func received(g *runtime.Group, rank int) (bytes int64) {
	for _, link := range g.Stats().Links {
		if link.To == fmt.Sprint("rank", rank) {
			bytes += link.Bytes
		}
	}
	return bytes
}

func TestAValueIsSentOnceUntilItChanges(t *testing.T) {
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		g, x, y := c.Group(t.Context()), cluster.New[uint32](c, 0, 100), cluster.New[uint32](c, 1, 100)
		unused := cluster.New[uint32](c, 0, 1<<40) // which no rank has room for
		runtime.Fill(g, y, 0)
		for i := range uint32(30) {
			if i%10 == 0 {
				runtime.Fill(g, x, i)
			}
			runtime.Submit(g, mix, mixArgs{x.In(), y.InOut()})
		}
		runtime.Free(g, unused)
		if must(t, g.Wait()); received(g, 1) != 3*400 || received(g, 0) != 0 {
			t.Errorf("the links are %v", g.Stats().Links)
		}
	})
}

// sendLarge checks that the ends of a message arrive, and elements around each multiple of a piece.
func sendLarge(t *testing.T, c *cluster.Cluster, n int) {
	t.Helper()
	g, h := c.Group(t.Context()), cluster.New[byte](c, 0, n)
	places := []int{0, transport.MaxPiece - 1, transport.MaxPiece, 2*transport.MaxPiece - 1, 2 * transport.MaxPiece, n - 1}
	runtime.Fill(g, h, 0)
	for i, at := range places {
		runtime.Fill(g, h.Part(data.Span{From: at, To: at + 1}), byte(i+1))
	}
	for i, at := range places {
		got := []byte{0}
		if must(t, runtime.Read(g, h.Part(data.Span{From: at, To: at + 1}), got)); got[0] != byte(i+1) {
			t.Errorf("byte %d is %d", at, got[0])
		}
	}
	if must(t, g.Wait()); received(g, 1) != int64(n) {
		t.Errorf("the links are %v", g.Stats().Links)
	}
}

func TestAMessageInPieces(t *testing.T) {
	defer func(usual int) { transport.MaxPiece = usual }(transport.MaxPiece)
	transport.MaxPiece = 100_000
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) { sendLarge(t, c, 250_000) })
}

func TestAMessageAbove2GiB(t *testing.T) {
	if !testenv.Long() {
		t.Skip("it needs 5 GiB: set STARLING_TEST_LONG=1")
	}
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) { sendLarge(t, c, 2<<30+12345) })
}

func TestMoreTransfersThanTags(t *testing.T) {
	const count = 1<<15 + 500
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		g, y, want := c.Group(t.Context()), cluster.New[uint32](c, 1, 1), []uint32{0}
		runtime.Fill(g, y, 0)
		for i := range uint32(count) {
			x := cluster.New[uint32](c, 0, 1)
			runtime.Fill(g, x, i)
			runtime.Submit(g, mix, mixArgs{x.In(), y.InOut()})
			runtime.Free(g, x)
			mixInto(want, []uint32{i})
		}
		got := []uint32{0}
		if must(t, cmp.Or(runtime.Read(g, y, got), g.Wait())); got[0] != want[0] {
			t.Errorf("got %d, want %d", got[0], want[0])
		}
	})
}

// BenchmarkSkippedTask is what a rank spends on a task that another runs. Run it on 2 ranks or more, with a fixed -benchtime such as 1000000x.
func BenchmarkSkippedTask(b *testing.B) {
	c := join(b, runtime.Config{})
	g, x, y := c.Group(b.Context()), cluster.New[uint32](c, 0, 1), cluster.New[uint32](c, 0, 1)
	runtime.Fill(g, x, 0)
	runtime.Fill(g, y, 0)
	must(b, g.Wait())
	for b.Loop() {
		runtime.Submit(g, mix, mixArgs{x.In(), y.InOut()})
	}
	must(b, g.Wait())
	b.ReportMetric(float64(c.Rank()), "rank")
}
