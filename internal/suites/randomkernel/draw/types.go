package draw

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	boolKind kind = iota
	signedKind
	unsignedKind
	floatKind
	complexKind
	arrayKind
	structKind
	sliceKind
	pointerKind
	// A function takes an elem and returns one.
	functionKind
)

// typ is a Go type. Two with one name are the same.
type typ struct {
	name         string
	kind         kind
	bits, length int
	elem         *typ
	fields       []field
	// padded says that a struct has other fields too, which hold nothing.
	padded bool
	// parameter marks a type parameter, and own a type that the kernel's file declares.
	parameter, own bool
}

type field struct {
	name     string
	typ      *typ
	embedded bool
}

func basic(name string, k kind, bits int) *typ { return &typ{name: name, kind: k, bits: bits} }

var (
	boolType                      = basic("bool", boolKind, 8)
	intType, uintType             = basic("int", signedKind, 64), basic("uint", unsignedKind, 64)
	int8Type, uint8Type           = basic("int8", signedKind, 8), basic("uint8", unsignedKind, 8)
	int16Type, uint16Type         = basic("int16", signedKind, 16), basic("uint16", unsignedKind, 16)
	int32Type, uint32Type         = basic("int32", signedKind, 32), basic("uint32", unsignedKind, 32)
	int64Type, uint64Type         = basic("int64", signedKind, 64), basic("uint64", unsignedKind, 64)
	uintptrType                   = basic("uintptr", unsignedKind, 64)
	float32Type, float64Type      = basic("float32", floatKind, 32), basic("float64", floatKind, 64)
	complex64Type, complex128Type = basic("complex64", complexKind, 64), basic("complex128", complexKind, 128)

	integers = []*typ{intType, uintType, int8Type, uint8Type, int16Type, uint16Type, int32Type, uint32Type, int64Type, uint64Type, uintptrType}
	floats   = []*typ{float32Type, float64Type}
	// atomicIntegers are those that package par takes.
	atomicIntegers = []*typ{intType, uintType, int32Type, uint32Type, int64Type, uint64Type}

	// The type parameters have the range that all their types share.
	integerParameter = &typ{name: "T", kind: unsignedKind, bits: 7, parameter: true}
	floatParameter   = &typ{name: "F", kind: floatKind, bits: 32, parameter: true}

	// libStructs are declared in package lib. Buffers mostly hold these, since each new type of buffer is slow to compile.
	pixelType  = &typ{name: "lib.Pixel", kind: structKind, fields: []field{{name: "R", typ: uint8Type}, {name: "G", typ: uint8Type}, {name: "B", typ: uint8Type}}}
	libStructs = []*typ{pixelType, {name: "lib.Body", kind: structKind, fields: []field{
		{name: "Pixel", typ: pixelType, embedded: true}, {name: "Phase", typ: complex64Type}, {name: "Alive", typ: boolType},
		{name: "Mass", typ: float64Type}, {name: "Cell", typ: arrayOf(3, int16Type)},
	}}}
)

func arrayOf(length int, elem *typ) *typ {
	return &typ{name: fmt.Sprintf("[%d]%s", length, elem), kind: arrayKind, length: length, elem: elem}
}
func sliceOf(elem *typ) *typ   { return &typ{name: "[]" + elem.name, kind: sliceKind, elem: elem} }
func pointerTo(elem *typ) *typ { return &typ{name: "*" + elem.name, kind: pointerKind, elem: elem} }

func (t *typ) String() string    { return t.name }
func (t *typ) is(u *typ) bool    { return t.name == u.name }
func (t *typ) isInteger() bool   { return t.kind == signedKind || t.kind == unsignedKind }
func (t *typ) isReal() bool      { return t.isInteger() || t.kind == floatKind }
func (t *typ) isNumber() bool    { return t.isReal() || t.kind == complexKind }
func (t *typ) isReference() bool { return t.kind == sliceKind || t.kind == pointerKind }

// holds reports whether t, or a part of it or of what it refers to, is wanted.
func (t *typ) holds(wanted func(*typ) bool) bool {
	if t.kind == functionKind {
		return false
	}
	return wanted(t) || t.elem != nil && t.elem.holds(wanted) || slices.ContainsFunc(t.fields, func(f field) bool { return f.typ.holds(wanted) })
}

func (t *typ) mentionsOwn() bool       { return t.holds(func(u *typ) bool { return u.own }) }
func (t *typ) mentionsParameter() bool { return t.holds(func(u *typ) bool { return u.parameter }) }

// constraint declares a type parameter.
func (t *typ) constraint() string {
	if t.kind == floatKind {
		return "[F lib.Float]"
	}
	return "[T lib.Integer]"
}

// drawTypes chooses a few types for the kernel, so that its variables often suit its expressions.
func (g *generator) drawTypes() {
	g.palette = []*typ{pick(g, integers...), pick(g, integers...), pick(g, integers...), pick(g, floats...)}
	if g.oneIn(4) {
		g.palette = append(g.palette, pick(g, complex64Type, complex128Type))
	}
	if g.oneIn(3) {
		named := *pick(g, g.palette[:4]...)
		underlying := named.name
		named.name, named.own = g.unique(g.name+"Number"), true
		g.declarations = append(g.declarations, fmt.Sprintf("type %s %s", named.name, underlying))
		g.palette = append(g.palette, &named)
	}
	for range g.between(1, 3) {
		g.composites = append(g.composites, choose(g, []choice[*typ]{
			{4, func() *typ { return arrayOf(pick(g, 1, 2, 3, 4, 5, 8), g.number()) }},
			{1, func() *typ { return arrayOf(g.between(1, 3), g.valueType()) }},
			{1, func() *typ { return pick(g, libStructs...) }},
			{3, g.newStruct},
		}))
	}
}

func (g *generator) newStruct() *typ {
	t := &typ{name: g.unique(g.name + "Struct"), kind: structKind, own: true}
	var lines []string
	for range g.between(1, 4) {
		f := field{name: g.unique("F"), typ: g.valueType()}
		if name := pick(g, awkwardNames...); g.oneIn(3) && !slices.ContainsFunc(append(g.composites, t), func(u *typ) bool { return u.hasField(name) }) {
			f.name = name
		}
		// Only a first field is embedded, so that no name is promoted twice.
		if f.embedded = f.typ.kind == structKind && len(t.fields) == 0; f.embedded {
			f.name = strings.TrimPrefix(f.typ.name, "lib.")
			lines = append(lines, f.typ.name)
		} else {
			lines = append(lines, f.name+" "+f.typ.name)
		}
		t.fields = append(t.fields, f)
		if g.oneIn(12) {
			t.padded = true
			lines = append(lines, pick(g, "_ int16", "_ [0]int64", g.unique("Empty")+" struct{}"))
		}
	}
	g.declarations = append(g.declarations, fmt.Sprintf("type %s struct {\n%s\n}", t, strings.Join(lines, "\n")))
	return t
}

func (t *typ) hasField(name string) bool {
	return slices.ContainsFunc(t.fields, func(f field) bool { return f.name == name })
}

// number returns a type of number that can be named here.
func (g *generator) number() *typ {
	if g.oneIn(8) {
		return pick(g, slices.Concat(integers, floats)...)
	}
	return pick(g, g.palette...)
}

func (g *generator) numberThat(suits func(*typ) bool) *typ {
	for {
		if t := g.number(); suits(t) {
			return t
		}
	}
}

func (g *generator) integer() *typ { return g.numberThat((*typ).isInteger) }

// valueType returns a type with no references in it that can be named here.
func (g *generator) valueType() *typ {
	switch {
	case g.oneIn(12):
		return boolType
	case len(g.composites) > 0 && g.oneIn(3):
		if t := pick(g, g.composites...); !g.foreign || !t.mentionsOwn() {
			return t
		}
	}
	return g.number()
}

// elementType returns a type for a buffer.
func (g *generator) elementType() *typ {
	t := g.valueType()
	if (t.own || t.kind == arrayKind) && !g.oneIn(6) {
		return pick(g, slices.Concat(libStructs, floats)...)
	}
	return t
}
