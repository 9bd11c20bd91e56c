package conformance

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

var errInjected = errors.New("a fault of the device")

// stage is a rig on which random programs run, one at a time.
type stage struct {
	rig
	// places are what On may say.
	places []string
	nest   *codelet.Codelet[nestArgs]
	// faulted says that a device has failed with errInjected, after which any task may.
	faulted *atomic.Bool

	// Those of the program that is running.
	allSizes [][]int
	// resident is owned data that scripts read at every depth, and that is no argument of an enclosing task.
	resident   *cell
	mu         sync.Mutex
	mismatches []error
	releases   []func()
}

type nestArgs struct {
	Script *script
	Table  data.In[uint32]
	X      data.InOut[uint32]
}

func newStage(r rig) *stage {
	s := &stage{rig: r, places: slices.Concat([]string{"", "", "", "cpu"}, r.backends, r.devices), faulted: new(atomic.Bool)}
	s.nest = codelet.New("nest", cpu.Func(s.runNested))
	return s
}

// run returns how the program departed from the serial model, or nil.
func (s *stage) run(ctx context.Context, p program) error {
	s.allSizes, s.mismatches, s.releases = p.Sizes, nil, nil
	contents := newCell(p.Shape, 0, 7)
	tables := []data.Handle[uint32]{data.Wrap(slices.Clone(contents.want), data.Shape(p.Shape...)), data.Clone(contents.want, data.Shape(p.Shape...))}
	s.resident = newCell(p.Shape, 0, 11)
	s.resident.handle = data.Clone(s.resident.want, data.Shape(p.Shape...))
	var actors []*actor
	for _, script := range p.Scripts {
		a := s.newActor(ctx, script, p.Shape)
		for _, handle := range tables {
			a.tables = append(a.tables, newCell(p.Shape, 0, 7))
			a.tables[len(a.tables)-1].handle = handle
		}
		actors = append(actors, a)
	}
	if p.Shutdown != nil {
		s.runToShutdown(ctx, actors, *p.Shutdown)
	} else {
		s.runToEnd(actors)
	}
	for _, release := range s.releases {
		release()
	}
	return errors.Join(s.mismatches...)
}

func (s *stage) runToEnd(actors []*actor) {
	var playing sync.WaitGroup
	for _, a := range actors {
		playing.Go(func() {
			a.begin()
			a.play()
			a.finish(0)
			s.report(a.mismatch)
		})
	}
	playing.Wait()
}

func (s *stage) newActor(ctx context.Context, script script, shape []int) *actor {
	a := &actor{stage: s, script: script, ctx: ctx, shape: shape}
	part := s.resident.partAt(shape, corner{})
	a.tables = []*cell{{handle: part.view, shape: shape, strides: part.strides, want: part.want, states: part.states, resident: true}}
	for _, size := range s.allSizes {
		fits := true
		for dim, n := range size {
			fits = fits && n <= shape[dim]
		}
		if fits {
			a.sizes = append(a.sizes, size)
		}
	}
	return a
}

func (s *stage) report(mismatch error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mismatches = append(s.mismatches, mismatch)
}

func (s *stage) clone(values []uint32, locked bool) []uint32 {
	if !locked {
		return slices.Clone(values)
	}
	clone, release, err := runtime.PageLocked[uint32](s.rt, len(values))
	s.report(err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.releases = append(s.releases, release)
	return append(clone[:0], values...)
}

// playNested runs a script whose first group is lent the enclosing task's data, and returns how that task must end.
func (a *actor) playNested(outer *cell, table []uint32, args nestArgs) verdict {
	outer.plan, outer.sharesGaps = cellPlan{Kind: lentCell}, true
	input := newCell(a.shape, 0, 0)
	input.want = table
	if a.Inherits && a.ctx != nil {
		outer.handle, input.handle = args.X.Handle(), args.Table.Handle()
	} else {
		outer.handle, input.handle = data.Wrap(outer.lent, outer.options()...), data.Wrap(table, data.Shape(a.shape...))
	}
	a.cells, a.tables = append(a.cells, outer), append(a.tables, input)
	a.begin()
	a.play()
	if !a.Abandons {
		a.finish(0)
		return sound
	}
	a.finish(1)
	return a.parties[0].outcome()
}

func (s *stage) predictNested(c *call, values []uint32) verdict {
	outer := newCell(c.c.size(), 0, 0)
	outer.want, outer.lent = values, slices.Clone(values)
	return s.newActor(nil, *c.Inner, outer.shape).playNested(outer, c.a.values(), nestArgs{}) //nolint:staticcheck // a rehearsal has no context
}

func (s *stage) runNested(ctx context.Context, args nestArgs) error {
	outer := &cell{lent: args.X.Strided()}
	for dim := range s.allSizes[0] {
		outer.shape, outer.strides = append(outer.shape, args.X.Size(dim)), append(outer.strides, args.X.Stride(dim))
	}
	outer.want, outer.states = make([]uint32, len(outer.lent)), make([]state, len(outer.lent))
	for _, at := range outer.whole().at {
		outer.want[at] = outer.lent[at]
	}
	a := s.newActor(ctx, *args.Script, outer.shape)
	a.playNested(outer, slices.Clone(packed(args.Table)), args)
	err := ctx.Err()
	if err == nil { // or else its model has missed a cancellation
		s.report(a.mismatch)
	}
	if err == nil && a.loopFailed { // the enclosing model has counted all its turns
		err = errInjected
	}
	if err == nil {
		return nil
	}
	for _, g := range a.parties {
		_ = g.group.Wait() // a task that fails leaves its groups' failures to Runtime.Close
	}
	return err
}
