package gokernel

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// Mirror is what reflection found in the mirror of an argument struct, or of an element of one of its slices.
type Mirror struct {
	// Pointers has the task's use for each access that is not in a slice.
	Pointers []int

	signature *spec.Signature
	// parts are in the order of the block.
	parts []part
	// quantities tell one run of a loop on the cores from another.
	quantities []quantity
}

// part is a value, an access or a slice that holds accesses.
type part struct {
	kind   partKind
	offset uintptr
	// size is that of a value, or of an element of an access or a slice.
	size uintptr
	// use is an access's position among those of its signature.
	use int
	// each describes a slice's elements.
	each *Mirror
}

type partKind uint8

const (
	valuePart partKind = iota
	accessPart
	slicePart
)

// HasTables reports whether the mirror has a slice that holds accesses.
func (m *Mirror) HasTables() bool {
	return slices.ContainsFunc(m.parts, func(p part) bool { return p.kind == slicePart })
}

// mirrors has a function for each pair of an argument type and a mirror's type, which returns what MirrorOf does.
var mirrors sync.Map

// MirrorOf describes the mirror of a signature, having checked that the two have one layout.
func MirrorOf(signature *spec.Signature, mirror reflect.Type) (*Mirror, error) {
	get, _ := mirrors.LoadOrStore([2]reflect.Type{signature.Type, mirror}, sync.OnceValues(func() (*Mirror, error) {
		return newMirror(signature, mirror)
	}))
	return get.(func() (*Mirror, error))()
}

func newMirror(signature *spec.Signature, t reflect.Type) (*Mirror, error) {
	if t.Size() != signature.Size {
		return nil, fmt.Errorf("%v has %d bytes, and had %d", signature.Type, signature.Size, t.Size())
	}
	m := &Mirror{signature: signature}
	return m, m.add(t, signature.Type.String(), 0)
}

func (m *Mirror) add(t reflect.Type, path string, offset uintptr) error {
	switch {
	case isAccess(t):
		return m.addAccess(t, path, offset)
	case t.Size() == 0:
	case abi.PointerIn(t) == nil:
		return m.addValue(t, path, offset)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" {
				continue
			}
			if err := m.add(field.Type, path+"."+field.Name, offset+field.Offset); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			if err := m.add(t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+uintptr(i)*t.Elem().Size()); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Slice:
		return m.addSlice(t, path, offset)
	default:
		return changed(path)
	}
	return nil
}

func changed(path string) error { return fmt.Errorf("%s has another type or place than it had", path) }

// isAccess recognises a generated.Access, which cannot be named from here.
func isAccess(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == reflect.TypeFor[access.Ref]()
}

func (m *Mirror) addAccess(t reflect.Type, path string, offset uintptr) error {
	accesses := m.signature.Accesses
	use, found := slices.BinarySearchFunc(accesses, offset, func(f spec.Field, at uintptr) int { return int(f.Offset - at) })
	value, _ := t.MethodByName("Value")
	if !found || !sameLayout(accesses[use].Type, value.Type.Out(0).Elem()) {
		return changed(path)
	}
	m.parts = append(m.parts, part{kind: accessPart, offset: offset, size: accesses[use].Type.Size(), use: use})
	m.Pointers = append(m.Pointers, use)
	m.addQuantity(quantity{kind: accessPart, offset: offset})
	return nil
}

func (m *Mirror) addValue(t reflect.Type, path string, offset uintptr) error {
	if !holdsAt(m.signature.Type, t, offset) {
		return changed(path)
	}
	m.parts = append(m.parts, part{kind: valuePart, offset: offset, size: t.Size()})
	m.addIntegers(t, offset)
	return nil
}

func (m *Mirror) addSlice(t reflect.Type, path string, offset uintptr) error {
	elements := m.signature.ListAt(offset)
	if elements == nil || elements.Size != t.Elem().Size() {
		return changed(path)
	}
	each := &Mirror{signature: elements}
	if err := each.add(t.Elem(), path+"[]", 0); err != nil {
		return err
	}
	if each.HasTables() {
		return fmt.Errorf("%s has a slice within a slice", path)
	}
	m.parts = append(m.parts, part{kind: slicePart, offset: offset, size: elements.Size, each: each})
	m.addQuantity(quantity{kind: slicePart, offset: offset})
	return nil
}

// sameLayout reports whether a mirror's type, which holds no access, is laid out like the original.
func sameLayout(original, mirror reflect.Type) bool {
	return original.Size() == mirror.Size() && holdsAt(original, mirror, 0) && fieldsStay(original, mirror)
}

// fieldsStay reports whether the fields that have one name in both types are in the same place. Another module may have reordered them.
func fieldsStay(original, mirror reflect.Type) bool {
	switch {
	case original.Kind() != mirror.Kind():
	case original.Kind() == reflect.Array:
		return fieldsStay(original.Elem(), mirror.Elem())
	case original.Kind() == reflect.Struct:
		for field := range original.Fields() {
			same, found := mirror.FieldByName(field.Name)
			if found && field.Name != "_" && (same.Offset != field.Offset || !fieldsStay(field.Type, same.Type)) {
				return false
			}
		}
	}
	return true
}

// holdsAt reports whether the original has the same numbers as a mirror's type, from an offset on.
func holdsAt(original, mirror reflect.Type, offset uintptr) bool {
	switch kind := mirror.Kind(); {
	case mirror.Size() == 0:
		return true
	case kind == reflect.Struct:
		for field := range mirror.Fields() {
			if field.Name != "_" && !holdsAt(original, field.Type, offset+field.Offset) {
				return false
			}
		}
		return true
	case kind == reflect.Array: // those between the first and the last are alike, and may be millions
		return holdsAt(original, mirror.Elem(), offset) && holdsAt(original, mirror.Elem(), offset+mirror.Size()-mirror.Elem().Size())
	default:
		return sizedKind(kindAt(original, offset)) == sizedKind(kind)
	}
}

// kindAt returns the kind of the innermost part of t that starts at an offset, or Invalid.
func kindAt(t reflect.Type, offset uintptr) reflect.Kind {
	switch {
	case offset >= t.Size():
	case t.Kind() == reflect.Array:
		return kindAt(t.Elem(), offset%t.Elem().Size())
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if field.Offset <= offset && offset < field.Offset+field.Type.Size() {
				return kindAt(field.Type, offset-field.Offset)
			}
		}
	case offset == 0:
		return t.Kind()
	}
	return reflect.Invalid
}

// sizedKind lets a mirror spell out the size of an int.
func sizedKind(kind reflect.Kind) reflect.Kind {
	switch kind {
	case reflect.Int:
		return reflect.Int64
	case reflect.Uint, reflect.Uintptr:
		return reflect.Uint64
	default:
		return kind
	}
}
