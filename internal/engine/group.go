package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	goruntime "runtime"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/trace"
)

var (
	errNilContext  = errors.New("the context is nil")
	errGroupClosed = fmt.Errorf("the group is %w: open another", devices.ErrClosed)
	errScopeEnded  = fmt.Errorf("the group is %w, because the task that it is nested in has returned", devices.ErrClosed)
)

// Group is the program's hold on a group. The zero value refuses everything.
//
// It is apart from the group's state so that the runtime can tell when the program has dropped it.
type Group struct {
	_ [0]func()
	*group
	// delegate is set instead in a group that runs no task itself.
	delegate Delegate
}

// GroupOptions are what a program may say about a group.
type GroupOptions struct {
	// Window is 0 for the runtime's.
	Window   int
	Name     string
	FailFast bool
	// Err says why the options cannot be used.
	Err error
}

// group is a series of rounds with one context.
type group struct {
	rt *Runtime
	// id is the ID of the group's first round.
	id  uint64
	ctx context.Context
	// source is ctx, unless the group inherits its cancellation. done is the source's.
	source context.Context
	done   <-chan struct{}
	// inherits says that ctx is the enclosing task's own. That ends only with the enclosing group's source, or when the scope
	// is interrupted, and watching those two spares each level of a recursion a context that can be cancelled.
	inherits bool
	// scope is the task that the group is nested in, or nil.
	scope   *scope
	options GroupOptions
	// shard is where the registry lists the group's rounds. Its lock guards counted, which counts the tasks of those that have ended.
	shard   *registryShard
	counted counts
	// closed says why the group takes no more tasks.
	closed atomic.Pointer[error]
	// cutShort says that a cancellation has cost the group a task, or that Err has told the program of one.
	cutShort atomic.Bool
	// round changes under mu. It is nil from a Wait to the next Submit.
	round atomic.Pointer[round]
	// author is nil until a task changes shared data.
	author atomic.Pointer[coherence.Author]
	book   tally.Book
	_      [64]byte

	// mu makes submitters take turns. Nobody waits for a task while holding it.
	mu sync.Mutex
	// unreported holds the failures of a round that was drained with no Wait. It changes under mu.
	unreported atomic.Pointer[unreported]
	// keepsAuthor says that the author lasts as long as the group. It is under mu.
	keepsAuthor bool
}

// Open makes g a group of rt, which may be nil.
func (g *Group) Open(ctx context.Context, rt *Runtime, options GroupOptions) {
	if rt == nil {
		return
	}
	g.group = &group{rt: rt, options: options}
	if options.Err != nil {
		g.closed.Store(&g.options.Err)
	}
	if ctx == nil {
		ctx = context.Background()
		g.closed.Store(&errNilContext)
	}
	g.ctx, g.source = ctx, ctx
	if task, ok := ctx.Value(taskKey{}).(*taskContext); ok {
		g.scope = task.scope()
		g.inherits = g.scope != nil && ctx == context.Context(task)
	}
	if g.inherits {
		g.source = g.scope.round.group.source
	}
	g.done = g.source.Done()
	stripe := rand.N(registryShards)
	if g.scope != nil {
		stripe = g.scope.nest.Index % registryShards // so that a worker's recursion keeps to its own cache lines
	}
	g.shard = &rt.rounds.shards[stripe]
	g.book.Parent, g.book.Keeper = &rt.book, g.group
	g.book.Stripe = stripe
	if rt.shuttingDown.Load() && g.scope == nil && !callingExecutor().within(rt) {
		g.closed.CompareAndSwap(nil, &errShuttingDown)
	}
}

// cancelled is the quick form of cancellation, for every task to ask. It repeats the tests of shut, to spare a call.
func (g *group) cancelled() bool {
	if g.done != nil {
		select {
		case <-g.done:
			return true
		default:
		}
	}
	return g.closed.Load() != nil || g.rt.closed.Load() || g.scope != nil && (g.scope.ended.Load() || g.interrupted())
}

// interrupted reports whether the group inherits its cancellation from one that has been shut. The enclosing
// task may see its context end before its scope is told, and must then find the group cancelled too.
func (g *group) interrupted() bool {
	return g.inherits && (g.scope.interrupted.Load() || g.scope.round.contextEnded())
}

// contextErr is the Err of the group's context.
func (g *group) contextErr() error {
	interrupted := g.interrupted() // first, because the source may be what ends the enclosing task's context
	err := g.source.Err()
	if err == nil && interrupted {
		return context.Canceled
	}
	return err
}

// shut returns why the group takes no more tasks, whatever its context says.
func (g *group) shut() error {
	if err := g.closed.Load(); err != nil {
		return *err
	}
	if g.rt.closed.Load() {
		return g.rt.whyClosed()
	}
	if g.scope != nil && g.scope.ended.Load() {
		return errScopeEnded
	}
	return nil
}

// cancellation returns why the group runs no more tasks, or nil.
func (g *group) cancellation() error {
	err := g.contextErr()
	if err != nil {
		if cause := context.Cause(g.source); cause != nil && !errors.Is(err, cause) {
			err = fmt.Errorf("%w: %w", err, cause)
		}
	}
	switch shut := g.shut(); {
	case shut == nil:
		return err
	case err == nil: // the program has cancelled no context, so the text must not start by saying so
		return fmt.Errorf("%w (%w)", shut, context.Canceled)
	default:
		return fmt.Errorf("%w: %w", err, shut)
	}
}

// Err returns the cancellation or the first failure since the last Wait, without waiting.
func (g *Group) Err() error {
	if !g.Live() {
		return g.Delegate().Err()
	}
	if r := g.round.Load(); r != nil {
		if first := r.failures.deliverFirst(); first != nil {
			return first
		}
	}
	if drained := g.unreported.Load(); drained != nil {
		g.rt.uncollected.collect(drained)
		return drained.report
	}
	if !g.cancelled() {
		return nil
	}
	g.cutShort.Store(true)
	return g.withCancellation(nil)
}

// withCancellation adds the cancellation to a report that lacks it, for the
// caller may have stopped submitting because of it.
func (g *group) withCancellation(report error) error {
	err := g.cancellation()
	if err == nil || g.wasDrained() {
		return report
	}
	sentinel := g.contextErr()
	if cause := g.stoppedBy(); cause != nil && sentinel == nil {
		return cmp.Or(report, cause)
	}
	if sentinel == nil {
		sentinel = devices.ErrClosed
	}
	if errors.Is(report, sentinel) {
		return report
	}
	return join(report, fmt.Errorf("starling: %w", err))
}

// Wait ends the current round, and reports its failures.
func (g *Group) Wait() error {
	if !g.Live() {
		return g.Delegate().Wait()
	}
	var report error
	if r := g.round.Load(); r != nil {
		r.awaited.Store(true)
		if !g.awaitEnd(r) {
			r.awaited.Store(false)
			return errors.New("starling: Wait would never return: the group is waiting for the task that called it")
		}
		report, r.reported = r.report, true
	} else {
		g.mu.Lock()
	}
	if drained := g.unreported.Swap(nil); drained != nil {
		g.rt.uncollected.collect(drained)
		if !errors.Is(report, drained.report) {
			report = join(drained.report, report)
		}
	}
	g.mu.Unlock()
	goruntime.KeepAlive(g) // or a sweep could take it for forgotten
	return g.withCancellation(report)
}

// awaitEnd waits until a round can end, ends it, and returns with g.mu held.
// If the caller is a task that the round waits for, it returns false at once.
func (g *group) awaitEnd(r *round) bool {
	defer g.traceWait(g.waitBegins())
	g.mu.Lock()
	for !r.tryEnd() {
		submitted := r.feed.Len()
		r.wantSlicesOnHost()
		r.feed.Pause()
		g.mu.Unlock()
		r.lendPlace()
		if !r.await(submitted, r.mayLeave) {
			return false
		}
		g.mu.Lock()
	}
	return true
}

// drain ends a round on behalf of someone other than Wait, and keeps its failures for Wait.
func (g *group) drain(r *round) {
	if g.awaitEnd(r) {
		g.keepUnreported(r)
		g.mu.Unlock()
	}
}

// Close cancels the group and drains it.
func (g *Group) Close() {
	if !g.Live() {
		g.Delegate().Close()
		return
	}
	if r := g.cancel(); r != nil {
		g.drain(r)
	}
}

// cancel closes the group, and returns its last round if that has not ended.
func (g *group) cancel() *round {
	g.closed.CompareAndSwap(nil, &errGroupClosed)
	g.mu.Lock() // a submitter that saw the group open has now started its round
	r := g.round.Load()
	g.mu.Unlock()
	if r != nil {
		r.interrupt()
	}
	return r
}

// Stats returns the group's counters.
func (g *Group) Stats() trace.Stats {
	if !g.Live() {
		return g.Delegate().Stats()
	}
	return g.currentCounts().into(g.book.Snapshot())
}
