package cluster_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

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
