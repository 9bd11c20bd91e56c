// Package abi describes kernel parameters and Go values in the same terms, the
// offset, width and class of each scalar inside them, and checks one against the other.
package abi

import (
	"fmt"
	"reflect"
	"strings"
)

// Class says how a scalar's bits are read.
type Class uint8

// The classes, from least known to most.
const (
	Bits    Class = iota // not known
	Integer              // of unknown sign
	Signed
	Unsigned
	Float
	Bool
)

// Scalar is one number inside a type.
type Scalar struct {
	Offset, Size int
	Class        Class
}

// String names the scalar's type in Go's words.
func (s Scalar) String() string {
	if s.Class == Bool {
		return "bool"
	}
	prefix := [...]string{Bits: "bits", Integer: "int", Signed: "int", Unsigned: "uint", Float: "float"}
	return fmt.Sprint(prefix[s.Class], 8*s.Size)
}

// MaxScalars is the most scalars that a type is described by. Larger types are
// compared by size alone.
const MaxScalars = 256

// Type is a memory layout.
type Type struct {
	Name    string
	Size    int      // 0 if not known
	Align   int      // 0 if not known
	Scalars []Scalar // in order of offset; nil if not known
	// Members is nil unless a compiler has told their names.
	Members []Member `json:",omitempty"`
}

// Vector returns the type of count scalars in a row. A count of 1 gives a plain scalar.
func Vector(name string, class Class, size, count int) Type {
	t := Type{Name: name, Size: size * count}
	for i := range count {
		t.Scalars = append(t.Scalars, Scalar{Offset: i * size, Size: size, Class: class})
	}
	return t
}

// unnamed stands for the name of a type that a binary or an opaque pointer does not tell.
const unnamed = "an unnamed type"

// String gives the name and, where the name does not say it, the layout.
func (t Type) String() string {
	if t.Name == "" {
		t.Name = unnamed
	}
	switch {
	case t.Size == 0:
		return t.Name
	case t.Scalars == nil:
		return fmt.Sprintf("%s (%d bytes)", t.Name, t.Size)
	case len(t.Scalars) == 1 && t.Scalars[0].Size == t.Size:
		if t.Scalars[0].String() == t.Name {
			return t.Name
		}
		return fmt.Sprintf("%s (%v)", t.Name, t.Scalars[0])
	}
	const shown = 12
	var parts []string
	for _, s := range t.Scalars[:min(shown, len(t.Scalars))] {
		parts = append(parts, fmt.Sprintf("%v at %d", s, s.Offset))
	}
	if len(t.Scalars) > shown {
		parts = append(parts, "...")
	}
	return fmt.Sprintf("%s (%d bytes: %s)", t.Name, t.Size, strings.Join(parts, ", "))
}

// Layout returns the layout of a Go type, or an error if it cannot go to a device.
// Fields named _ are padding: scalars of class Bits, one per byte.
func Layout(t reflect.Type) (Type, error) {
	if inner := PointerIn(t); inner != nil {
		return Type{}, fmt.Errorf("%v means nothing on a device, because %v refers to host memory: wrap the elements with data.Wrap", t, inner)
	}
	layout := Type{Name: t.String(), Size: int(t.Size())}
	if scalars := appendScalars(nil, t, 0); len(scalars) <= MaxScalars {
		layout.Scalars = scalars
	}
	return layout, nil
}

// PointerIn returns a part of t that holds a pointer, or nil if there is none.
func PointerIn(t reflect.Type) reflect.Type {
	return partOf(t, func(kind reflect.Kind) bool { return kind < reflect.Bool || kind > reflect.Complex128 })
}

// partOf looks through arrays and structs for a type of a kind.
func partOf(t reflect.Type, wanted func(reflect.Kind) bool) reflect.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return partOf(t.Elem(), wanted)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if inner := partOf(field.Type, wanted); inner != nil {
				return inner
			}
		}
	case wanted(kind):
		return t
	}
	return nil
}

// appendScalars stops soon after MaxScalars, so that a huge array costs nothing.
func appendScalars(scalars []Scalar, t reflect.Type, offset int) []Scalar {
	size := int(t.Size())
	switch kind := t.Kind(); {
	case size == 0:
	case kind == reflect.Array:
		for i := 0; i < t.Len() && len(scalars) <= MaxScalars; i++ {
			scalars = appendScalars(scalars, t.Elem(), offset+i*int(t.Elem().Size()))
		}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			at := offset + int(field.Offset)
			if field.Name != "_" {
				scalars = appendScalars(scalars, field.Type, at)
				continue
			}
			for i := range min(int(field.Type.Size()), MaxScalars+1) {
				scalars = append(scalars, Scalar{at + i, 1, Bits})
			}
		}
	case kind >= reflect.Complex64:
		scalars = append(scalars, Scalar{offset, size / 2, Float}, Scalar{offset + size/2, size / 2, Float})
	case kind >= reflect.Float32:
		scalars = append(scalars, Scalar{offset, size, Float})
	case kind == reflect.Bool:
		scalars = append(scalars, Scalar{offset, size, Bool})
	case kind >= reflect.Int && kind <= reflect.Int64:
		scalars = append(scalars, Scalar{offset, size, Signed})
	default:
		scalars = append(scalars, Scalar{offset, size, Unsigned})
	}
	return scalars
}
