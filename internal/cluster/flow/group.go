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
	// open says that there has been a submission since the last Wait. The context is watched meanwhile, until unwatch is called.
	open    atomic.Bool
	unwatch func() bool
	// busy says that one of those submissions was a task. It is under Flow.mu, like unwatch and the fields below.
	busy bool
	// number tells the group from the other open groups, and is the same on every rank.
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

// record is Flow.record for a submission to this group.
func (g *Group) record(d digest, name string) bool {
	g.markOpen()
	d.add(g.number)
	return g.flow.record(d, name)
}

// markOpen lists the group as open, and has its cancellation give the flow up.
func (g *Group) markOpen() {
	if f := g.flow; !g.open.Load() && f.transport != nil {
		f.open[g] = true
		f.opened++
		g.number = f.opened
		g.open.Store(true)
		g.unwatch = context.AfterFunc(g.ctx, func() { f.transport.Abort(fmt.Errorf("rank %d was cancelled: %w", f.Rank, context.Cause(g.ctx))) })
	}
}

// markWaited undoes markOpen.
func (g *Group) markWaited() {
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
		return g.VisitOn(DefaultRank, op)
	}
}

// DefaultRank stands for every rank in a read, and for the owner in a write.
const DefaultRank = -1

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
	if write && rank == DefaultRank {
		rank = d.owner
	}
	var sum digest
	sum.addUse(d, h, mode)
	sum.add(rank)
	if !g.record(sum, name) {
		return f.err()
	}
	for r := range f.Size {
		if r == rank || rank == DefaultRank {
			f.bringForAccess(g.local, d, h, mode, r)
		}
	}
	var err error
	if rank == f.Rank || rank == DefaultRank {
		op.Data = d.localHandle(h)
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
		if g.record(d.id, "Free") {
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
	if f.transport == nil {
		return g.local.Wait()
	}
	g.markOpen()
	for len(f.reducing) > 0 && f.err() == nil {
		f.fold(g.local, f.reducing[0])
	}
	f.history.add(g.number)
	f.transport.AnnounceWait(uint64(f.history))
	own, report := g.local.Wait(), ""
	if own != nil {
		report = own.Error()
	}
	reports, err := f.transport.ExchangeReports(g.values.encode() + report[:min(len(report), maxReport)])
	g.markWaited()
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

// Err reports a cancellation or an abandoned flow.
// It leaves out tasks' failures, because ranks that stopped submitting as each heard of one would diverge.
func (g *Group) Err() error {
	if err := g.flow.err(); err != nil || g.ctx.Err() == nil {
		return err
	}
	return fmt.Errorf("starling: %w", g.ctx.Err())
}

// Size returns the number of ranks.
func (g *Group) Size() int { return g.flow.Size }

// Stats returns this rank's statistics for the group.
func (g *Group) Stats() trace.Stats { return g.local.Stats() }
