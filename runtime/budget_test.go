package runtime_test

import (
	"context"
	goruntime "runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// mebi is the ints in a mebibyte.
const mebi = 1 << 17

// stream has items that a first task loads and a last one stores, in order. No item is stored until all are submitted.
type stream struct {
	g           *runtime.Group
	submitted   chan struct{}
	last        runtime.Task
	alive, most atomic.Int64
}

func newStream(g *runtime.Group) *stream { return &stream{g: g, submitted: make(chan struct{})} }

func (s *stream) load(h data.Handle[int]) {
	runtime.Submit(s.g, stepper, step{Out: []data.Out[int]{h.Out()}, Do: func(context.Context, step) error {
		alive := s.alive.Add(1)
		for most := s.most.Load(); alive > most && !s.most.CompareAndSwap(most, alive); {
			most = s.most.Load()
		}
		return nil
	}})
}

func (s *stream) store(h data.Handle[int], loads int64) {
	s.last = runtime.Submit(s.g, waiter, step{In: []data.In[int]{h.In()}, Do: func(context.Context, step) error {
		<-s.submitted
		s.alive.Add(-loads)
		return nil
	}}, runtime.Behind(s.last))
}

// finish returns the most loads that were waiting to be stored. It hangs unless four can.
func (s *stream) finish(t *testing.T) int64 {
	t.Helper()
	for s.alive.Load() < 4 {
		goruntime.Gosched()
	}
	<-do(s.g, nothing, runtime.Priority(-1)).Done() // by when any others that could run ahead usually have
	close(s.submitted)
	succeed(t, s.g.Wait())
	return s.most.Load()
}

func derive(g *runtime.Group, from data.Handle[int], body func(context.Context, step) error) data.Handle[int] {
	to := data.Temp[int](from.Len())
	runtime.Submit(g, stepper, step{In: []data.In[int]{from.In()}, Out: []data.Out[int]{to.Out()}, Do: body})
	return to
}

func noStep(context.Context, step) error { return nil }

func TestAStreamRunsAheadByItsBudget(t *testing.T) {
	for name, item := range map[string]func(*stream){
		"dropped": func(s *stream) {
			h := data.Temp[int](mebi / 16)
			s.load(h)
			s.store(h, 1)
		},
		"freed": func(s *stream) {
			h := data.Temp[int](mebi / 16)
			s.load(h)
			s.store(h, 1)
			runtime.Free(s.g, h)
		},
		"owned": func(s *stream) {
			h := data.New[int](mebi / 16)
			s.load(h)
			s.store(h, 1)
			runtime.Free(s.g, h)
		},
		"in blocks": func(s *stream) {
			h := data.Temp[int](mebi / 8)
			s.load(h.Blocks(2).At(0))
			s.load(h.Blocks(2).At(1))
			s.store(h, 2)
		},
		"in stages": func(s *stream) {
			h := data.Temp[int](mebi / 16)
			s.load(h)
			for range 3 {
				h = derive(s.g, h, noStep)
			}
			s.store(h, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStream(open(t, runtime.Config{Workers: 2, MemoryLimits: map[string]int{"cpu": 1 << 20}}))
			for range 200 {
				item(s)
			}
			if most := s.finish(t); most > 20 {
				t.Errorf("%d loads were ahead, where the budget has room for 16", most)
			}
		})
	}
}

func TestTheDefaultBudgetIsInBytes(t *testing.T) {
	s := newStream(open(t, runtime.Config{Workers: 2}))
	for range 60 {
		h := data.Temp[int](4 * mebi)
		s.load(h)
		s.store(h, 1)
	}
	if most := s.finish(t); most > 16 {
		t.Errorf("%d chunks of 4 MiB were ahead", most)
	}
}

func TestTheDefaultBudgetFitsGosMemoryLimit(t *testing.T) {
	before := debug.SetMemoryLimit(128 << 20)
	s := newStream(open(t, runtime.Config{Workers: 2}))
	debug.SetMemoryLimit(before)
	for range 60 {
		h := data.Temp[int](mebi)
		s.load(h)
		s.store(h, 1)
	}
	if most := s.finish(t); most > 16 {
		t.Errorf("%d chunks of 1 MiB were ahead", most)
	}
}

// Each item is a third of the default budget, and ends only when every worker has one.
func TestLargeItemsKeepEveryWorkerBusy(t *testing.T) {
	const workers = 6
	g := open(t, runtime.Config{Workers: workers})
	var together sync.WaitGroup
	together.Add(workers)
	for range workers {
		h := data.Temp[int](7 * mebi)
		runtime.Submit(g, stepper, step{Out: []data.Out[int]{h.Out()}, Do: noStep})
		derive(g, derive(g, h, noStep), func(context.Context, step) error {
			together.Done()
			together.Wait()
			return nil
		})
	}
	succeed(t, g.Wait())
}

func TestDataThatIsAllNeededPassesTheBudget(t *testing.T) {
	g := open(t, runtime.Config{Workers: 1, MemoryLimits: map[string]int{"cpu": 1}})
	sum, items := data.Temp[int](1), make([]data.Handle[int], 100)
	set(g, sum, 0)
	for i := range items {
		items[i] = data.Temp[int](1)
		set(g, items[i], i)
	}
	for _, item := range items {
		add(g, item, sum)
	}
	equal(t, "the sum", valueOf(t, g, sum), 4950)
	succeed(t, g.Wait())
}

func TestGroupsShareTheHostsBudget(t *testing.T) {
	rt := start(t, runtime.Config{Workers: 2, MemoryLimits: map[string]int{"cpu": 1 << 20}})
	streams := []*stream{newStream(rt.Group(t.Context())), newStream(rt.Group(t.Context()))}
	for range 100 {
		for _, s := range streams {
			h := data.Temp[int](mebi / 16)
			s.load(h)
			s.store(h, 1)
		}
	}
	if most := streams[0].finish(t) + streams[1].finish(t); most > 20 {
		t.Errorf("%d loads were ahead, where the budget has room for 16", most)
	}
}

func TestADroppedTemporaryIsReclaimedWithoutWait(t *testing.T) {
	g, kept := open(t, runtime.Config{}), data.Temp[int](mebi)
	set(g, kept, 7)
	before := liveHeap()
	var last runtime.Task
	for i := range 10 {
		h := data.Temp[int](8 * mebi)
		last = runtime.Submit(g, stepper, step{Out: []data.Out[int]{h.Out()}, Do: func(context.Context, step) error {
			if i%2 == 0 {
				return errBroken
			}
			return nil
		}}, runtime.Behind(last))
	}
	<-do(g, nothing, runtime.Behind(last)).Done()
	if held := liveHeap() - before; held > 4<<20 {
		t.Errorf("%d bytes are held", held)
	}
	equal(t, "a temporary that is kept", valueOf(t, g, kept), 7)
	failWith(t, g.Wait(), errBroken)
}

func TestATaskMayWaitForTheTemporariesThatItSubmitsToItsOwnGroup(t *testing.T) {
	g, done := open(t, runtime.Config{MemoryLimits: map[string]int{"cpu": 2 << 20}}), make(chan error, 1)
	runtime.Submit(g, waiter, step{Out: []data.Out[int]{data.Temp[int](mebi).Out()}, Do: func(context.Context, step) error {
		var err error
		for i := 0; i < 6 && err == nil; i++ {
			x := data.Temp[int](mebi)
			set(g, x, i)
			err = runtime.Read(g, x, make([]int, mebi))
		}
		done <- err
		return nil
	}})
	succeed(t, <-done)
	succeed(t, g.Wait())
}
