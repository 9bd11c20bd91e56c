package gokernel

import (
	"math/bits"
	"reflect"
	"unsafe" // arguments are untyped below the public API

	"github.com/starling-go/starling/internal/memory/access"
)

// quantity is an argument that a turn's time may depend on: an integer, or the length of an access or a slice.
type quantity struct {
	kind   partKind
	offset uintptr
	// size is an integer's.
	size uintptr
}

// maxQuantities bounds what a brief loop pays for looking at its arguments.
const maxQuantities = 12

func (m *Mirror) addQuantity(q quantity) {
	if len(m.quantities) < maxQuantities {
		m.quantities = append(m.quantities, q)
	}
}

// addIntegers adds the integers in a value, apart from those in long arrays, which are tables and not counts.
func (m *Mirror) addIntegers(t reflect.Type, offset uintptr) {
	const longArray = 4
	switch kind := t.Kind(); {
	case reflect.Int <= kind && kind <= reflect.Uintptr:
		m.addQuantity(quantity{valuePart, offset, t.Size()})
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				m.addIntegers(field.Type, offset+field.Offset)
			}
		}
	case kind == reflect.Array && t.Len() < longArray:
		for i := range uintptr(t.Len()) {
			m.addIntegers(t.Elem(), offset+i*t.Elem().Size())
		}
	}
}

// addMagnitudes mixes the number of bits in each quantity into a sum.
func (m *Mirror) addMagnitudes(sum uint64, args unsafe.Pointer) uint64 {
	const radix = 67 // more than any number of bits
	for _, q := range m.quantities {
		sum = sum*radix + uint64(bits.Len64(q.read(unsafe.Add(args, q.offset))))
	}
	return sum
}

func (q quantity) read(at unsafe.Pointer) uint64 {
	switch {
	case q.kind == accessPart:
		return uint64((*access.Ref)(at).Len())
	case q.kind == slicePart:
		_, length := sliceAt(at)
		return uint64(length)
	case q.size == 8:
		return *(*uint64)(at)
	case q.size == 4:
		return uint64(*(*uint32)(at))
	case q.size == 2:
		return uint64(*(*uint16)(at))
	}
	return uint64(*(*uint8)(at))
}
