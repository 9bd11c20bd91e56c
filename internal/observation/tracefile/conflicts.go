package tracefile

import (
	"maps"
	"slices"

	"github.com/starling-go/starling/internal/memory/box"
)

const (
	// maxBehind bounds the data that is listed as the cause of one dependency.
	// Many readers of a whole and a writer of many parts have a product of them.
	maxBehind = 256
	// shortList is the most uses that are searched without an index.
	shortList = 16
)

// Conflicts finds where tasks use the same data. It is for one goroutine.
type Conflicts struct {
	trace *Trace
	// indexes has an index for each long list of uses, by their first element. A task that gathers many tiles has as many predecessors.
	indexes map[*int32]*index
}

// NewConflicts returns the conflicts in a trace. It is cheap, because it indexes a task's data when that is first needed.
func NewConflicts(t *Trace) *Conflicts { return &Conflicts{t, map[*int32]*index{}} }

// Behind returns the data that makes task wait for pred: those of the task's reads and writes that overlap a use by pred,
// where one of the two writes. It is empty if the dependency came from After.
func (c *Conflicts) Behind(pred, task int32) []int32 {
	first, second := &c.trace.Tasks[pred], &c.trace.Tasks[task]
	var behind []int32
	add := func(uses, earlier []int32) {
		if len(uses) > max(shortList, len(earlier)) {
			uses = c.overlapping(uses, earlier)
		}
		for _, d := range uses {
			if len(behind) < maxBehind && c.Touches(earlier, d) && !slices.Contains(behind, d) {
				behind = append(behind, d)
			}
		}
	}
	add(second.Reads, first.Writes)
	add(second.Writes, first.Writes)
	add(second.Writes, first.Reads)
	return behind
}

// Touches reports whether a task's Reads or Writes overlap some data.
func (c *Conflicts) Touches(uses []int32, data int32) bool {
	if len(uses) <= shortList {
		return slices.ContainsFunc(uses, func(d int32) bool { return c.trace.overlap(d, data) })
	}
	return c.indexOf(uses).search(data, func(int32) bool { return true })
}

// overlapping returns those of a long list that overlap any of the others, or enough of them.
func (c *Conflicts) overlapping(uses, others []int32) []int32 {
	found := map[int32]bool{}
	for _, other := range others {
		if c.indexOf(uses).search(other, func(d int32) bool { found[d] = true; return len(found) == maxBehind }) {
			break
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func (c *Conflicts) indexOf(uses []int32) *index {
	if c.indexes[&uses[0]] == nil {
		c.indexes[&uses[0]] = newIndex(c.trace, uses)
	}
	return c.indexes[&uses[0]]
}

// overlap reports whether two indices into Data are the same or share an element.
func (t *Trace) overlap(a, b int32) bool {
	x, y := &t.Data[a], &t.Data[b]
	return a == b || x.Whole == y.Whole && box.Box{Lo: x.From, Hi: x.To}.Overlaps(box.Box{Lo: y.From, Hi: y.To})
}
