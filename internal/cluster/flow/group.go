package flow

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/trace"
)

// maxReport bounds what a rank tells the others of its failures.
const maxReport = 8192

// Group is an engine.Delegate that passes this rank's share of a group on to a local one.
type Group struct {
	flow  *Flow
	ctx   context.Context
	local *engine.Group
	names engine.Issuer
	// open says that there has been a submission since the last Wait. Until then, unwatch stops watching the context.
	open    atomic.Bool
	unwatch func() bool
	// busy says that one of those was a task. It is under Flow.mu, like unwatch and the fields below.
	busy bool
	// number tells it from the other open groups, and is the same on every rank.
	number int
	values values
}

// Group returns a delegate for a local group that has the context.
func (f *Flow) Group(ctx context.Context, local *engine.Group) *Group {
	if ctx == nil { // which the local group reports
		ctx = context.Background()
	}
	return &Group{flow: f, ctx: ctx, local: local}
}

func (g *Group) note(d digest, name string) bool {
	g.watch()
	d.add(g.number)
	return g.flow.note(d, name)
}

func (g *Group) watch() {
	if f := g.flow; !g.open.Load() && f.courier != nil {
		f.open[g] = true
		f.opened++
		g.number = f.opened
		g.open.Store(true)
		g.unwatch = context.AfterFunc(g.ctx, func() { f.courier.Abort(fmt.Errorf("rank %d was cancelled: %w", f.Rank, context.Cause(g.ctx))) })
	}
}

func (g *Group) waited() {
	g.unwatch()
	g.open.Store(false)
	g.busy, g.values = false, values{}
	delete(g.flow.open, g)
}

// Do carries out a Read on every rank, a Write from the owner's slice, or a Free on every rank.
func (g *Group) Do(op engine.Operation) error {
	switch op.Verb {
	case engine.Free:
		g.free(op.Data)
		return nil
	case engine.Salvage:
		return errors.New("starling: a cluster's data cannot be salvaged, because the rank that has it may not have its earlier contents: Write it")
	default:
		return g.VisitOn(Usual, op)
	}
}

// Usual is the rank that stands for all of them in a read, and for the owner in a write.
const Usual = -1

// VisitOn reads or writes data on one rank. On the others it only does their part, and does not wait.
func (g *Group) VisitOn(rank int, op engine.Operation) error {
	h, write := op.Data, op.Verb == engine.Write
	f := g.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	d := f.find(h)
	mode := access.Read
	name := "Read or Gather"
	if write {
		mode, name = access.Write, "Write or Scatter"
	}
	if d == nil {
		return fmt.Errorf("starling: %s: %w", name, errNoOwner(h))
	}
	if write && rank == Usual {
		rank = d.owner
	}
	var sum digest
	sum.addUse(d, h, mode)
	sum.add(rank)
	if !g.note(sum, name) {
		return f.err()
	}
	for r := range f.Size {
		if r == rank || rank == Usual {
			f.need(g.local, d, h, mode, r)
		}
	}
	var err error
	if rank == f.Rank || rank == Usual {
		op.Data = d.here(h)
		err = g.local.Do(op)
	}
	if write {
		// A Write that never began leaves this rank's copy, which may be out of date, and fails the owner's.
		if err != nil && (rank != d.owner || !d.heldBy(rank)) {
			f.spoil(g.local, d, err)
		}
		d.writtenOn(rank)
		f.bring(g.local, d, d.owner)
	}
	return err
}

// free frees the data on every rank.
func (g *Group) free(h *access.Handle) {
	f := g.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	if d := f.find(h); d != nil && h.Whole == nil {
		if g.note(d.id, "Free") {
			f.fold(g.local, d)
		}
		d.dropStandIn(g.local)
		delete(f.data, h)
	}
	free(g.local, h)
}

// free frees data on this rank alone.
func free(local *engine.Group, h *access.Handle) {
	_ = local.Do(engine.Operation{Verb: engine.Free, Data: h}) // Wait reports it
}

// RankError is the failures that another rank reported. It mirrors cluster.RankError.
type RankError struct {
	Rank    int
	Message string
}

// Wait waits for every rank's share, and reports every rank's failures.
func (g *Group) Wait() error {
	f := g.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.courier == nil {
		return g.local.Wait()
	}
	g.watch()
	for len(f.reducing) > 0 && f.err() == nil {
		f.fold(g.local, f.reducing[0])
	}
	f.history.add(g.number)
	f.courier.AnnounceWait(uint64(f.history))
	own, report := g.local.Wait(), ""
	if own != nil {
		report = own.Error()
	}
	reports, err := f.courier.Meet(g.values.encode() + report[:min(len(report), maxReport)])
	g.waited()
	if disorder := checkOrder(reports); disorder != nil {
		f.abandon(disorder)
		err = f.err()
	}
	failures := []error{own, err}
	for rank, report := range reports {
		if message := report[valuesSize:]; rank != f.Rank && message != "" {
			failures = append(failures, f.Describe(RankError{rank, message}))
		}
	}
	return errors.Join(failures...)
}

// Err leaves out failures, because ranks that stopped submitting as each heard of one would diverge.
func (g *Group) Err() error {
	if err := g.flow.err(); err != nil || g.ctx.Err() == nil {
		return err
	}
	return fmt.Errorf("starling: %w", g.ctx.Err())
}

// Close gives the flow up if the group has tasks that have not been waited for.
func (g *Group) Close() {
	if g.open.Load() {
		g.flow.windUp(func(open *Group) bool { return open == g })
	}
	g.local.Close()
}

// Size returns the number of ranks.
func (g *Group) Size() int { return g.flow.Size }

// Stats returns this rank's.
func (g *Group) Stats() trace.Stats { return g.local.Stats() }

// Interrupt comes before the runtime is closed, and is like a Close of every group.
func (f *Flow) Interrupt() {
	if f.courier != nil {
		f.windUp(func(*Group) bool { return true })
	}
}

// windUp readies some groups for closing. One that has only read, written or freed since
// its Wait finishes its transfers, because a slower rank may still be waiting for them.
func (f *Flow) windUp(closing func(*Group) bool) {
	if !f.mu.TryLock() { // another goroutine is using the flow, and may be waiting for what is being closed
		f.giveUp()
		return
	}
	defer f.mu.Unlock()
	for g := range f.open {
		if closing(g) && g.busy {
			f.giveUp()
		}
	}
	for g := range f.open {
		if !closing(g) {
			continue
		}
		if f.err() == nil {
			_ = g.local.Wait() // Close reports nothing
		}
		g.waited()
	}
}

func (f *Flow) giveUp() {
	f.abandon(fmt.Errorf("rank %d closed a group that it had not waited for", f.Rank))
}

// abandon gives the flow up, and returns once this rank's operations will say so.
func (f *Flow) abandon(cause error) {
	f.courier.Abort(cause)
	<-f.courier.Aborted
}
