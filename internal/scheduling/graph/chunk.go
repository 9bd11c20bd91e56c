package graph

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/coherence"
)

const (
	// ChunkSize is the number of records in a chunk, and so the largest batch.
	ChunkSize = 32
	// maxKeptSlabs and maxKeptArena bound what a retired chunk keeps.
	maxKeptSlabs = 8
	maxKeptArena = 64 * ChunkSize
)

// Chunk is a run of records with the storage that they point into. Chunks are
// recycled one by one, so a long task holds up only its own.
type Chunk struct {
	_     [56]byte // with the allocator's 8-byte header, starts tasks on a cache line
	tasks [ChunkSize]Task

	// The submitter writes these fields, until the chunk retires.
	generation uint64
	owner      uint64 // the Owner of its log
	next       *Chunk // set before the next chunk's first task is published
	uses       arena[coherence.Use]
	preds      arena[Ref]
	slabs      []slab
	after      [ChunkSize][]Name // see Task.After
	hasAfter   bool
	issuer     any // the Issuer of its log
	// Routes is storage for the records' Route, which lasts as long as they do.
	Routes atomic.Value
	_      [64]byte

	// holds counts the records still needed, plus one for the log's cursor.
	holds atomic.Int32
}

// slab has an argument struct for each record of a chunk.
type slab struct {
	signature *spec.Signature
	base      unsafe.Pointer
}

var retired = sync.Pool{New: func() any {
	c := new(Chunk)
	for i := range c.tasks {
		t := &c.tasks[i]
		t.chunk, t.successors = c, t.firstSuccessors[:0]
	}
	return c
}}

// generations numbers the uses of all chunks, so that a Ref has a serial.
var generations atomic.Uint64

func idleChunk() *Chunk { return retired.Get().(*Chunk) }

// begin readies an idle chunk for the tasks of a log.
func (c *Chunk) begin(owner uint64, issuer any) {
	c.generation = generations.Add(1)
	c.holds.Store(ChunkSize + 1)
	c.owner, c.issuer = owner, issuer
}

// slabOf returns the chunk's arguments of a signature, or nil if it has none.
func (c *Chunk) slabOf(signature *spec.Signature) unsafe.Pointer {
	for _, s := range c.slabs {
		if s.signature == signature {
			return s.base
		}
	}
	return nil
}

func (c *Chunk) addSlab(signature *spec.Signature) unsafe.Pointer {
	base := signature.NewSlab(ChunkSize)
	c.slabs = append(c.slabs, slab{signature, base})
	return base
}

// Drop says that n of the chunk's finished tasks will not be touched again.
func (c *Chunk) Drop(n int) {
	if c.holds.Add(int32(-n)) != 0 {
		return
	}
	// A stale Ref may keep the chunk reachable, so it must refer to nothing.
	for i := range c.tasks {
		t := &c.tasks[i]
		if t.Call == nil {
			break
		}
		t.Call = nil
		t.Args = nil
		t.Uses = nil
		t.preds = nil
	}
	c.next, c.issuer = nil, nil
	if c.hasAfter {
		c.hasAfter = false
		for _, list := range &c.after {
			clear(list[:cap(list)])
		}
	}
	c.uses.reset()
	c.preds.reset()
	if len(c.slabs) > maxKeptSlabs {
		c.slabs = nil
	}
	retired.Put(c)
}

// arena packs the short lists of a chunk's tasks next to each other.
type arena[T any] struct {
	store []T
	// needed counts what the lists hold, whether or not they fitted.
	needed int
}

// open returns an empty list that appends into the arena while there is room.
func (a *arena[T]) open() []T { return a.store[min(a.needed, len(a.store)):][:0] }

// keep ends the list that open began.
func (a *arena[T]) keep(list []T) { a.needed += len(list) }

// reserve makes room in an empty arena.
func (a *arena[T]) reserve(needed int) {
	if needed > len(a.store) && len(a.store) < maxKeptArena {
		a.store = make([]T, min(needed+needed/2, maxKeptArena))
	}
}

// reset sizes the arena for a chunk like the last one.
func (a *arena[T]) reset() {
	clear(a.store[:min(a.needed, len(a.store))])
	a.reserve(a.needed)
	a.needed = 0
}
