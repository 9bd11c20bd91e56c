// Package transport carries one rank's messages, on the one thread that calls MPI.
//
// Ranks talk through short notes, which are always received at once, and move data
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

// Place is where a rank stands in its job.
type Place struct {
	Rank, Size int
	// Run is the same UUID on every rank.
	Run     string
	Library string
	// Neighbours has what each rank on this host passed to Start, and Local is this one's index.
	Neighbours [][]byte
	Local      int
}

// Courier is safe for concurrent use.
type Courier struct {
	Place
	aborted atomic.Pointer[error]
	// Aborted is closed when the flow has been given up.
	Aborted     chan struct{}
	wake, ended chan struct{}

	mu       sync.Mutex
	commands []func()
	ledger   ledger

	// The thread's.
	comm      *mpi.Comm
	transfers transfers
	meeting   meeting
	// cause is why the flow was given up.
	cause string
	// leaving says that Close has been called, waiting that the barrier has been entered, and left that it has ended.
	leaving, waiting, left bool
}

// Start joins the job, or returns nil if the process has no MPI. All ranks must pass as many bytes.
// MPI cannot be interrupted, so if ctx ends first the thread still joins, to tell the others and leave.
func Start(ctx context.Context, introduction []byte) (*Courier, error) {
	c := &Courier{Aborted: make(chan struct{}), wake: make(chan struct{}, 1), ended: make(chan struct{})}
	c.ledger.room.L, c.meeting.unanswered = &c.mu, map[int]string{}
	joined := make(chan error)
	go func() {
		defer close(c.ended)
		goruntime.LockOSThread()
		defer goruntime.UnlockOSThread()
		err := c.join(introduction)
		select {
		case joined <- err:
		case <-ctx.Done():
			if c.comm != nil {
				c.Abort(fmt.Errorf("rank %d stopped waiting to join: %v", c.Rank, context.Cause(ctx))) //nolint:errorlint // not the others' cancellation
				go c.Close()
			}
		}
		if c.comm != nil {
			c.serve()
			c.abort(errors.New("the cluster is closed"), false) // so that nobody waits for this thread
			c.comm.Leave()
		}
	}()
	select {
	case err := <-joined:
		if err != nil || c.comm == nil {
			return nil, err
		}
		return c, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for the other ranks to join: %w", context.Cause(ctx))
	}
}

func (c *Courier) join(introduction []byte) error {
	library, err := mpi.Find()
	if library == nil || err != nil {
		return err
	}
	if c.comm, err = library.Join(); err != nil {
		return err
	}
	run := uuid.New()
	c.comm.Broadcast(run[:])
	all, local := c.comm.GatherOnHost(introduction)
	c.Place = Place{Rank: c.comm.Rank, Size: c.comm.Size, Run: run.String(), Library: library.Version(), Local: local}
	for ; len(all) > 0; all = all[len(introduction):] {
		c.Neighbours = append(c.Neighbours, all[:len(introduction)])
	}
	c.transfers.init()
	return nil
}

// do has the thread call command.
func (c *Courier) do(command func()) {
	c.mu.Lock()
	c.commands = append(c.commands, command)
	c.mu.Unlock()
	c.rouse()
}

func (c *Courier) rouse() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// step reports whether anything happened.
func (c *Courier) step() bool {
	c.mu.Lock()
	commands := c.commands
	c.commands = nil
	c.mu.Unlock()
	for _, command := range commands {
		command()
	}
	moved := c.comm.Poll() || len(commands) > 0
	for message, from := c.comm.Take(); message != nil; message, from = c.comm.Take() {
		c.read(message, from)
		moved = true
	}
	c.compare()
	c.meet()
	c.answer()
	if c.leaving && !c.waiting && c.comm.Pending() == 0 && c.agreed() {
		c.waiting = true
		c.comm.Barrier(func() { c.left = true })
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

func (c *Courier) read(note []byte, from int) {
	switch kind, body := note[0], note[1:]; kind {
	case envelopeNote:
		c.arrived(body, from)
	case fetchingNote:
		c.transfers.fetched(body, from)
	case digestsNote:
		c.ledger.theirs = append(c.ledger.theirs, body...)
	case reportNote:
		c.meeting.unanswered[from] = string(body)
	case reportsNote:
		c.answered(body)
	case refusalNote:
		c.refused(body)
	default:
		c.abort(errors.New(string(body)), false)
	}
}

// ErrAbandoned is in the error of every operation, once the ranks have diverged or one has given up.
var ErrAbandoned = errors.New("the ranks have abandoned their flow")

// Abort gives the flow up, on every rank.
func (c *Courier) Abort(cause error) { c.do(func() { c.abort(cause, true) }) }

// Err returns why the flow was given up, or nil.
func (c *Courier) Err() error {
	if err := c.aborted.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *Courier) abort(cause error, first bool) {
	if !c.aborted.CompareAndSwap(nil, new(fmt.Errorf("starling: %w: %w", ErrAbandoned, cause))) {
		return
	}
	c.cause = cause.Error()
	close(c.Aborted)
	for rank := range c.Size {
		if first && rank != c.Rank && !c.waiting {
			c.comm.Tell(rank, append([]byte{abortNote}, c.cause...))
		}
	}
	c.mu.Lock()
	c.ledger.room.Broadcast()
	c.mu.Unlock()
	c.dropTransfers()
}

// Close waits for every rank to close, and leaves the job. No transfer of this rank's may be left.
func (c *Courier) Close() {
	c.note(closeKind, 0, "Close")
	c.do(func() { c.leaving = true })
	<-c.ended
}
