package cuda

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

const pointerSize = 8

// paramBuffer holds a kernel's arguments in the form that the driver reads: a
// pointer to each. The driver is not told their sizes, so set checks them.
type paramBuffer struct {
	// all holds the arguments end to end. values and pointers refer into it.
	all      []byte
	values   [][]byte
	pointers []*byte
	// sides are the last parameters of a padded variant, which take the range.
	sides [][]byte
}

func newParamBuffer(sizes []int) paramBuffer {
	room := func(size int) int { return (max(size, 1) + pointerSize - 1) &^ (pointerSize - 1) }
	total := 0
	for _, size := range sizes {
		total += room(size)
	}
	b := paramBuffer{all: make([]byte, total)}
	rest := b.all
	for _, size := range sizes {
		b.values = append(b.values, rest[:size])
		b.pointers = append(b.pointers, &rest[0])
		rest = rest[room(size):]
	}
	return b
}

func newPaddedParamBuffer(sizes []int) paramBuffer {
	b := newParamBuffer(slices.Concat(sizes, []int{4, 4, 4}))
	b.values, b.sides = b.values[:len(sizes)], b.values[len(sizes):]
	return b
}

func (b *paramBuffer) setRange(items [3]int) {
	for axis, side := range b.sides {
		binary.LittleEndian.PutUint32(side, uint32(items[axis]))
	}
}

func (b *paramBuffer) set(args []device.Arg) error {
	if len(args) != len(b.values) {
		return fmt.Errorf("%w: it takes %d, but Go passes %d", abi.ErrArgument, len(b.values), len(args))
	}
	for i, arg := range args {
		switch value := b.values[i]; {
		case arg.Value == nil && len(value) == pointerSize:
			binary.LittleEndian.PutUint64(value, uint64(arg.Mem))
		case arg.Value == nil:
			return fmt.Errorf("%w: parameter %d takes %d bytes, but Go passes a buffer", abi.ErrArgument, i+1, len(value))
		case len(arg.Value) == len(value):
			copy(value, arg.Value)
		default:
			return fmt.Errorf("%w: parameter %d takes %d bytes, but Go passes %d", abi.ErrArgument, i+1, len(value), len(arg.Value))
		}
	}
	return nil
}
