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

// agreement checks that the ranks submit the same flow. Each sends a digest of every submission to
// the next in a ring, which compares it with its own. Wait and Close count as submissions.
type agreement struct {
	// Under Transport.mu.
	unsent    []byte
	oldest    time.Duration
	unchecked []submission
	// open says that there has been a submission since the last Wait. urgent says that one is a Wait or a Close.
	open, urgent bool
	room         sync.Cond

	// Only the MPI thread touches these fields.
	theirs  []byte
	checked int
}

type submission struct {
	digest uint64
	name   string
}

// AddSubmission adds a submission to those that the ranks compare. It waits if the rank is far ahead.
func (t *Transport) AddSubmission(digest uint64, name string) { t.addDigest(taskKind, digest, name) }

func (t *Transport) addDigest(kind, digest uint64, name string) {
	digest = digest<<kindBits | kind
	a := &t.agreement
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(a.unchecked) >= maxLead && t.Err() == nil {
		a.room.Wait()
	}
	if t.Err() != nil {
		return
	}
	if len(a.unsent) == 0 {
		a.oldest = clock.Now()
	}
	a.unsent = binary.LittleEndian.AppendUint64(a.unsent, digest)
	a.unchecked = append(a.unchecked, submission{digest, name})
	a.urgent = a.urgent || kind != taskKind
	if a.urgent || !a.open {
		a.open = true
		t.wakeThread()
	}
}

func (t *Transport) inFlow() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.agreement.open
}

// agreed reports whether the rank has nothing more to compare.
func (t *Transport) agreed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.agreement.unchecked)+len(t.agreement.unsent) == 0 || t.Err() != nil
}

// compare checks the previous rank's digests against this rank's, and sends this rank's to the next when they are due.
func (t *Transport) compare() {
	a := &t.agreement
	if t.Err() != nil {
		a.theirs = nil
		return
	}
	var (
		due      []byte
		diverged error
	)
	t.mu.Lock()
	if len(a.unsent) > 0 && (a.urgent || len(a.unsent) >= 8*manyDigests || clock.Now()-a.oldest >= digestDelay) {
		due = a.unsent
		a.unsent = nil
		a.urgent = false
	}
	for len(a.theirs) > 0 && len(a.unchecked) > 0 && diverged == nil {
		a.checked++
		if binary.LittleEndian.Uint64(a.theirs) != a.unchecked[0].digest {
			diverged = t.divergence(binary.LittleEndian.Uint64(a.theirs))
		}
		a.theirs = a.theirs[8:]
		a.unchecked = a.unchecked[1:]
	}
	a.room.Broadcast()
	t.mu.Unlock()
	if diverged != nil {
		t.abort(diverged, true)
	} else if due != nil {
		t.comm.Tell((t.Rank+1)%t.Size, append([]byte{digestsNote}, due...))
	}
}

func (t *Transport) divergence(theirs uint64) error {
	own := t.agreement.unchecked[0]
	before := (t.Rank + t.Size - 1) % t.Size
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
	return fmt.Errorf("they diverge at step %d, where rank %d has %s, and rank %d has %s", t.agreement.checked, t.Rank, own.name, before, other)
}
