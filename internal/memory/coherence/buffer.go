// Package coherence tracks which memories hold the current contents of each
// part of some data, makes the copies that a task needs and no others, and makes
// room on devices.
//
// A Buffer is the whole of some data, or a view of it. On the host they share one
// block. On a device each has a replica of its own, with no gaps, so a device holds
// only what its tasks use. A replica knows which of its points are valid, and which
// of those are dirty: written there, and not yet on the host. So the host has every
// point that no replica has dirty.
//
// A device that reaches another pulls dirty points from it, past the host. They stay
// dirty where they were written, so no point is ever dirty in two replicas, and the
// pulled copy can be dropped like any clean one. If the writer's device is lost, a
// replica that has the points inherits them as dirty.
//
// Order comes from the dependency graph. While a task that writes a point is in
// flight, only tasks enqueued behind it on the same device use that point. So a copy
// for a task never races with a write, and that task awaits it. The one copy that
// belongs to no task is an eviction's. Whatever else would write those points on
// the host, a task or another copy, waits for it.
package coherence

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/observation/record"
	"github.com/starling-go/starling/internal/support/spin"
)

// Host is the host's memory node. The nodes of devices are 1 to MaxDevices.
const (
	Host       = 0
	MaxDevices = 63
)

// everywhere has the bit of every memory node. An empty buffer is current in all of them.
const everywhere = ^uint64(0)

// Domain is the lock on all the replicas of one runtime. A task on data that has
// stayed on the host never takes it. The zero value is ready.
type Domain struct {
	// marked counts the data that has marks. Every task reads it.
	marked atomic.Int64
	_      [56]byte

	// Watcher, if set before first use, follows the devices.
	Watcher Watcher

	mu spin.Mutex
	// background counts the evictions and the collections under way.
	background sync.WaitGroup
}

// Drain waits for the evictions and collections under way, which may yet call on any device. No task may be left.
func (d *Domain) Drain() { d.background.Wait() }

// Buffer is some data, or a view of it, and its copies.
type Buffer struct {
	// A CPU task reads these and rarely changes them, so their cache line stays shared.

	hosted atomic.Bool
	// tracked says that the data keeps its authors, and author is the latest to have begun on this buffer.
	tracked bool
	author  atomic.Pointer[Author]
	// current has a bit for memories that are known to have every point, and sole one
	// if that copy is the only one of any point. They are shortcuts, so a clear bit
	// proves nothing. They change under Domain.mu.
	current, sole atomic.Uint64
	tag           record.Tag
	// View is the host's copy. Its Base is set before hosted is.
	View access.View

	whole *whole
	Elem  reflect.Type
	Box   box.Box
	Bytes int

	// wantedFrom is the serial of a task whose output the host will read.
	wantedFrom atomic.Uint64

	// Turn is the engine's record of the tasks that commute, whose type cannot be named here.
	Turn any

	// Under Domain.mu.
	replicas []*replica
	// overlapping lists the buffers that share points with this one, itself first.
	overlapping []*Buffer
	justItself  [1]*Buffer
}

// Root is the Buffer of the whole of some data, and what its views share.
type Root struct {
	Buffer
	shared whole
}

type whole struct {
	domain *Domain
	root   *Buffer
	name   string
	// offloaded says that there has been a replica.
	offloaded atomic.Bool
	// hostMu makes one goroutine at a time give buffers host memory. It is taken after Domain.mu.
	hostMu  sync.Mutex
	marks   marks
	authors authors
	// gate is closed once the host's memory is the user's again.
	gate device.Gate
	// scratch is zero except for a task's scratch memory.
	scratch scratch
}

// Use is one access of one task. Data that the task names again has Mode 0,
// the modes having been merged into its first Use.
type Use struct {
	Buffer *Buffer
	Ref    *access.Ref
	Mode   access.Mode
	// Before is what an output held when the task was submitted, in case the task never runs.
	Before Contents
}

// Contents is the state of some data, as submitters know it.
type Contents uint8

// Data is Blank if some part has never been written, and Refused if a task that was to write some part was refused.
const (
	Written Contents = iota
	Refused
	Blank
)

// Init describes the data. Its contents are at base, or nowhere if that is nil.
func (r *Root) Init(domain *Domain, elem reflect.Type, layout box.Layout, base unsafe.Pointer) {
	r.shared.domain, r.shared.root = domain, &r.Buffer
	r.init(&r.shared, elem, box.Box{Hi: layout.Size}, layout, 1<<Host)
	if base != nil {
		r.View.Base = base
		r.hosted.Store(true)
	}
}

// Offloaded reports whether a device has had any of the data, and so may still be evicting it.
func (r *Root) Offloaded() bool { return r.shared.offloaded.Load() }

func (b *Buffer) init(w *whole, elem reflect.Type, extent box.Box, layout box.Layout, current uint64) {
	b.whole = w
	b.Elem = elem
	b.Box = extent
	b.Bytes = extent.Len() * int(elem.Size())
	b.View = access.NewView(nil, layout)
	b.justItself[0] = b
	b.overlapping = b.justItself[:]
	if b.Bytes == 0 {
		current = everywhere
	}
	b.current.Store(current)
	b.sole.Store(current)
}

// InitView makes b a view of r. overlapping lists the buffers so far that share points with it.
func (b *Buffer) InitView(r *Root, extent box.Box, overlapping []*Buffer) {
	r.shared.domain.mu.Lock()
	defer r.shared.domain.mu.Unlock()
	var current uint64
	if !r.shared.offloaded.Load() {
		current = 1 << Host
	}
	b.init(&r.shared, r.Elem, extent, r.onHost(extent), current)
	b.tracked = r.tracked
	b.overlapping = append(b.overlapping, overlapping...)
	for _, other := range overlapping {
		other.overlapping = append(other.overlapping, b)
	}
}

// onHost returns where some points lie in the host's block, in elements.
func (b *Buffer) onHost(part box.Box) box.Layout { return b.whole.root.View.Part([3]int{}, part) }

// CurrentIn reports whether a memory is known to hold the current contents.
func (b *Buffer) CurrentIn(index int) bool { return b.current.Load()&(1<<index) != 0 }

// written makes one copy of the buffer the only valid one: a replica's, or the host's if that is nil.
func (b *Buffer) written(in *replica) {
	if b.Bytes == 0 {
		return
	}
	place, kept := uint64(1<<Host), uint64(1<<Host)
	if in != nil {
		place, kept = 1<<in.store.memory.Index(), 0
	}
	for _, other := range b.overlapping {
		other.current.And(kept)
		other.sole.And(kept)
		for _, r := range other.replicas {
			r.valid.Remove(b.Box)
			r.dirty.Remove(b.Box)
		}
	}
	if in != nil {
		in.valid.Add(b.Box)
		in.dirty.Add(b.Box)
	}
	b.current.Store(place)
	b.sole.Store(place)
}

// share says that some of the buffer's points are about to have another copy.
func (b *Buffer) share() {
	for _, other := range b.overlapping {
		if other.sole.Load() != 0 {
			other.sole.Store(0)
		}
	}
}

// Release gives up all the memory of the data and its views. No task may be using them.
func (b *Buffer) Release() {
	w := b.whole
	if w.offloaded.Load() {
		w.domain.mu.Lock()
		defer w.domain.mu.Unlock()
	}
	w.root.SetMark(nil)
	w.scratch.giveBack()
	for _, b := range w.root.overlapping {
		for _, r := range slices.Backward(b.replicas) { // which it may shorten
			r.discard()
		}
		b.View.Base = nil
	}
}
