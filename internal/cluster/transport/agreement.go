package transport

import (
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

const (
	// maxLead is how many submissions a rank may be ahead of the one before it.
	maxLead = 1 << 18
	// Digests are sent when there are many, or the oldest has waited a while.
	manyDigests = 4096
	digestDelay = 5 * time.Millisecond
)

// The lowest bits of a digest say what kind of submission it stands for.
const (
	taskKind = iota
	waitKind
	closeKind

	kindBits = 2
	kindMask = 1<<kindBits - 1
)

// ledger checks that the ranks submit the same flow. Each sends a digest of every submission to
// the next in a ring, which compares it with its own. Wait and Close count as submissions.
type ledger struct {
	// Under Courier.mu.
	unsent    []byte
	oldest    time.Duration
	unchecked []submission
	// open says that there has been a submission since the last Wait. urgent says that one is a Wait or a Close.
	open, urgent bool
	room         sync.Cond

	// The thread's.
	theirs  []byte
	checked int
}

type submission struct {
	digest uint64
	name   string
}

// Note enters a submission. It waits if the rank is far ahead.
func (c *Courier) Note(digest uint64, name string) { c.note(taskKind, digest, name) }

func (c *Courier) note(kind, digest uint64, name string) {
	digest = digest<<kindBits | kind
	l := &c.ledger
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(l.unchecked) >= maxLead && c.Err() == nil {
		l.room.Wait()
	}
	if c.Err() != nil {
		return
	}
	if len(l.unsent) == 0 {
		l.oldest = clock.Now()
	}
	l.unsent, l.unchecked = binary.LittleEndian.AppendUint64(l.unsent, digest), append(l.unchecked, submission{digest, name})
	l.urgent = l.urgent || kind != taskKind
	if l.urgent || !l.open {
		l.open = true
		c.rouse()
	}
}

func (c *Courier) inFlow() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ledger.open
}

// agreed reports whether the rank has nothing more to compare.
func (c *Courier) agreed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.ledger.unchecked)+len(c.ledger.unsent) == 0 || c.Err() != nil
}

func (c *Courier) compare() {
	l := &c.ledger
	if c.Err() != nil {
		l.theirs = nil
		return
	}
	var (
		due      []byte
		diverged error
	)
	c.mu.Lock()
	if len(l.unsent) > 0 && (l.urgent || len(l.unsent) >= 8*manyDigests || clock.Now()-l.oldest >= digestDelay) {
		due = l.unsent
		l.unsent = nil
		l.urgent = false
	}
	for ; len(l.theirs) > 0 && len(l.unchecked) > 0 && diverged == nil; l.theirs, l.unchecked = l.theirs[8:], l.unchecked[1:] {
		l.checked++
		if binary.LittleEndian.Uint64(l.theirs) != l.unchecked[0].digest {
			diverged = c.divergence(binary.LittleEndian.Uint64(l.theirs))
		}
	}
	l.room.Broadcast()
	c.mu.Unlock()
	if diverged != nil {
		c.abort(diverged, true)
	} else if due != nil {
		c.comm.Tell((c.Rank+1)%c.Size, append([]byte{digestsNote}, due...))
	}
}

func (c *Courier) divergence(theirs uint64) error {
	own, before := c.ledger.unchecked[0], (c.Rank+c.Size-1)%c.Size
	var other string
	switch kind := theirs & kindMask; {
	case kind == closeKind:
		other = "Close"
	case kind == waitKind && own.digest&kindMask == waitKind:
		other = "the Wait of another group, or has made other transfers"
	case kind == waitKind:
		other = "Wait"
	default:
		other = "another codelet, group, reducer or rank for it, or other data: every rank must make data in one order, " +
			"with the same owner, type, shape and name, and on the same line if it has no name"
	}
	return fmt.Errorf("they diverge at step %d, where rank %d has %s, and rank %d has %s", c.ledger.checked, c.Rank, own.name, before, other)
}
