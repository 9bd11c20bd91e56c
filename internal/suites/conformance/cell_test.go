package conformance

import (
	"math/rand/v2"
	"slices"

	"github.com/starling-go/starling/data"
)

// cell is one piece of data, beside what running the calls one by one would leave in it.
type cell struct {
	handle data.Handle[uint32]
	shape  []int
	// strides, want and states describe the slice, gaps and all, even if the data is not lent.
	strides []int
	want    []uint32
	states  []state
	lent    []uint32

	plan cellPlan
	// used says that a task has named it, and dead that none may any more.
	used, dead bool
	// sharesGaps says that they belong to other tasks.
	sharesGaps bool
	// resident says that nested groups read it, behind whatever else uses it. A WontUse could then close a cycle.
	resident bool
}

// newCell makes the model of data whose rows and planes have gap elements after them.
func newCell(shape []int, gap int, first uint32) *cell {
	c, length := &cell{shape: shape, strides: make([]int, len(shape))}, 1
	for dim := range slices.Backward(shape) {
		c.strides[dim], length = length, length*shape[dim]+gap
	}
	c.want, c.states = counting(first, length), make([]state, length)
	return c
}

func (c *cell) options() []data.Option {
	return []data.Option{data.Shape(c.shape...), data.Strides(c.strides[:len(c.shape)-1]...)}
}

// operand is a view of a cell.
type operand struct {
	*cell
	view  data.Handle[uint32]
	spans []data.Span
	// at has the place of each element in the cell's slices.
	at []int
}

// corner says whether a view is at the start, the middle or the end of each dimension, so that views recur, abut and overlap.
type corner [3]int

func (c *cell) part(size []int, random *rand.Rand) operand {
	return c.partAt(size, corner{random.IntN(3), random.IntN(3), random.IntN(3)})
}

func (c *cell) whole() operand { return c.partAt(c.shape, corner{}) }

func (c *cell) partAt(size []int, where corner) operand {
	o := operand{cell: c, view: c.handle, at: []int{0}}
	for dim, n := range size {
		from := (c.shape[dim] - n) * where[dim] / 2
		o.spans = append(o.spans, data.Span{From: from, To: from + n})
		inner := make([]int, 0, len(o.at)*n)
		for _, start := range o.at {
			for i := range n {
				inner = append(inner, start+(from+i)*c.strides[dim])
			}
		}
		o.at = inner
	}
	if !slices.Equal(size, c.shape) {
		o.view = c.handle.Part(o.spans...)
	}
	return o
}

func (o operand) size() (size []int) {
	for _, span := range o.spans {
		size = append(size, span.To-span.From)
	}
	return size
}

func (o operand) values() []uint32 {
	values := make([]uint32, len(o.at))
	for i, at := range o.at {
		values[i] = o.want[at]
	}
	return values
}

func (o operand) change(do func([]uint32)) {
	values := o.values()
	do(values)
	for i, at := range o.at {
		o.want[at] = values[i]
	}
}

func (o operand) state() (worst state) {
	for _, at := range o.at {
		worst = worst.and(o.states[at])
	}
	return worst
}

func (o operand) setState(s state) {
	for _, at := range o.at {
		o.states[at] = s
	}
}

func (o operand) overlaps(other operand) bool {
	for dim, own := range o.spans {
		if theirs := other.spans[dim]; own.To <= theirs.From || theirs.To <= own.From {
			return false
		}
	}
	return o.cell == other.cell
}

// clashes reports whether two views overlap without being the same, which a task that writes one may not have.
func (o operand) clashes(other operand) bool {
	return o.overlaps(other) && !slices.Equal(o.spans, other.spans)
}
