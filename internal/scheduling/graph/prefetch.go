package graph

import (
	"unsafe" // prefetching takes addresses

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/support/prefetch"
)

const (
	// Lookahead is how many records ahead a goroutine prefetches: enough to hide one transfer of a cache line.
	Lookahead = 3

	// draftStride is how many drafts are asked for at once, and how far ahead.
	draftStride = 4

	recordSize = unsafe.Sizeof(Task{})
	// draftedSize is the part of a record that the submitter writes.
	draftedSize = unsafe.Offsetof(Task{}.state)
)

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// Index returns the record's place in its chunk.
func (t *Task) Index() int { return int((address(t) - address(&t.chunk.tasks[0])) / recordSize) }

// lastStride is where a chunk's last stride of drafts begins.
const lastStride = ChunkSize - draftStride

// prefetchAhead asks for what the submitter will write for the stride of drafts after t's, if they are like the last task.
func (l *Log) prefetchAhead(t *Task, signature *spec.Signature) {
	if l.filled < lastStride {
		l.prefetchDrafts(t, t.Args, t.Uses, t.preds, signature.Size, draftStride)
	}
	if l.count >= ChunkSize { // most short logs never need another chunk
		l.prefetchSpare(signature)
	}
}

// prefetchSpare is prefetchAhead for the next chunk. The way to its drafts is itself in other cores' caches, so each step takes a stride.
func (l *Log) prefetchSpare(signature *spec.Signature) {
	switch c := l.spare; {
	case l.filled < lastStride-2*draftStride:
	case c == nil:
		c = idleChunk()
		l.spare = c
		prefetch.Write(address(&c.generation), address(&c.after)-address(&c.generation))
		prefetch.Write(address(&c.issuer), prefetch.Line)
		prefetch.Write(address(&c.holds), 1)
	case l.filled == lastStride-draftStride:
		prefetch.Read(address(unsafe.SliceData(c.slabs)), 1)
	case l.filled == lastStride:
		l.prefetchDrafts(&c.tasks[0], c.slabOf(signature), c.uses.store, c.preds.store, signature.Size, 0)
	}
}

// prefetchDrafts asks for a stride of drafts, which begins some way after one whose record, arguments and lists are given.
func (l *Log) prefetchDrafts(t *Task, args unsafe.Pointer, uses []coherence.Use, preds []Ref, argsSize, from uintptr) {
	for i := range uintptr(draftStride) {
		prefetch.Write(address(t)+(from+i)*recordSize, l.last.record)
	}
	prefetch.Write(uintptr(args)+from*argsSize, draftStride*min(argsSize, 4*prefetch.Line))
	prefetch.Write(address(unsafe.SliceData(uses))+from*l.last.uses, draftStride*l.last.uses)
	prefetch.Write(address(unsafe.SliceData(preds))+from*l.last.preds, draftStride*l.last.preds)
}

// footprint is the bytes that the submitter wrote for a task.
type footprint struct{ record, uses, preds uintptr }

func (t *Task) footprint() footprint {
	const most = 8
	f := footprint{draftedSize, uintptr(min(most, len(t.Uses))) * unsafe.Sizeof(t.Uses[0]), uintptr(min(most, len(t.preds))) * unsafe.Sizeof(Ref{})}
	if !t.Plain { // the submitter links it too
		f.record = recordSize
	}
	return f
}

// prefetchBatch asks for the records that are about to be linked.
func prefetchBatch(batch []Task) {
	for i := range batch {
		prefetch.Read(address(&batch[i]), draftedSize)
		prefetch.Write(address(&batch[i].state), prefetch.Line)
	}
}

// PrefetchAfter asks for the record that is Lookahead after t, and its lists, for a goroutine
// that takes a log's tasks in order. It reports false if that is in another chunk.
func (t *Task) PrefetchAfter(argsSize uintptr) bool {
	if t.Index()+Lookahead >= ChunkSize {
		return false
	}
	prefetch.Write(address(t)+Lookahead*recordSize, recordSize)
	prefetch.Write(uintptr(t.Args)+Lookahead*argsSize, min(argsSize, 4*prefetch.Line))
	prefetch.Read(address(unsafe.SliceData(t.Uses))+uintptr(Lookahead*len(t.Uses))*unsafe.Sizeof(t.Uses[0]), prefetch.Line)
	prefetch.Read(address(unsafe.SliceData(t.preds))+uintptr(Lookahead*len(t.preds))*unsafe.Sizeof(Ref{}), prefetch.Line)
	return true
}

// Prefetch asks for the record of a task that is about to end.
func (t *Task) Prefetch() { prefetch.Write(address(t), recordSize) }
