package recipes

import (
	"context"
	"sync/atomic"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

// A catalogue finds the item that is most like a query. Once it is loaded, it is safe for concurrent use.
type catalogue struct {
	rt    *runtime.Runtime
	items atomic.Pointer[data.Handle[float32]] // a row for each item
}

func (c *catalogue) load(items []float32, width int) {
	c.items.Store(new(data.Clone(items, data.Shape(len(items)/width, width))))
}

func (c *catalogue) best(ctx context.Context, query []float32) (item int, err error) {
	items := *c.items.Load() // once, so that the whole request sees one version
	scores := data.Temp[float32](items.Size(0))

	g := c.rt.Group(ctx)
	ops.MatVec(g, scores, items, data.Wrap(query))
	ops.Max(g, data.Temp[float32](1), data.WrapValue(&item), scores)
	err = g.Wait()
	return item, err
}
