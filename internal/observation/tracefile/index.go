package tracefile

import (
	"cmp"
	"slices"
)

// index is a tree of data, sorted by place. A search skips each half whose bounds it misses.
type index struct {
	trace *Trace
	bounds
	// A node has data or halves.
	data   []int32
	halves []*index
}

// bounds is a box around some data, with the index of the whole as its first axis.
// Both ends are inside, so that an empty view still meets itself.
type bounds struct{ least, most [4]int }

func boundsOf(d *Data) bounds {
	from := [4]int{int(d.Whole), d.From[0], d.From[1], d.From[2]}
	to := [4]int{int(d.Whole), d.To[0], d.To[1], d.To[2]}
	return bounds{from, from}.with(bounds{to, to})
}

func (b bounds) with(other bounds) bounds {
	for axis := range b.least {
		b.least[axis], b.most[axis] = min(b.least[axis], other.least[axis]), max(b.most[axis], other.most[axis])
	}
	return b
}

func (b bounds) meets(other bounds) bool {
	for axis := range b.least {
		if b.most[axis] < other.least[axis] || other.most[axis] < b.least[axis] {
			return false
		}
	}
	return true
}

func newIndex(t *Trace, data []int32) *index {
	sorted := slices.SortedFunc(slices.Values(data), func(a, b int32) int {
		x, y := &t.Data[a], &t.Data[b]
		return cmp.Or(cmp.Compare(x.Whole, y.Whole), slices.Compare(x.From[:], y.From[:]), cmp.Compare(a, b))
	})
	return newNode(t, slices.Compact(sorted))
}

func newNode(t *Trace, sorted []int32) *index {
	if len(sorted) > shortList {
		low := newNode(t, sorted[:len(sorted)/2])
		high := newNode(t, sorted[len(sorted)/2:])
		return &index{trace: t, bounds: low.with(high.bounds), halves: []*index{low, high}}
	}
	leaf := &index{trace: t, bounds: boundsOf(&t.Data[sorted[0]]), data: sorted}
	for _, d := range sorted {
		leaf.bounds = leaf.with(boundsOf(&t.Data[d]))
	}
	return leaf
}

// search calls enough with each entry that overlaps some data, until that returns true, and reports whether it did.
func (x *index) search(data int32, enough func(int32) bool) bool {
	return x.meets(boundsOf(&x.trace.Data[data])) &&
		(slices.ContainsFunc(x.data, func(d int32) bool { return x.trace.overlap(d, data) && enough(d) }) ||
			slices.ContainsFunc(x.halves, func(half *index) bool { return half.search(data, enough) }))
}
