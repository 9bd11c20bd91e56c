package coherence

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

// ReadyOnHost reports whether a CPU task may use the buffer as it is. If not, it
// must Fetch its uses to the host, and then call TakeHost.
func (b *Buffer) ReadyOnHost(mode access.Mode) bool {
	known := &b.current
	if mode.Writes() {
		known = &b.sole
	}
	return b.hosted.Load() && (mode&(access.Read|access.Write) == 0 || b.knows(known, Host))
}

// TakeHost gives a CPU task's buffers host memory, and makes that the only copy of
// those that it writes. It changes no contents, and reports false, if the task must Fetch
// first, or if begin reports false. begin is called last, and only if nothing else is in the way.
func TakeHost(uses []Use, begin func() bool) (bool, error) {
	var domain *Domain
	for _, use := range uses {
		b := use.Buffer
		if err := b.reserveHost(); err != nil {
			return false, err
		}
		if !b.ReadyOnHost(use.Mode) {
			domain = b.whole.domain
		}
	}
	if domain == nil {
		return begin(), nil
	}
	domain.mu.Lock()
	defer domain.mu.Unlock()
	for _, use := range uses {
		if b := use.Buffer; !b.currentIn(Host) && (use.Mode.Reads() || use.Mode.Writes() && b.downloadingTo(b.Box) != nil) {
			return false, nil
		}
	}
	if !begin() {
		return false, nil
	}
	for _, use := range uses {
		if use.Mode.Writes() {
			use.Buffer.written(nil, nil)
		}
	}
	return true, nil
}

// Always is the begin of a TakeHost that nothing can cancel.
func Always() bool { return true }

// FitsHost reports an allocation that the system would refuse, from which Go cannot recover.
func FitsHost(bytes int) error {
	if limit := hostCapacity(); uint64(bytes) > limit {
		return fmt.Errorf("a buffer of %d bytes does not fit in the host's %d: use smaller pieces of data", bytes, limit)
	}
	return nil
}

func (b *Buffer) reserveHost() error {
	if b.hosted.Load() {
		return nil
	}
	b.whole.hostMu.Lock()
	defer b.whole.hostMu.Unlock()
	root := b.whole.root
	if !root.hosted.Load() {
		if err := FitsHost(root.Bytes); err != nil {
			return err
		}
		if scratch := &b.whole.scratch; scratch.spare != nil {
			root.View.Base = scratch.take(root)
		} else {
			root.View.Base = root.newElements().UnsafePointer()
		}
		root.hosted.Store(true)
	}
	if !b.hosted.Load() {
		b.View.Base = root.View.Base
		if !b.Box.Empty() {
			b.View.Base = unsafe.Add(root.View.Base, b.onHost(b.Box).Offset*int(b.Elem.Size()))
		}
		b.hosted.Store(true)
	}
	return nil
}

// Detach keeps a view that no task will use again from holding on to the host's memory, for a handle may outlive the data.
func (b *Buffer) Detach() {
	b.hosted.Store(false)
	b.View.Base = nil
}

func (b *Buffer) newElements() reflect.Value {
	return reflect.MakeSlice(reflect.SliceOf(b.Elem), b.Box.Len(), b.Box.Len())
}

// HostBytes returns the host's memory from the first point to the last, and where the points are in it.
func (b *Buffer) HostBytes() ([]byte, box.Layout) {
	layout := b.View.InBytes(int(b.Elem.Size()))
	return unsafe.Slice((*byte)(b.View.Base), layout.Span()), layout
}
