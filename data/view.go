package data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

// Span is the indices from From up to, but not including, To.
type Span struct{ From, To int }

// Part returns a view, given a span for each dimension. Dimensions left out are whole.
//
// A view is a handle like any other. Tasks on views that overlap are ordered as
// their modes require, whatever their shapes, and tasks on others are independent.
// One task may not have two that overlap if it writes either.
func (h Handle[T]) Part(spans ...Span) Handle[T] {
	parent := h.ref().Handle
	if parent == nil || parent.Err != nil {
		return h
	}
	if len(spans) > parent.Dims {
		return h.invalidView(fmt.Errorf("has no part %v, for it has only %d dimensions", slices.Clone(spans), parent.Dims))
	}
	extent := parent.Box
	for dim, s := range spans {
		if s.From < 0 || s.From > s.To || s.To > parent.Size(dim) {
			return h.invalidView(fmt.Errorf("has no part from %d to %d in dimension %d: keep within 0 to %d", s.From, s.To, dim, parent.Size(dim)))
		}
		axis, _ := parent.Axis(dim)
		extent.Lo[axis], extent.Hi[axis] = parent.Box.Lo[axis]+s.From, parent.Box.Lo[axis]+s.To
	}
	return h.view(extent, nil)
}

func (h Handle[T]) view(extent box.Box, err error) Handle[T] {
	parent := h.ref().Handle
	return Handle[T](access.TypedAs[T](&access.Handle{
		Whole: cmp.Or(parent.Whole, parent), Kind: parent.Kind, Elem: parent.Elem, Name: parent.Name,
		Dims: parent.Dims, Box: extent, Len: extent.Len(), Err: err,
	}))
}

// invalidView returns a view that carries an error, for the group that uses it to report.
func (h Handle[T]) invalidView(why error) Handle[T] {
	if parent := h.ref().Handle; parent != nil && parent.Err == nil {
		return h.view(box.Box{}, fmt.Errorf("data %v %w", parent, why))
	}
	return h
}

// Grid is data cut into tiles. The same data may be cut in several ways at once.
type Grid[T any] struct {
	whole Handle[T]
	// In each dimension the first longer tiles have one element more than size.
	count, size, longer [3]int
	// tiles keeps what At has made, so that asking again allocates nothing. A grid of more than maxKeptTiles has none.
	tiles []atomic.Pointer[access.Handle]
}

const maxKeptTiles = 1 << 12

// Tiles cuts data into tiles, given their size in each dimension. Dimensions left
// out are not cut. The last tile in a dimension has what is left.
func (h Handle[T]) Tiles(sizes ...int) Grid[T] {
	return h.cut(sizes, func(length, size int) (int, int, int) { return length/size + min(1, length%size), min(size, length), 0 })
}

// Blocks is [Handle.Tiles], given how many there are in each dimension. Their sizes differ by one at most.
func (h Handle[T]) Blocks(counts ...int) Grid[T] {
	return h.cut(counts, func(length, count int) (int, int, int) { return count, length / count, length % count })
}

// cut makes a grid. divide turns a dimension's length and the caller's number for it into Grid's fields.
func (h Handle[T]) cut(numbers []int, divide func(length, number int) (count, size, longer int)) Grid[T] {
	// A bad grid has one tile, so that a loop over them reports it.
	g := Grid[T]{whole: h, count: [3]int{1, 1, 1}, size: [3]int{h.Size(0), h.Size(1), h.Size(2)}}
	if len(numbers) == 0 || len(numbers) > h.Dims() || slices.Min(numbers) < 1 {
		g.whole = h.invalidView(fmt.Errorf("cannot be cut by %v: give a positive number for each dimension", slices.Clone(numbers)))
		return g
	}
	if h.ref().Handle.Err != nil { // its size means nothing, and may be negative
		return g
	}
	for dim, number := range numbers {
		g.count[dim], g.size[dim], g.longer[dim] = divide(h.Size(dim), number)
	}
	if tiles := float64(g.count[0]) * float64(g.count[1]) * float64(g.count[2]); tiles <= maxKeptTiles {
		g.tiles = make([]atomic.Pointer[access.Handle], int(tiles))
	}
	return g
}

// Count returns the number of tiles along a dimension.
func (g Grid[T]) Count(dim int) int {
	if dim < 0 || dim >= len(g.count) {
		return 0
	}
	return g.count[dim]
}

// At returns a tile, given its index in each dimension that is cut.
func (g Grid[T]) At(index ...int) Handle[T] {
	kept := g.kept(index)
	if kept == nil {
		return g.Halo(0, index...)
	}
	if kept.Load() == nil {
		kept.Store(g.Halo(0, index...).ref().Handle)
	}
	return Handle[T](access.TypedAs[T](kept.Load()))
}

// kept returns where a tile is kept, or nil if it is not, or the index is wrong.
func (g *Grid[T]) kept(index []int) *atomic.Pointer[access.Handle] {
	if len(index) > g.whole.Dims() {
		return nil
	}
	at, tiles := 0, 1
	for dim, i := range index {
		if i < 0 || i >= g.count[dim] {
			return nil
		}
		at = at*g.count[dim] + i
		tiles *= g.count[dim]
	}
	if len(g.tiles) == 0 || tiles != len(g.tiles) {
		return nil
	}
	return &g.tiles[at]
}

// Halo returns a tile with width more elements on every side, as far as the data
// goes. Origin tells where the tile lies in it.
func (g Grid[T]) Halo(width int, index ...int) Handle[T] {
	dims := g.whole.Dims()
	if width < 0 {
		return g.whole.invalidView(errors.New("has no halo of a negative width"))
	}
	var spans [3]Span
	for dim := range dims {
		i := 0
		if dim < len(index) {
			i = index[dim]
		}
		if i < 0 || i >= g.count[dim] || len(index) > dims || dim >= len(index) && g.count[dim] > 1 {
			return g.whole.invalidView(fmt.Errorf("has no tile %v: the grid is %v", slices.Clone(index), slices.Clone(g.count[:dims])))
		}
		length := g.whole.Size(dim)
		from := i*g.size[dim] + min(i, g.longer[dim])
		to := from + min(length-from, g.size[dim]+min(1, max(0, g.longer[dim]-i)))
		spans[dim] = Span{from - min(width, from), to + min(width, length-to)}
	}
	return g.whole.Part(spans[:dims]...)
}
