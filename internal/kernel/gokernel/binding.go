package gokernel

import (
	"math/bits"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
)

// Property is generated.Property.
type Property uint16

// A block has the properties in this order.
const (
	Len Property = 1 << iota
	Gaps
	Dims
	Size0
	Size1
	Size2
	Origin0
	Origin1
	Origin2
	Stride0
	Stride1
)

const wordBytes = 8

// Place is where a launch finds one of its task's uses.
type Place struct {
	// Ref is the access in the task's arguments.
	Ref *access.Ref
	Mem device.Mem
	// Offset and the strides count elements.
	Offset, PlaneStride, RowStride int
	// HostGaps says that a CPU task would find gaps between the rows.
	HostGaps bool
}

// Binding is a task's arguments as device code takes them. It reuses its storage from task to task.
type Binding struct {
	// Tables has an offset in bytes for each address. bases has the block that it counts from, and 0 for any other word.
	Tables []uint64
	bases  []device.Mem

	block      []uint64
	properties Property
	// unlisted are the places that follow that of the last access in a slice.
	unlisted []Place
}

// Bind lays out a task's arguments, given the place of each of its uses.
func (b *Binding) Bind(k *Kernel, args unsafe.Pointer, places []Place) {
	b.Tables, b.bases = b.Tables[:0], b.bases[:0]
	b.block = append(b.block[:0], 0) // the unused word
	b.properties, b.unlisted = k.Properties, places
	for i := range k.Mirror.parts {
		p := &k.Mirror.parts[i]
		switch at := unsafe.Add(args, p.offset); p.kind {
		case valuePart:
			b.block = appendValue(b.block, at, p.size)
		case accessPart:
			b.block = append(b.block, uint64(places[p.use].Offset))
			b.block = b.appendProperties(b.block, (*access.Ref)(at).Handle, &places[p.use])
		case slicePart:
			first, length := sliceAt(at)
			b.block = append(b.block, uint64(wordBytes*len(b.Tables)), uint64(length))
			for j := range uintptr(length) {
				b.addElement(p.each, unsafe.Add(first, j*p.size))
			}
		}
	}
	b.padBases()
	b.unlisted = nil
}

// Block returns the argument that has the values and the accesses' properties.
func (b *Binding) Block() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&b.block[0])), wordBytes*len(b.block))
}

// blockWords returns the size of the block.
func (k *Kernel) blockWords() int {
	words := 1 // the unused one
	for _, p := range k.Mirror.parts {
		switch p.kind {
		case valuePart:
			words += wordsFor(p.size)
		case accessPart:
			words += 1 + bits.OnesCount16(uint16(k.Properties))
		case slicePart:
			words += 2
		}
	}
	return words
}

func wordsFor(bytes uintptr) int { return int(bytes+wordBytes-1) / wordBytes }

// sliceAt opens a slice of any type.
func sliceAt(at unsafe.Pointer) (first unsafe.Pointer, length int) {
	slice := *(*[]struct{})(at)
	return unsafe.Pointer(unsafe.SliceData(slice)), len(slice)
}

func (b *Binding) addElement(each *Mirror, element unsafe.Pointer) {
	for _, p := range each.parts {
		at := unsafe.Add(element, p.offset)
		if p.kind == valuePart {
			b.Tables = appendValue(b.Tables, at, p.size)
			continue
		}
		ref := (*access.Ref)(at)
		for b.unlisted[0].Ref != ref { // uses are in the same order, but the mirror may leave some out
			b.unlisted = b.unlisted[1:]
		}
		place := &b.unlisted[0]
		b.padBases()
		b.bases = append(b.bases, place.Mem)
		b.Tables = append(b.Tables, uint64(place.Offset)*uint64(p.size))
		b.Tables = b.appendProperties(b.Tables, ref.Handle, place)
	}
}

func (b *Binding) padBases() {
	b.bases = append(b.bases, make([]device.Mem, len(b.Tables)-len(b.bases))...)
}

func appendValue(words []uint64, value unsafe.Pointer, size uintptr) []uint64 {
	first := len(words)
	for range wordsFor(size) {
		words = append(words, 0)
	}
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&words[first])), size), unsafe.Slice((*byte)(value), size))
	return words
}

func (b *Binding) appendProperties(words []uint64, h *access.Handle, place *Place) []uint64 {
	for rest := b.properties; rest != 0; rest &= rest - 1 {
		words = append(words, uint64(place.property(h, rest&-rest)))
	}
	return words
}

func (p *Place) property(h *access.Handle, which Property) int {
	// The bits of a property's dimensions are adjacent.
	dim := func(first Property) int {
		return bits.TrailingZeros16(uint16(which)) - bits.TrailingZeros16(uint16(first))
	}
	switch which {
	case Len:
		return h.Len
	case Gaps:
		if p.HostGaps {
			return 1
		}
	case Dims:
		return h.Dims
	case Size0, Size1, Size2:
		return h.Size(dim(Size0))
	case Origin0, Origin1, Origin2:
		return h.Origin(dim(Origin0))
	case Stride0, Stride1:
		if axis, exists := h.Axis(dim(Stride0)); exists {
			return [...]int{p.PlaneStride, p.RowStride, 1}[axis]
		}
	}
	return 0
}
