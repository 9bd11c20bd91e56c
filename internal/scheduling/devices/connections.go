package devices

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/observation/tally"
)

// connections connects each open device to the others, and registers every page-locked block with it.
// Devices and blocks join under one lock, so the later of any two meets the earlier.
type connections struct {
	mu      sync.Mutex
	devices []*Device
	blocks  map[*hostBlock]struct{}
	closed  bool
}

// hostBlock is a page-locked slice.
type hostBlock struct {
	memory []byte
	pinner runtime.Pinner
	// book gets a warning for each device that refuses the block.
	book *tally.Book
}

func (b *hostBlock) lock(name string, opened *runner.Device) {
	if err := opened.LockHost(b.memory); err != nil {
		b.book.Warn(fmt.Sprintf("%s cannot page-lock %d bytes, so their copies are staged: %v", name, len(b.memory), err))
	}
}

// connect connects a device that has just been opened, and marks it as open.
func (s *Set) connect(d *Device, opened *runner.Device) {
	w := &s.connections
	w.mu.Lock()
	defer w.mu.Unlock()
	for b := range w.blocks {
		b.lock(d.Name, opened)
	}
	for _, other := range w.devices {
		peer := other.runner.Load()
		opened.Connect(peer)
		peer.Connect(opened)
	}
	w.devices = append(w.devices, d)
	d.runner.Store(opened)
}

// PageLock locks whole pages of Go's heap for the devices that are open or open later, until release or Close.
func (s *Set) PageLock(memory []byte, book *tally.Book) (release func(), err error) {
	w := &s.connections
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, fmt.Errorf("the runtime is %w", ErrClosed)
	}
	b := &hostBlock{memory: memory, book: book}
	b.pinner.Pin(&memory[0])
	if w.blocks == nil {
		w.blocks = map[*hostBlock]struct{}{}
	}
	w.blocks[b] = struct{}{}
	for _, d := range w.devices {
		b.lock(d.Name, d.runner.Load())
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unlock(b)
	}, nil
}

func (w *connections) unlock(b *hostBlock) {
	if b.memory == nil {
		return
	}
	for _, d := range w.devices {
		d.runner.Load().UnlockHost(b.memory)
	}
	b.pinner.Unpin()
	b.memory = nil
	delete(w.blocks, b)
}

func (s *Set) unlockAll() {
	w := &s.connections
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	for b := range w.blocks {
		w.unlock(b)
	}
}
