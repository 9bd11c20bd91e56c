package cluster_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// Each transfer has more pieces than may be under way, and together they crowd the sender's memory, because the receiver is late.
func TestManyLargeTransfersArriveWhole(t *testing.T) {
	const count, n = 12, 700_001
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		g, got := c.Group(t.Context()), make([]uint32, n)
		contents := func(nth int) []uint32 {
			all := make([]uint32, n)
			for i := range all {
				all[i] = uint32(nth*n + i)
			}
			return all
		}
		handles := make([]data.Handle[uint32], count)
		for i := range handles {
			handles[i] = cluster.New[uint32](c, 0, n)
			must(t, runtime.Write(g, handles[i], contents(i)))
		}
		must(t, g.Wait())
		for i, h := range handles {
			must(t, cluster.Gather(g, 1, h, got))
			if c.Rank() == 1 && !slices.Equal(got, contents(i)) {
				t.Errorf("transfer %d is damaged", i)
			}
		}
		must(t, g.Wait())
	})
}

// BenchmarkTransfer passes data back and forth. Run it on 2 ranks, with a fixed -benchtime such as 100x.
func BenchmarkTransfer(b *testing.B) {
	type touchArgs struct{ Y data.InOut[byte] }
	touch := codelet.New("touch", cpu.Func(func(context.Context, touchArgs) error { return nil }))
	c := join(b, runtime.Config{})
	for _, size := range []int{4 << 10, 2 << 20, 32 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			g, h := c.Group(b.Context()), cluster.New[byte](c, 0, size)
			runtime.Fill(g, h, 1)
			must(b, g.Wait())
			b.SetBytes(int64(size))
			b.ResetTimer()
			for i := range b.N {
				runtime.Submit(g, touch, touchArgs{h.InOut()}, runtime.OnRank((i+1)%c.Size()))
			}
			must(b, g.Wait())
		})
	}
}
