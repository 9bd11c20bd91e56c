package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/starling-go/starling/internal/observation/telemetry"
	"github.com/starling-go/starling/internal/scheduling/cores"
	"github.com/starling-go/starling/internal/scheduling/placement"
)

// lastID numbers rounds, runtimes, recordings and their stretches.
var lastID atomic.Uint64

// round is a group's life from a first Submit to the next Wait.
type round struct {
	id    uint64
	group *group
	// groupID is the group's ID, or 0 if the group has had no round.
	groupID uint64
	// ctx is the group's context, with the round's span if it has one.
	ctx  context.Context
	span telemetry.Span
	// contexts has a block of task contexts for each worker's seat. Only that worker touches it.
	contexts []*contextHeader
	failures failures
	watchers watchers
	// dropsData says that the round has temporaries which it does not keep reachable, so a finished task must not either.
	dropsData atomic.Bool
	// sharesData says that some task reads an argument of an enclosing task where it lies.
	sharesData atomic.Bool
	// creditLimit is the most of its finished tasks that one ledger may hold back.
	creditLimit uint64
	// overdue says that the failures name the tasks which outlasted its cancellation.
	overdue atomic.Bool
	// onGPU says that some task has gone to a device that has cores of its own.
	onGPU atomic.Bool
	// awaited says that a Wait is there to report its failures.
	awaited     atomic.Bool
	hasMessages atomic.Bool
	// handle is the program's hold on the group, until a sweep swaps it for weakHandle.
	handle     *Group
	weakHandle weak.Pointer[Group]
	// waitingForPlace are its tasks that wait for a build or a trial.
	waitingForPlace placement.Waiters
	// previous and next link the round into the registry.
	previous, next *round

	derivedMu sync.Mutex
	derived   atomic.Pointer[context.Context]
	cancel    context.CancelFunc
	stopped   bool // derived, whenever it is made, must be cancelled
	// scopes lists those of its running tasks, under derivedMu.
	scopes *scope
	// deputy is running its tasks for a waiter, or is nil.
	deputy atomic.Pointer[deputy]

	_ [64]byte
	// Only submitters use these fields, under Group.mu.
	window, admitted uint64 // admitted is how long the log may grow without a look at finished
	ended, reported  bool
	// report is its failures when it ended, and undelivered those that the program had not been given.
	report      error
	undelivered []error
	// desk is for the round's retirement alone once it has ended, and nil after that.
	*desk
	firstIssuer Issuer

	feed cores.Feed
	progress
	counts roundCounts
}

// appendPruned drops what is stale from a full list, and leaves enough room to keep the cost of each call constant.
func appendPruned[T any](list []T, item T, stale func(T) bool) []T {
	if len(list) == cap(list) {
		list = slices.DeleteFunc(list, stale)
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}

// start returns the group's round, which it begins if need be, or nil if the group is shut.
func (g *Group) start() *round {
	if r := g.round.Load(); r != nil {
		return r
	}
	config := &g.rt.config
	r := &round{id: lastID.Add(1), group: g.group, handle: g, ctx: g.ctx, desk: spareDesks.Get().(*desk)}
	r.seats = slices.Grow(r.seats, config.Workers)[:config.Workers]
	r.contexts = r.seats
	r.window = uint64(cmp.Or(g.options.Window, config.Window))
	r.admitted = r.window
	r.creditLimit = r.window / uint64(4*config.Workers) // together the workers hold back at most a quarter of a window
	r.feed.Owner = r.id
	if g.scope != nil {
		r.feed.Owner = g.scope.round.feed.Owner
		r.feed.Nest = g.scope.nestIn(g.rt)
	}
	if g.id == 0 {
		g.id = r.id
	}
	r.groupID = g.id
	r.renewIssuer(&r.firstIssuer)
	if spans := g.rt.observer.spans; spans != nil && g.shut() == nil {
		r.ctx, r.span = spans.Group(g.ctx, g.id, g.options.Name)
	}
	r.wakeAt.Store(math.MaxUint64)
	crowded := g.rt.rounds.add(r)
	g.round.Store(r)
	if g.scope != nil && !g.scope.add(r) || g.shut() != nil {
		r.end()
		return nil
	}
	if crowded {
		g.rt.startSweep()
	}
	return r
}

// await waits until count tasks have finished or enough reports true, which may be
// only for a cancelled group. It returns false if the caller is a task that the round waits for.
func (r *round) await(count uint64, enough func() bool) bool {
	reached := func() bool { return r.finished.Load() >= count }
	if reached() || r.spin(reached) {
		return true
	}
	w := newWaiter(r, nil)
	defer w.end()
	for {
		r.alarm(count, w.woken)
		if reached() || enough() {
			return true
		}
		if !w.sleep(nil) {
			return false
		}
		if r.spin(reached) {
			return true
		}
	}
}

// interrupt tells running tasks and waiters that the group has been shut.
func (r *round) interrupt() {
	r.stopContext()
	for _, s := range r.listScopes() {
		s.interrupt()
	}
	if d := r.deputy.Load(); d != nil {
		d.abandon()
	}
	r.wake()
	r.resumeWaitingTasks()
}

// resumeWaitingTasks takes a cancelled round's tasks back from the placer, because they need not wait for their builds.
func (r *round) resumeWaitingTasks() { r.group.rt.placer.Cancel(&r.waitingForPlace) }
