// Package transport carries one rank's messages, on the one thread that calls MPI.
//
// Ranks talk through notes, which are short control messages that are always received at once. They move data
// only when the receiver is ready for it. Every send is synchronous, so a rank that has
// none under way knows that all its messages have arrived. It then enters a barrier to leave.
//
// If the ranks diverge or one gives up, all are told, and each takes and drops the data
// that is on its way to it. So every send ends, and nobody hangs.
package transport

import (
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/starling-go/starling/internal/cluster/mpi"
)

// Membership describes a rank's part in its job.
type Membership struct {
	Rank, Size int
	// Run is the same UUID on every rank.
	Run     string
	Library string
	// Neighbours has each rank's description on this host, and Local is this one's index.
	Neighbours [][]byte
	Local      int
}

// Transport is one rank's connection to the others. It is safe for concurrent use.
type Transport struct {
	Membership
	aborted atomic.Pointer[error]
	// Aborted is closed when the flow has been given up.
	Aborted     chan struct{}
	wake, ended chan struct{}

	mu        sync.Mutex
	commands  []func()
	agreement agreement

	// Only the MPI thread touches these fields.
	comm           *mpi.Comm
	transfers      transfers
	reportExchange reportExchange
	// cause is why the flow was given up.
	cause string
	// leaving says that Close has been called, inBarrier that the barrier has been entered, and left that it has ended.
	leaving, inBarrier, left bool
}

// Start joins the job, or returns nil if the process has no MPI. describe is told how many ranks
// the host has. What it returns goes to them all, and must have the same length on each.
// MPI cannot be interrupted, so if ctx ends first the thread still joins, to tell the others and leave.
func Start(ctx context.Context, describe func(ranks int) []byte) (*Transport, error) {
	t := &Transport{Aborted: make(chan struct{}), wake: make(chan struct{}, 1), ended: make(chan struct{})}
	t.agreement.room.L = &t.mu
	t.reportExchange.unanswered = map[int]string{}
	joined := make(chan error)
	go func() {
		defer close(t.ended)
		goruntime.LockOSThread()
		defer goruntime.UnlockOSThread()
		err := t.join(describe)
		select {
		case joined <- err:
		case <-ctx.Done():
			if t.comm != nil {
				t.Abort(fmt.Errorf("rank %d stopped waiting to join: %v", t.Rank, context.Cause(ctx))) //nolint:errorlint // not the others' cancellation
				go t.Close()
			}
		}
		if t.comm != nil {
			t.serve()
			t.abort(errors.New("the cluster is closed"), false) // so that nobody waits for this thread
			t.comm.Leave()
		}
	}()
	select {
	case err := <-joined:
		if err != nil || t.comm == nil {
			return nil, err
		}
		return t, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for the other ranks to join: %w", context.Cause(ctx))
	}
}

func (t *Transport) join(describe func(ranks int) []byte) error {
	library, err := mpi.Find()
	if library == nil || err != nil {
		return err
	}
	t.comm, err = library.Join()
	if err != nil {
		return err
	}
	run := uuid.New()
	t.comm.Broadcast(run[:])
	all, local := t.comm.GatherOnHost(describe)
	t.Membership = Membership{Rank: t.comm.Rank, Size: t.comm.Size, Run: run.String(), Library: library.Version(), Neighbours: all, Local: local}
	t.transfers.init()
	return nil
}

// do has the MPI thread call command.
func (t *Transport) do(command func()) {
	t.mu.Lock()
	t.commands = append(t.commands, command)
	t.mu.Unlock()
	t.wakeThread()
}

func (t *Transport) wakeThread() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// step does all the work that is due on the MPI thread, and reports whether anything happened.
func (t *Transport) step() bool {
	t.mu.Lock()
	commands := t.commands
	t.commands = nil
	t.mu.Unlock()
	for _, command := range commands {
		command()
	}
	moved := t.comm.Poll() || len(commands) > 0
	for {
		message, from := t.comm.Take()
		if message == nil {
			break
		}
		t.handleNote(message, from)
		moved = true
	}
	t.compare()
	t.sendReport()
	t.answerReports()
	if t.leaving && !t.inBarrier && t.comm.Pending() == 0 && t.agreed() {
		t.inBarrier = true
		t.comm.Barrier(func() { t.left = true })
	}
	return moved
}

// The first byte of a note says what it is.
const (
	envelopeNote = iota
	fetchingNote
	digestsNote
	reportNote
	reportsNote
	refusalNote
	abortNote
)

// handleNote acts on a note from another rank.
func (t *Transport) handleNote(note []byte, from int) {
	switch kind, body := note[0], note[1:]; kind {
	case envelopeNote:
		t.receiveEnvelope(body, from)
	case fetchingNote:
		t.transfers.receiveFetching(body, from)
	case digestsNote:
		t.agreement.theirs = append(t.agreement.theirs, body...)
	case reportNote:
		t.reportExchange.unanswered[from] = string(body)
	case reportsNote:
		t.receiveReports(body)
	case refusalNote:
		t.receiveRefusal(body)
	default:
		t.abort(errors.New(string(body)), false)
	}
}

// ErrAbandoned is in the error of every operation, once the ranks have diverged or one has given up.
var ErrAbandoned = errors.New("the ranks have abandoned their flow")

// Abort gives the flow up, on every rank.
func (t *Transport) Abort(cause error) { t.do(func() { t.abort(cause, true) }) }

// Err returns why the flow was given up, or nil.
func (t *Transport) Err() error {
	if err := t.aborted.Load(); err != nil {
		return *err
	}
	return nil
}

// abort gives the flow up on this rank. first says that it began here, so the other ranks must be told.
func (t *Transport) abort(cause error, first bool) {
	if !t.aborted.CompareAndSwap(nil, new(fmt.Errorf("starling: %w: %w", ErrAbandoned, cause))) {
		return
	}
	t.cause = cause.Error()
	close(t.Aborted)
	for rank := range t.Size {
		if first && rank != t.Rank && !t.inBarrier {
			t.comm.Tell(rank, append([]byte{abortNote}, t.cause...))
		}
	}
	t.mu.Lock()
	t.agreement.room.Broadcast()
	t.mu.Unlock()
	t.dropTransfers()
}

// Close waits for every rank to close, and leaves the job. No transfer of this rank's may be left.
func (t *Transport) Close() {
	t.addDigest(closeKind, 0, "Close")
	t.do(func() { t.leaving = true })
	<-t.ended
}
