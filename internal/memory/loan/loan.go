// Package loan knows which stretches of the user's memory are lent to groups,
// and refuses a loan that overlaps another unless both only read.
package loan

import (
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/starling-go/starling/internal/memory/box"
)

const (
	// A small loan's granule is a few cache lines, so that neighbours on one page do not meet at a lock.
	// A large loan pays for each of its granules, up to the number of shards, so its granule is much larger.
	smallShift, largeShift = 9, 16
	maxShards              = 32
	maxSmall               = 4 << smallShift
)

// Table is a set of loans, in two levels by size.
//
// A loan holds its own level's shards while it looks for a conflict. It counts itself into them
// first, and then reads the counts of the other level's. So of two loans that overlap, at least
// one finds the other's shard in use, and looks there too. Large shards are locked before small ones.
type Table struct {
	_            [64]byte // every loan reads the rest
	small, large level
	_            [64]byte
}

// Process holds the loans of all runtimes, which share one address space.
var Process = NewTable(maxShards)

// NewTable returns an empty table, with up to 32 shards for large loans.
func NewTable(shards int) *Table {
	return &Table{small: level{make([]shard, shards*min(shards, 8)), smallShift}, large: level{make([]shard, shards), largeShift}}
}

// Loan is one stretch of memory. It must not be copied once it has been taken.
type Loan struct {
	table    *Table
	nodes    []node // one for each of its own shards, in use while the loan is held
	one      [1]node
	writable bool
}

func (l *Loan) isSmall() bool { return l.nodes[0].end-l.nodes[0].start <= maxSmall }

func (l *Loan) shards() (own, other shardRange) {
	own = l.table.large.covering(&l.nodes[0])
	other = l.table.small.covering(&l.nodes[0])
	if l.isSmall() {
		return other, own
	}
	return own, other
}

// Take enters a loan of a non-empty stretch, and reports whether it was granted.
func (l *Loan) Take(table *Table, start, size uintptr, writable bool) bool {
	return l.take(table, start, start+size, nil, writable)
}

// TakeLayout is Take for the bytes of a layout that begins at start. Its gaps are not lent.
func (l *Loan) TakeLayout(table *Table, start uintptr, layout box.Layout, writable bool) bool {
	var between *gaps
	if !layout.Contiguous() {
		between = newGaps(start, layout)
	}
	return l.take(table, start, start+uintptr(layout.Span()), between, writable)
}

// spareNodes has storage for loans that are in several shards.
var spareNodes = sync.Pool{New: func() any { return new([maxShards]node) }}

func (l *Loan) take(table *Table, start, end uintptr, between *gaps, writable bool) bool {
	l.table = table
	l.nodes = l.one[:]
	l.writable = writable
	l.one[0].start, l.one[0].end = start, end
	own, other := l.shards()
	if own.count > 1 {
		l.nodes = spareNodes.Get().(*[maxShards]node)[:own.count]
	}
	for i := range l.nodes {
		n := &l.nodes[i]
		n.start, n.end = start, end
		n.gaps, n.weight = between, rand.Uint32()
	}
	own.addLoans(1)
	granted := l.try(own, other, writable, false)
	if !granted {
		own.addLoans(-1)
		l.dropNodes()
	}
	return granted
}

func (l *Loan) dropNodes() {
	if len(l.nodes) > 1 {
		spareNodes.Put((*[maxShards]node)(l.nodes[:maxShards]))
	}
	l.nodes = nil
}

// Allows reports whether a loan of a non-empty stretch would be granted.
func (t *Table) Allows(start, size uintptr, writable bool) bool {
	var trial Loan
	defer trial.Return()
	return trial.Take(t, start, size, writable)
}

// CallerHolds reports whether the calling goroutine works for a task that may use some lent memory.
// The engine sets it, because this package cannot know of tasks. Without an engine, nothing is ever lent.
var CallerHolds func(start, size uintptr, writes bool) bool

// Readable reports whether the caller may read a non-empty stretch, as far as the loans tell.
func Readable(start, size uintptr) bool {
	return Process.Allows(start, size, false) || CallerHolds(start, size, false)
}

// ErrOverlap reports a slice that cannot be used, because of a loan.
var ErrOverlap = errors.New("overlaps a live loan")

// Upgrade makes the loan writable, and reports whether that was granted.
// If it was not, the loan stays as it was.
func (l *Loan) Upgrade() bool {
	if l.nodes == nil {
		return true
	}
	own, other := l.shards()
	return l.try(own, other, true, true)
}

// try enters the loan unless it conflicts with another. A loan that is held already stays in any case.
func (l *Loan) try(own, other shardRange, writable, held bool) bool {
	stretch, small := &l.nodes[0], l.isSmall()
	own.lock()
	defer own.unlock()
	nearLarge := small && other.inUse()
	if nearLarge {
		own.unlock()
		other.lock()
		defer other.unlock()
		own.lock()
	}
	if held {
		l.leave(own)
	}
	refused := own.conflicts(stretch, writable) || nearLarge && other.conflicts(stretch, writable) || !small && other.conflictsOneByOne(stretch, writable)
	granted := !refused
	if granted {
		l.writable = writable
	}
	if granted || held {
		l.enter(own)
	}
	return granted
}

// Return ends the loan, if it is held.
func (l *Loan) Return() {
	if l.nodes == nil {
		return
	}
	own, _ := l.shards()
	own.lock()
	l.leave(own)
	own.addLoans(-1)
	own.unlock()
	l.dropNodes()
}

func (l *Loan) enter(own shardRange) {
	for i := range l.nodes {
		root := own.at(i).tree(l.writable)
		*root = (*root).insert(&l.nodes[i])
	}
}

func (l *Loan) leave(own shardRange) {
	for i := range l.nodes {
		root := own.at(i).tree(l.writable)
		*root = (*root).remove(&l.nodes[i])
	}
}
