package cluster

import (
	"errors"
	"fmt"
	"path"
	goruntime "runtime"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/cluster/flow"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/runtime"
)

// New is data.New for data that a rank owns. Every rank must make it, in the same order and with the same
// arguments, and on the same line unless it has a data.Name. It takes memory only on the ranks that use it,
// and lasts until runtime.Free. runtime.WontUse drops the copies that ranks have received.
// It travels whole, so make a handle for each tile or block. Its elements may hold no pointers.
func New[T any](c *Cluster, owner, n int, options ...data.Option) data.Handle[T] {
	h := data.New[T](n, options...)
	if c.joined() {
		_, file, line, _ := goruntime.Caller(1)
		c.flow.Declare(access.Typed[T](h).Handle(), owner, fmt.Sprint(path.Base(file), ":", line)) // each host may build in another folder
	}
	return h
}

// Scatter replaces data with root's slice, and sends it to its owner. Other ranks' slices
// are ignored. Root waits as in runtime.Write, and the others do not wait.
func Scatter[T any](g *runtime.Group, root int, h data.Handle[T], src []T) error {
	return visit(g, root, h, engine.Write, engine.SliceOf(src), func(view access.View) { box.Unpack(elements[T](view), view.Layout, src) })
}

// Gather copies data into root's slice. Other ranks' slices are ignored.
// Root waits as in runtime.Read, and the others do not wait.
func Gather[T any](g *runtime.Group, root int, h data.Handle[T], dst []T) error {
	return visit(g, root, h, engine.Read, engine.SliceOf(dst), func(view access.View) { box.Pack(dst, elements[T](view), view.Layout) })
}

func elements[T any](view access.View) []T { return access.Slice[T](access.Ref{View: &view}) }

func visit[T any](g *runtime.Group, root int, h data.Handle[T], verb engine.Verb, slice engine.Slice, copyElements func(access.View)) error {
	spanning, spans := (*engine.Group)(g).Delegate().(*flow.Group)
	if !spans {
		return errors.New("starling: Scatter and Gather need a group from Cluster.Group")
	}
	if root < 0 || root >= spanning.Size() {
		return fmt.Errorf("starling: the root is rank %d, but the ranks are 0 to %d", root, spanning.Size()-1)
	}
	return spanning.VisitOn(root, engine.Operation{Verb: verb, Data: access.Typed[T](h).Handle(), Slice: slice, Copy: copyElements})
}

// Block returns the owner of one of count blocks, when each rank has a run of them and the runs differ by one at most.
func (c *Cluster) Block(index, count int) int { return index * c.Size() / max(1, count) }

// Grid returns the most nearly square grid of the ranks that has no more rows than columns.
func (c *Cluster) Grid() (rows, columns int) {
	for r := 1; r*r <= c.Size(); r++ {
		if c.Size()%r == 0 {
			rows = r
		}
	}
	return rows, c.Size() / rows
}

// BlockCyclic returns the owner of a tile, when the [Cluster.Grid] is repeated over a matrix's tiles.
func (c *Cluster) BlockCyclic(row, column int) int {
	rows, columns := c.Grid()
	return row%rows*columns + column%columns
}
