// Package ir is the small, structured form of a kernel that lies between Go and the printers.
//
// An expression has no effect and never panics. Whatever Go would check is a Check statement before it, and
// calls are statements too, so the order of evaluation is the order of the statements.
package ir

import "slices"

// Kind is a family of types.
type Kind uint8

// The kinds. A List is a slice that holds accesses, which only a kernel's arguments can supply.
const (
	Bool Kind = iota
	Int
	Uint
	Float
	Complex
	Array
	Struct
	Slice
	Pointer
	Access
	List
)

// Type is a Go type without its methods. Types of the same structure are interchangeable.
type Type struct {
	Kind Kind
	// Name is a basic type's name in Go, an access's mode, or a suggestion for a struct.
	Name string
	// Size and Align are those on the host. A type without references has the same on a device.
	Size, Align int
	Elem        *Type
	Len         int
	Fields      []Field
	// Opaque says that a struct's padding stands for a field that no kernel can use, such as a string.
	Opaque bool
	// Region is what a slice, pointer, access or list may refer to. Every variable has a type with regions of its own.
	Region *Region
}

// Field is a member of a struct. It is never empty, and one named Padding is never used.
type Field struct {
	Name string
	Type *Type
}

// Padding is the name of the fields that keep a struct's layout.
const Padding = "_"

// The types that the compiler itself needs.
var (
	BoolType   = &Type{Kind: Bool, Name: "bool", Size: 1, Align: 1}
	ByteType   = &Type{Kind: Uint, Name: "uint8", Size: 1, Align: 1}
	Int32Type  = &Type{Kind: Int, Name: "int32", Size: 4, Align: 4}
	IntType    = &Type{Kind: Int, Name: "int", Size: 8, Align: 8}
	Uint64Type = &Type{Kind: Uint, Name: "uint64", Size: 8, Align: 8}
)

// ArrayOf returns an array type.
func ArrayOf(n int, elem *Type) *Type {
	return &Type{Kind: Array, Size: n * elem.Size, Align: elem.Align, Elem: elem, Len: n}
}

// SliceOf returns a slice type.
func SliceOf(elem *Type, region *Region) *Type {
	return &Type{Kind: Slice, Size: 24, Align: 8, Elem: elem, Region: region}
}

// PointerTo returns a pointer type.
func PointerTo(elem *Type, region *Region) *Type {
	return &Type{Kind: Pointer, Size: 8, Align: 8, Elem: elem, Region: region}
}

// Bits returns a number's width.
func (t *Type) Bits() int { return 8 * t.Size }

// IsInteger reports whether t is signed or unsigned.
func (t *Type) IsInteger() bool { return t.Kind == Int || t.Kind == Uint }

// Holds reports whether a value of the type is, or has a member, of one of some kinds.
func (t *Type) Holds(kinds ...Kind) bool {
	if slices.Contains(kinds, t.Kind) {
		return true
	}
	if t.Kind == Array {
		return t.Elem.Holds(kinds...)
	}
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Name != Padding && f.Type.Holds(kinds...) })
}

// IsOpaque reports whether the type is Opaque, or has a member that is.
func (t *Type) IsOpaque() bool {
	return t.Opaque || t.Kind == Array && t.Elem.IsOpaque() || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.IsOpaque() })
}

// HasReferences reports whether the type has any Region.
func (t *Type) HasReferences() bool { return t.Holds(Slice, Pointer, Access, List) }

// Fresh returns the same type with new, empty regions.
func (t *Type) Fresh() *Type {
	if !t.HasReferences() {
		return t
	}
	fresh := *t
	if t.Region != nil {
		fresh.Region = new(Region)
	}
	if t.Elem != nil {
		fresh.Elem = t.Elem.Fresh()
	}
	fresh.Fields = slices.Clone(t.Fields)
	for i, field := range fresh.Fields {
		fresh.Fields[i].Type = field.Type.Fresh()
	}
	return &fresh
}

// References returns the slices, pointers, accesses and lists that a value of the type holds itself.
func (t *Type) References() (held []*Type) {
	switch {
	case t.Region != nil:
		return []*Type{t}
	case t.Kind == Array:
		return t.Elem.References()
	}
	for _, field := range t.Fields {
		held = append(held, field.Type.References()...)
	}
	return held
}
