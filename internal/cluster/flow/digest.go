package flow

import (
	"encoding/binary"
	"math"
	"reflect"
	"unsafe" // a reducer's identity is kept as bytes

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// digest stands for a sequence of values, and is the same on every rank that adds the same ones.
type digest uint64

func (d *digest) add(values ...int) {
	for _, v := range values {
		x := (uint64(*d) ^ uint64(v)) * 0x9e3779b97f4a7c15
		*d = digest(x^x>>29) + 3
	}
}

// addText takes eight bytes at a time, because every rank digests several names for every task.
func (d *digest) addText(text string) {
	d.add(len(text))
	for len(text) > 0 {
		var word [8]byte
		text = text[copy(word[:], text):]
		d.add(int(binary.LittleEndian.Uint64(word[:])))
	}
}

// arraySample is how many of an array's elements are digested, so that a large one does not slow every task.
const arraySample = 64

// addValue leaves out padding and whatever is behind a pointer, which differ between ranks that agree.
func (d *digest) addValue(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		d.add(int(v.Int()))
	case v.CanUint():
		d.add(int(v.Uint()))
	case v.CanFloat():
		d.add(int(math.Float64bits(v.Float())))
	case v.CanComplex():
		d.add(int(math.Float64bits(real(v.Complex()))), int(math.Float64bits(imag(v.Complex()))))
	case kind == reflect.Bool && v.Bool():
		d.add(1)
	case kind == reflect.String:
		d.addText(v.String())
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, for every task
			d.addValue(v.Field(i))
		}
	case kind == reflect.Array:
		for i := range min(v.Len(), arraySample) {
			d.addValue(v.Index(i))
		}
	default:
		d.add(0)
	}
}

// addElement adds one of some data's elements, which is given as its bytes.
func (d *digest) addElement(h *access.Handle, element []byte) {
	if len(element) > 0 {
		d.addValue(reflect.NewAt(h.Elem, unsafe.Pointer(&element[0])).Elem())
	}
}

// addUse adds an access to some data, or to the view of it that h is.
func (d *digest) addUse(of *datum, h *access.Handle, mode access.Mode) {
	d.add(int(of.id), int(mode))
	if h.Whole != nil {
		d.add(h.Dims)
		d.add(h.Box.Lo[:]...)
		d.add(h.Box.Hi[:]...)
	}
}

// dataDigest is what ranks must agree on about the nth data that they make. Data with no name is known by the line that made it.
func dataDigest(nth int, h *access.Handle, owner int, line string) (sum digest) {
	sum.add(nth, owner, h.Bytes(), h.Dims)
	sum.add(h.Box.Hi[:]...)
	sum.addText(h.Elem.String())
	if h.Name != "" {
		sum.addText(h.Name)
	} else {
		sum.addText(line)
	}
	return sum
}

// stepDigest is what ranks must agree on about a task.
func stepDigest(step *task, data []*datum, rank int) (sum digest) {
	signature := step.Signature()
	sum.addText(step.Name())
	sum.addText(signature.Type.String())
	for i, d := range data {
		if d == nil {
			continue
		}
		slot := step.slots[i]
		sum.add(i)
		sum.addUse(d, slot.Ref.Handle, slot.Field.Mode)
		if slot.Field.Mode&access.Reduces == 0 {
			continue
		}
		if reducer := spec.ReducerIn(slot); reducer != nil {
			sum.addText(reducer.Fold.Name)
			sum.addElement(d.handle, reducer.Identity)
		}
	}
	sum.add(rank)
	return sum
}
