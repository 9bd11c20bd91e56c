package tracefile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// link puts everything in an order that does not depend on the file's, and turns ids into indices.
func (c *collection) link() *Trace {
	t := c.trace
	lanes, data := c.orderLanes(&t), c.orderData(&t)
	for i := range t.Transfers {
		x := &t.Transfers[i]
		x.Lane, x.Data = lanes[x.Lane], data[x.Data]
	}
	for i := range t.Evictions {
		x := &t.Evictions[i]
		x.Lane, x.Data = lanes[x.Lane], data[x.Data]
	}
	for i := range t.Builds {
		t.Builds[i].Lane = lanes[t.Builds[i].Lane]
	}
	t.sortEvents()
	c.linkTasks(&t, lanes, data)
	return &t
}

func (t *Trace) sortEvents() {
	slices.SortFunc(t.Transfers, func(a, b Transfer) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Lane, b.Lane)) })
	slices.SortFunc(t.Builds, func(a, b Build) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Lane, b.Lane)) })
	slices.SortStableFunc(t.Evictions, func(a, b Eviction) int { return cmp.Compare(a.At, b.At) })
	slices.SortStableFunc(t.Memory, func(a, b MemoryLevel) int { return cmp.Compare(a.At, b.At) })
}

// orderLanes sorts the lanes, and returns each one's new index.
func (c *collection) orderLanes(t *Trace) []int32 {
	kinds := []LaneKind{Worker, StandIn, Spare, Refused, Stream, Link, Compiler, Evictor}
	tids := slices.Sorted(maps.Keys(c.lanes))
	slices.SortStableFunc(tids, func(x, y uint64) int {
		a, b := c.trace.Lanes[c.lanes[x]], c.trace.Lanes[c.lanes[y]]
		return cmp.Or(compareDevices(a.owner(), b.owner()), cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)))
	})
	moved := make([]int32, len(tids))
	t.Lanes = nil
	for i, tid := range tids {
		moved[c.lanes[tid]] = int32(i)
		t.Lanes = append(t.Lanes, c.trace.Lanes[c.lanes[tid]])
	}
	return moved
}

// owner is the device that a lane is shown with.
func (l Lane) owner() string {
	if l.Kind == Link && l.Device == Host {
		return l.From
	}
	return l.Device
}

// compareDevices puts the CPU first, and cuda2 before cuda10.
func compareDevices(a, b string) int {
	family := func(name string) string {
		if name == CPU {
			return ""
		}
		return strings.TrimRight(name, "0123456789")
	}
	return cmp.Or(cmp.Compare(family(a), family(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// orderData keeps the data that the file describes, and returns each one's new index, or -1.
func (c *collection) orderData(t *Trace) []int32 {
	moved := slices.Repeat([]int32{-1}, len(c.data))
	t.Data = nil
	for _, id := range slices.Sorted(maps.Keys(c.data)) {
		if old := c.data[id]; c.described[old] {
			moved[old] = int32(len(t.Data))
			t.Data = append(t.Data, c.trace.Data[old])
		}
	}
	// If a whole is missing, its first view stands for it, so that its views still conflict.
	standIns := map[int32]int32{}
	for i := range t.Data {
		d := &t.Data[i]
		if _, found := standIns[d.Whole]; moved[d.Whole] < 0 && !found {
			standIns[d.Whole] = int32(i)
		}
		if moved[d.Whole] < 0 {
			d.Whole = standIns[d.Whole]
		} else {
			d.Whole = moved[d.Whole]
		}
	}
	return moved
}

// orderTasks returns the tasks in order of their start. It sorts small keys instead of the tasks themselves.
func (c *collection) orderTasks() []*unlinkedTask {
	type key struct {
		start time.Duration
		task  *unlinkedTask
	}
	keys := make([]key, 0, len(c.tasks)*blockTasks)
	for _, block := range c.tasks {
		for i := range block {
			keys = append(keys, key{block[i].start, &block[i]})
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(a.task.end, b.task.end), cmp.Compare(a.task.id, b.task.id))
	})
	ordered := make([]*unlinkedTask, len(keys))
	for i, k := range keys {
		ordered[i] = k.task
	}
	return ordered
}

func (c *collection) linkTasks(t *Trace, lanes, data []int32) {
	ordered := c.orderTasks()
	tasks := make(map[uint64]int32, len(ordered))
	for i, unlinked := range ordered {
		tasks[unlinked.id] = int32(i)
	}
	t.Codelets = slices.Sorted(maps.Keys(c.codelets))
	codelets := make([]int32, len(t.Codelets))
	for i, name := range t.Codelets {
		codelets[c.codelets[name]] = int32(i)
	}
	described := make(map[uint64]int32, len(t.Data))
	for id, old := range c.data {
		if data[old] >= 0 {
			described[id] = data[old]
		}
	}
	// One array holds every task's lists.
	all := make([]int32, 0, len(c.references))
	resolve := func(ids []uint64, indices map[uint64]int32, except int) []int32 {
		first := len(all)
		for _, id := range ids {
			if i, found := indices[id]; found && int(i) != except {
				all = append(all, i)
			}
		}
		if len(all) == first {
			return nil
		}
		return slices.Clip(all[first:])
	}
	t.Tasks = make([]Task, len(ordered))
	for i, l := range ordered {
		t.Tasks[i] = Task{
			ID: l.id, Group: l.group, Codelet: codelets[l.codelet], Lane: lanes[l.lane],
			Submitted: l.submitted, Ready: l.ready, Start: l.start, End: l.end, Details: l.details,
			After:  resolve(c.references[l.after:l.reads], tasks, i),
			Reads:  resolve(c.references[l.reads:l.writes], described, -1),
			Writes: resolve(c.references[l.writes:l.limit], described, -1),
		}
	}
	for id, waits := range c.waits {
		if i, found := tasks[id]; found {
			t.Tasks[i].setWaits(waits)
		}
	}
}
