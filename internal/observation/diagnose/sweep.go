package diagnose

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// idleness replays a trace in order of time. Between two events nothing changes,
// so what each device is waiting for follows from a few counts.
type idleness struct {
	trace      *tracefile.Trace
	conflicts  *tracefile.Conflicts
	start, end time.Duration
	devices    []*device
	named      map[string]*device
	// isFirst marks the first task of each codelet on each device that has streams.
	isFirst []bool
	// lanes is indexed like the trace's, and has nil for those that are not workers, stand-ins or streams.
	lanes []*lane
	// unsubmitted and waiting count tasks everywhere. A waiting task is submitted and has not started.
	unsubmitted, waiting int
	// copying and building are the transfers and builds under way, at most one for a lane.
	copying, building []int32
}

// moment is when something happens to the task, transfer or build with some index.
type moment struct {
	at    time.Duration
	index int32
}

// series is the moments at which one kind of thing happens.
type series struct {
	moments []moment
	apply   func(index int32, at time.Duration)
}

// sweep works out why each device was idle between two times.
func sweep(t *tracefile.Trace, start, end time.Duration) *idleness {
	s := &idleness{trace: t, conflicts: tracefile.NewConflicts(t), start: start, end: end}
	s.findDevices()
	all := slices.Concat(s.taskSeries(),
		underWay(&s.copying, len(t.Transfers), func(i int32) (int32, time.Duration, time.Duration) {
			return t.Transfers[i].Lane, t.Transfers[i].Start, t.Transfers[i].End
		}),
		underWay(&s.building, len(t.Builds), func(i int32) (int32, time.Duration, time.Duration) {
			return t.Builds[i].Lane, t.Builds[i].Start, t.Builds[i].End
		}))
	var sorting sync.WaitGroup
	for _, one := range all {
		sorting.Go(func() { slices.SortFunc(one.moments, func(a, b moment) int { return cmp.Compare(a.at, b.at) }) })
	}
	sorting.Wait()
	for now := start; now < end; {
		next := end
		for i := range all {
			one := &all[i]
			for len(one.moments) > 0 && one.moments[0].at <= now {
				one.apply(one.moments[0].index, now)
				one.moments = one.moments[1:]
			}
			if len(one.moments) > 0 {
				next = min(next, one.moments[0].at)
			}
		}
		for _, d := range s.devices {
			s.accountFor(d, now, next)
		}
		now = next
	}
	for _, d := range s.devices {
		s.cutGaps(d, end)
	}
	return s
}

func (s *idleness) taskSeries() []series {
	t := s.trace
	var moments [4][]moment
	for kind := range moments {
		moments[kind] = make([]moment, 0, len(t.Tasks))
	}
	var pauses, resumptions []moment
	// The sweep visits tasks out of order, and this is far smaller than they are.
	laneOf := make([]int32, len(t.Tasks))
	for i := range int32(len(t.Tasks)) {
		task := &t.Tasks[i]
		if !ran(task) {
			continue
		}
		released, _ := Release(t, task)
		for kind, at := range [...]time.Duration{min(task.Submitted, released), released, task.Start, task.End} {
			moments[kind] = append(moments[kind], moment{at, i})
		}
		for _, w := range task.NestedWaits() {
			pauses = append(pauses, moment{task.Start + w.From, i})
			resumptions = append(resumptions, moment{task.Start + w.To, i})
		}
		s.unsubmitted++
		laneOf[i] = task.Lane
		if l := s.lanes[task.Lane]; l != nil {
			l.device.tasks = append(l.device.tasks, i)
		}
	}
	s.isFirst = make([]bool, len(t.Tasks))
	for _, d := range s.devices {
		d.upcoming = d.tasks
		s.markFirsts(d)
	}
	onLane := func(apply func(*lane, int32, time.Duration), unsubmitted, waiting int) func(int32, time.Duration) {
		return func(i int32, at time.Duration) {
			s.unsubmitted += unsubmitted
			s.waiting += waiting
			if l := s.lanes[laneOf[i]]; l != nil {
				apply(l, i, at)
			}
		}
	}
	return []series{
		{moments[0], onLane(func(l *lane, _ int32, _ time.Duration) { l.device.blocked++ }, -1, 1)},
		{moments[1], onLane(s.releaseTask, 0, 0)},
		{moments[2], onLane(s.startTask, 0, -1)},
		{pauses, onLane((*lane).pauseTask, 0, 0)},
		{resumptions, onLane((*lane).resumeTask, 0, 0)},
		{moments[3], onLane((*lane).endTask, 0, 0)},
	}
}

func (s *idleness) markFirsts(d *device) {
	if d.isCPU {
		return
	}
	seen := map[int32]bool{}
	for _, i := range d.tasks {
		codelet := s.trace.Tasks[i].Codelet
		s.isFirst[i] = !seen[codelet]
		seen[codelet] = true
	}
}

// underWay keeps a list of the n transfers or builds that have started and not ended.
func underWay(list *[]int32, n int, event func(int32) (lane int32, start, end time.Duration)) []series {
	starts := series{apply: func(i int32, _ time.Duration) {
		lane, _, _ := event(i)
		*list = append(slices.DeleteFunc(*list, func(other int32) bool { l, _, _ := event(other); return l == lane }), i)
	}}
	ends := series{apply: func(i int32, _ time.Duration) {
		*list = slices.DeleteFunc(*list, func(other int32) bool { return other == i })
	}}
	for i := range int32(n) {
		if _, start, end := event(i); end > start {
			starts.moments = append(starts.moments, moment{start, i})
			ends.moments = append(ends.moments, moment{end, i})
		}
	}
	return []series{starts, ends}
}
