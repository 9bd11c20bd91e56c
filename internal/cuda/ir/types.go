package ir

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// The address spaces that a buffer can be in.
const (
	genericSpace = 0
	globalSpace  = 1
)

// A type that nests deeper or is larger is not understood, and a longer name is cut.
const (
	maxDepth = 256
	maxSize  = 1 << 30
	maxName  = 1 << 10
)

// irType is a type laid out as NVPTX does: every scalar and vector is aligned
// to its size. Its size is 0 if it, or any part of it, is not understood.
type irType struct {
	abi.Type
	pointee *abi.Type // nil unless it is a pointer
	space   int
}

// typeTable holds a module's named types.
type typeTable struct {
	definitions map[string][]string
	known       map[string]irType
}

func (types typeTable) named(name string, depth int) irType {
	if t, ok := types.known[name]; ok {
		return t
	}
	types.known[name] = unknown(name) // what a type sees of itself, through a pointer
	r := reader{types, types.definitions[name], depth}
	t := r.read()
	t.Name = brief(name)
	types.known[name] = t
	return t
}

// reader consumes the tokens of a type.
type reader struct {
	types typeTable
	rest  []string
	// depth counts the types that enclose this one, by name too.
	depth int
}

func (r *reader) next() string {
	if len(r.rest) == 0 {
		return ""
	}
	t := r.rest[0]
	r.rest = r.rest[1:]
	return t
}

func (r *reader) accept(token string) bool {
	if len(r.rest) == 0 || r.rest[0] != token {
		return false
	}
	r.next()
	return true
}

// number parses a number, and returns 0 for any other text.
func (r *reader) number() int {
	n, _ := strconv.ParseUint(r.next(), 10, 31)
	return int(n)
}

func (r *reader) addressSpace() (space int, suffix string) {
	if !r.accept("addrspace") {
		return genericSpace, ""
	}
	r.accept("(")
	space = r.number()
	r.accept(")")
	return space, fmt.Sprintf(" addrspace(%d)", space)
}

func (r *reader) read() irType {
	if r.depth == maxDepth {
		r.rest = nil
		return unknown("...")
	}
	r.depth++
	t := r.readBase()
	r.depth--
	if t.Size > maxSize {
		t = unknown(t.Name)
	}
	for {
		t.Name = brief(t.Name)
		space, suffix := r.addressSpace()
		if !r.accept("*") {
			return t
		}
		t = pointer(t.Name+suffix+"*", t.Type, space)
	}
}

var floatSizes = map[string]int{"half": 2, "bfloat": 2, "float": 4, "double": 8}

func (r *reader) readBase() irType {
	switch first := r.next(); {
	case first == "ptr":
		space, suffix := r.addressSpace()
		return pointer("ptr"+suffix, abi.Type{}, space)
	case first == "{":
		return r.readStruct(false)
	case first == "<" && r.accept("{"):
		t := r.readStruct(true)
		r.accept(">")
		return t
	case first == "<":
		t := r.readSequence("<", ">")
		if t.Size > 0 {
			t.Size = ceilPowerOfTwo(t.Size)
			t.Align = t.Size
		}
		return t
	case first == "[":
		return r.readSequence("[", "]")
	case strings.HasPrefix(first, "%"):
		return r.types.named(first, r.depth)
	case first == "i1":
		return scalar(first, abi.Bool, 1)
	case floatSizes[first] != 0:
		return scalar(first, abi.Float, floatSizes[first])
	default:
		width, err := strconv.ParseUint(strings.TrimPrefix(first, "i"), 10, 24)
		if err != nil || width == 0 {
			return unknown(first)
		}
		return scalar(first, abi.Integer, ceilPowerOfTwo(int(width+7)/8))
	}
}

func (r *reader) readSequence(opening, closing string) irType {
	count := r.number()
	r.accept("x")
	element := r.read()
	t := unknown(fmt.Sprintf("%s%d x %s%s", opening, count, element.Name, closing))
	if !r.accept(closing) || count > maxSize/max(element.Size, 1) {
		return t
	}
	t.Size = count * element.Size
	t.Align = element.Align
	if count <= abi.MaxScalars && count*len(element.Scalars) <= abi.MaxScalars {
		for i := range count {
			t.place(element, i*element.Size)
		}
	}
	return t
}

func (r *reader) readStruct(packed bool) irType {
	t := irType{Type: abi.Type{Align: 1}}
	var names []string
	sized, detailed := true, true
	for {
		field := r.read()
		if !packed {
			t.Size = roundUp(t.Size, max(field.Align, 1))
			t.Align = max(t.Align, field.Align)
		}
		sized = sized && field.Size > 0 && field.Size <= maxSize-t.Size
		detailed = detailed && field.Scalars != nil && len(t.Scalars)+len(field.Scalars) <= abi.MaxScalars
		if detailed {
			t.place(field, t.Size)
		}
		if sized {
			t.Size += field.Size
		}
		if len(names) < maxName {
			names = append(names, field.Name)
		}
		if !r.accept(",") {
			break
		}
	}
	t.Name = "{" + strings.Join(names, ", ") + "}"
	t.Size = roundUp(t.Size, t.Align)
	if !r.accept("}") || !sized {
		return unknown(t.Name)
	}
	if !detailed {
		t.Scalars = nil
	}
	return t
}

func (t *irType) place(part irType, offset int) {
	for _, s := range part.Scalars {
		s.Offset += offset
		t.Scalars = append(t.Scalars, s)
	}
}

func brief(name string) string {
	if len(name) <= maxName {
		return name
	}
	return name[:maxName-len("...")] + "..."
}

func unknown(name string) irType { return irType{Type: abi.Type{Name: name}} }

func scalar(name string, class abi.Class, size int) irType {
	if size > 8 { // Go has no such scalar, so any value of that size may stand for it
		return irType{Type: abi.Type{Name: name, Size: size, Align: 16}}
	}
	t := irType{Type: abi.Vector(name, class, size, 1)}
	t.Align = size
	return t
}

func pointer(name string, pointee abi.Type, space int) irType {
	t := scalar(name, abi.Integer, 8)
	t.pointee = &pointee
	t.space = space
	return t
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }
