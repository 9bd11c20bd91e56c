package coherence

import (
	"fmt"
	"strings"
	"time"

	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/observation/record"
	"github.com/starling-go/starling/internal/observation/tally"
)

// Copy describes a copy that has ended or, if it is within a device, has been enqueued. Only the first kind has Asked.
type Copy struct {
	Buffer *Buffer
	// Part is the points that were copied, if they went to or from another memory.
	Part     box.Box
	From, To string
	Bytes    int
	Asked    time.Duration
}

// Watcher is told what happens on the devices, under Domain.mu.
type Watcher interface {
	Copied(*tally.Book, Copy)
	Evicted(device string, b *Buffer)
	Holds(device string, bytes int)
}

func (f *fetch) copied(c Copy) { f.domain.copied(f.book, c) }

func (d *Domain) copied(book *tally.Book, c Copy) {
	book.Copied(c.From, c.To, c.Bytes)
	if d.Watcher != nil {
		d.Watcher.Copied(book, c)
	}
}

func (s *Store) grow(bytes int) {
	s.used += bytes
	if s.domain.Watcher != nil {
		s.domain.Watcher.Holds(s.memory.Name(), s.used)
	}
}

// SetName names the data in traces, before its first use.
func (r *Root) SetName(name string) { r.shared.name = name }

// Tag is for package record.
func (b *Buffer) Tag() *record.Tag { return &b.tag }

// Describe is for package record.
func (b *Buffer) Describe() (record.Data, record.Description) {
	root := b.whole.root
	var shape, part strings.Builder
	for axis, size := range root.Box.Size() {
		if size != 1 || axis == box.Columns || shape.Len() > 0 {
			fmt.Fprintf(&shape, "[%d]", size)
			fmt.Fprintf(&part, "[%d:%d]", b.Box.Lo[axis], b.Box.Hi[axis])
		}
	}
	if b == root {
		part.Reset()
	}
	return root, record.Description{Name: b.whole.name, Type: shape.String() + b.Elem.String(), Part: part.String(), Bytes: b.Bytes, Box: b.Box}
}
