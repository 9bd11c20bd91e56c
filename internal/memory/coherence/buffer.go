// Package coherence tracks which memories hold the current contents of each
// part of some data, makes the copies that a task needs and no others, and makes
// room on devices.
//
// A Buffer is the whole of some data, or a view of it. On the host they share one block. On a device
// the data has replicas: one of the whole, in which views are used in place, or else one for each view
// (see residence). A replica knows which of its points are valid, and which of those are dirty: written
// there, and not yet on the host. So the host has every point that no replica has dirty.
//
// All that is kept by points, and not by views. So a view needs no release, and two may have the same extent.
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
	// partial says that the buffer has some of the data's points, but not all.
	partial bool
	// tracked says that the data keeps its authors, and author is the latest to have begun on this buffer.
	tracked bool
	author  atomic.Pointer[Author]
	shortcuts
	tag record.Tag
	// View is the host's copy. Its Base is set before hosted is.
	View access.View

	whole *whole
	Elem  reflect.Type
	Box   box.Box
	Bytes int

	// wantedFrom is the serial of a task whose output the host will read.
	wantedFrom atomic.Uint64
	// lastUser is the serial of a task that may take the buffer as a parcel.
	lastUser atomic.Uint64

	// Turn is the engine's record of the tasks that commute, whose type cannot be named here.
	Turn any
}

// Root is the Buffer of the whole of some data, and what its views share.
type Root struct {
	Buffer
	shared whole
}

type whole struct {
	// epoch is explained with shortcuts.
	epoch  atomic.Uint64
	domain *Domain
	root   *Buffer
	name   string
	// droppable says that the data is a temporary which devices treat as owned: see collector.
	droppable bool
	// offloaded says that there has been a replica.
	offloaded atomic.Bool
	// parcelled says that the data has been a parcel, and away that it is one which an unfinished task writes.
	parcelled, away atomic.Bool
	// wanted is nil, or the latest part that the host has asked for.
	wanted atomic.Pointer[wantedPart]
	// hadGuests says that Share has been called.
	hadGuests atomic.Bool
	// hostMu makes one goroutine at a time give buffers host memory. It is taken after Domain.mu.
	hostMu  sync.Mutex
	marks   marks
	authors authors
	// gate is closed once the host's memory is the user's again.
	gate device.Gate
	// scratch is zero except for a task's scratch memory.
	scratch scratch

	// Under Domain.mu. replicas leaves out the temporaries.
	replicas   index[*replica]
	residences []*residence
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
	r.init(&r.shared, elem, box.Box{Hi: layout.Size}, layout)
	if base != nil {
		r.View.Base = base
		r.hosted.Store(true)
	}
}

// Offloaded reports whether a device has had any of the data.
func (r *Root) Offloaded() bool { return r.shared.offloaded.Load() || r.shared.parcelled.Load() }

func (b *Buffer) init(w *whole, elem reflect.Type, extent box.Box, layout box.Layout) {
	b.whole = w
	b.Elem = elem
	b.Box = extent
	b.Bytes = extent.Len() * int(elem.Size())
	b.View = access.NewView(nil, layout)
	current := uint64(1 << Host) // in the first epoch
	if b.Bytes == 0 {
		current = everywhere
	}
	b.current.Store(current)
	b.sole.Store(current)
}

// InitView makes b a view of r, with less than all of its points.
func (b *Buffer) InitView(r *Root, extent box.Box) {
	b.init(&r.shared, r.Elem, extent, r.onHost(extent))
	b.partial = b.Bytes != 0
	b.tracked = r.tracked
}

// Share returns a buffer for some of b's points, for tasks that read them while a task that reads b is running.
// Those may be skipped long afterwards.
func (b *Buffer) Share(extent box.Box) *Buffer {
	if !b.whole.hadGuests.Load() {
		b.whole.hadGuests.Store(true)
	}
	if extent == b.Box {
		return b
	}
	part := new(Buffer)
	part.init(b.whole, b.Elem, extent, b.onHost(extent))
	part.partial = part.Bytes != 0
	return part
}

// IsIn reports whether the buffer's copies are those of a domain's devices.
func (b *Buffer) IsIn(d *Domain) bool { return b.whole.domain == d }

// Reusable reports whether nothing but the data's own tasks has known of r. An eviction may outlast those.
func (r *Root) Reusable() bool { return !r.shared.offloaded.Load() && !r.shared.hadGuests.Load() }

// onHost returns where some points lie in the host's block, in elements.
func (b *Buffer) onHost(part box.Box) box.Layout { return b.whole.root.View.Part([3]int{}, part) }

// find returns the first replica that overlaps a box and is accepted, or nil. accept must not free or add one.
func (w *whole) find(b box.Box, accept func(*replica) bool) *replica {
	if e := w.replicas.find(b, func(e *entry[*replica]) bool { return accept(e.value) }); e != nil {
		return e.value
	}
	return nil
}

// overlapping appends the replicas that overlap a box.
func (w *whole) overlapping(found []*replica, b box.Box) []*replica {
	w.find(b, func(r *replica) bool {
		found = append(found, r)
		return false
	})
	return found
}

// written makes one copy of the buffer the only valid one: a replica's, or the host's if that is nil.
// But a packed copy from which the replica has been written stays valid too.
func (b *Buffer) written(in, from *replica) {
	if b.Bytes == 0 {
		return
	}
	var storage [8]*replica
	for _, r := range b.whole.overlapping(storage[:0], b.Box) {
		if r == from {
			r.dirty.clear()
		} else if r != in {
			r.invalidate(b.Box)
		}
	}
	place := Host
	if in != nil {
		place = in.store.memory.Index()
		if !in.dirty.covers(b.Box) {
			b.whole.forgetShortcuts()
			in.valid.add(b.Box)
			in.dirty.add(b.Box)
		}
	}
	b.learn(&b.current, place)
	if in == nil || in.role == home && (from == nil || from.role == temporary) {
		b.learn(&b.sole, place)
	}
}

// Release gives up all the memory of the data. No task may be using it or its views.
func (b *Buffer) Release() {
	w := b.whole
	if w.offloaded.Load() {
		w.domain.mu.Lock()
		defer w.domain.mu.Unlock()
		var storage [4]*replica
		for _, r := range w.overlapping(storage[:0], w.root.Box) {
			r.discard()
		}
	}
	w.root.SetMark(nil)
	w.scratch.giveBack()
	w.root.View.Base = nil
}
