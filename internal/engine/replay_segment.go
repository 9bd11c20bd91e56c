package engine

import (
	"slices"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// maxSegment bounds how long a replay holds the submitters' locks, and how far it passes a full window.
const maxSegment = 1024

// segment is some steps of a recording, with the edges between them worked out.
//
// It is entered in the log with no other submission in between, so the histories only have
// to order it against what comes before and after. A use can skip them if the segment has an
// earlier use of the same view that it follows, and a later one that follows it, and both
// exclude all that it does. The former has followed whatever came before, and the latter will be
// followed by whatever comes after. Data that is commuted on or reduced always uses its histories.
// So does data with a view that overlaps a crowd of others, because a plan has no joins.
type segment struct {
	// views, calls and plans are nil if some step would be refused.
	views []segmentView
	calls []segmentCall
	plans []stepPlan
}

// segmentCall is what a round needs to make a call.
type segmentCall struct {
	kind     kind
	selector string
}

type segmentView struct {
	handle *access.Handle
	// first is the mode of its first use, and all combines them.
	first, all access.Mode
}

type stepPlan struct {
	// call and the uses' views are indices into the segment's.
	call  int
	uses  []plannedUse
	preds []int
	// skips has a bit for each use that needs no history.
	skips uint64
}

type plannedUse struct {
	// view is ownScratch for scratch memory.
	view int
	mode access.Mode
}

const ownScratch = -1

// stepSet has a bit for each step of a segment.
type stepSet [maxSegment / 64]uint64

func (s *stepSet) add(i int) { s[i/64] |= 1 << (i % 64) }

func (s *stepSet) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

func (s *stepSet) addAll(other *stepSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *stepSet) meets(other *stepSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// analysis submits a segment's steps to records of their data that no runtime has.
type analysis struct {
	segment
	domain coherence.Domain
	data   map[*access.Handle]*datum
	index  map[*view]int
	// records has the record of each of the segment's views, and keepsHistories the data that keeps its histories.
	records        []*view
	keepsHistories map[*datum]bool
}

func analyse(steps []Step) segment {
	a := &analysis{data: map[*access.Handle]*datum{}, index: map[*view]int{}, keepsHistories: map[*datum]bool{}}
	tasks, calls := graph.DetachedTasks(len(steps)), map[segmentCall]int{}
	for i := range steps {
		uses, valid := a.usesOf(&steps[i], &tasks[i])
		if !valid {
			return segment{}
		}
		c := segmentCall{steps[i].kind, steps[i].Selector}
		if _, known := calls[c]; !known {
			calls[c] = len(a.calls)
			a.calls = append(a.calls, c)
		}
		a.plans = append(a.plans, stepPlan{call: calls[c], uses: uses})
	}
	for _, v := range a.records {
		if p := v.datum.parts; p != nil && p.histories.Crowded(&v.history) {
			a.keepsHistories[v.datum] = true
		}
	}
	for i := range a.plans {
		for _, use := range a.plans[i].uses {
			if a.orders(use) {
				a.records[use.view].order(&tasks[i], use.mode)
			}
		}
		a.plans[i].preds = tasks[i].PredIDs()
	}
	a.findSkips()
	return a.segment
}

// orders reports whether the segment has the edges of a use.
func (a *analysis) orders(use plannedUse) bool {
	return use.view != ownScratch && use.mode != 0 && !a.keepsHistories[a.records[use.view].datum]
}

// usesOf returns a step's uses, and whether the step would be accepted.
func (a *analysis) usesOf(step *Step, t *graph.Task) (uses []plannedUse, valid bool) {
	var views []*view
	for _, slot := range step.Slots() {
		if h := slot.Ref.Handle; h == nil || h.Err != nil {
			return nil, false
		}
		v := a.recordOf(slot)
		if addUse(t, slot, v) != nil {
			return nil, false
		}
		views = append(views, v)
	}
	if checkOverlaps(t, views) != nil {
		return nil, false
	}
	for i, v := range views {
		use := plannedUse{ownScratch, t.Uses[i].Mode}
		if h := t.Uses[i].Ref.Handle; h.Kind != access.Scratchpad {
			use.view = a.note(v, h, use.mode)
		} else if use.mode == 0 { // it is passed twice
			return nil, false
		}
		uses = append(uses, use)
	}
	return uses, step.err == nil
}

func (a *analysis) recordOf(slot spec.Slot) *view {
	root := slot.Ref.Handle.Root()
	if a.data[root] == nil {
		a.data[root] = newDatum(0)
		a.data[root].buffers.Init(&a.domain, root.Elem, root.Layout, nil)
	}
	return a.data[root].view(slot.Ref.Handle.Box)
}

// note returns the index of a view.
func (a *analysis) note(v *view, h *access.Handle, mode access.Mode) int {
	if _, known := a.index[v]; !known {
		a.index[v] = len(a.views)
		a.views = append(a.views, segmentView{handle: h, first: mode})
		a.records = append(a.records, v)
	}
	a.views[a.index[v]].all |= mode
	if mode&(access.Commutes|access.Reduces) != 0 {
		a.keepsHistories[v.datum] = true
	}
	return a.index[v]
}

func (a *analysis) findSkips() {
	// For each view, users and writers are the steps that use and exclude, and the other two are those that they follow.
	type usage struct{ users, writers, beforeUsers, beforeWriters stepSet }
	usages, before := make([]usage, len(a.views)), make([]stepSet, len(a.plans))
	for i, plan := range a.plans {
		for _, pred := range plan.preds {
			before[i].add(pred)
			before[i].addAll(&before[pred])
		}
		for _, use := range slices.DeleteFunc(slices.Clone(plan.uses), func(use plannedUse) bool { return !a.orders(use) }) {
			u := &usages[use.view]
			u.users.add(i)
			u.beforeUsers.addAll(&before[i])
			if use.mode.Excludes() {
				u.writers.add(i)
				u.beforeWriters.addAll(&before[i])
			}
		}
	}
	for i := range a.plans {
		for j, use := range a.plans[i].uses[:min(64, len(a.plans[i].uses))] {
			if !a.orders(use) {
				continue
			}
			earlier, followed := &usages[use.view].users, &usages[use.view].beforeUsers
			if use.mode.Excludes() {
				earlier, followed = &usages[use.view].writers, &usages[use.view].beforeWriters
			}
			if before[i].meets(earlier) && followed.has(i) {
				a.plans[i].skips |= 1 << j
			}
		}
	}
}
