package abi

import (
	"fmt"

	"github.com/starling-go/starling/codelet/kernel"
)

// Kind says what a parameter receives.
type Kind uint8

// The kinds of parameter.
const (
	Value   Kind = iota
	Pointer      // to global or constant memory
	Word         // 64 bits, which PTX uses for both pointers and integers
	Local        // a pointer to a group's memory, whose size the launch gives
	Image
	Sampler
	Unsupported // something that Starling cannot pass
)

// Writing is what a kernel's code shows about stores through a parameter.
type Writing uint8

// The values of Writing.
const (
	WritingUnknown Writing = iota
	NeverWritten
	MayBeWritten
)

// Param is one kernel parameter.
type Param struct {
	Name string // empty if the compiler does not tell
	Kind Kind
	Type Type // the value, or what a Pointer or Local points to

	// Constant marks a Pointer to constant memory.
	Constant                  bool
	Const, Restrict, Volatile kernel.Maybe[bool]
	// Writing is for a Pointer or a Word.
	Writing Writing `json:",omitzero"`
	// Each is what a Pointer points to, if the source declares that to be a pointer too.
	Each *Param `json:",omitempty"`
	// EachWriting is Writing for the pointers that the kernel loads through the parameter.
	EachWriting Writing `json:",omitzero"`
	// Dims and Access describe an Image.
	Dims   int
	Access kernel.Access
}

func (p Param) label(index int) string {
	if p.Name == "" {
		return fmt.Sprint(index + 1)
	}
	return fmt.Sprintf("%d (%s)", index+1, p.Name)
}

func (p Param) declared() string {
	if p.Type.Name == "" {
		return p.wanted()
	}
	if p.Kind == Pointer || p.Kind == Local {
		return p.Type.Name + "*"
	}
	return p.Type.Name
}

// ReadOnly reports whether p is declared so that the kernel cannot write through it.
func (p Param) ReadOnly() bool {
	return p.Constant || p.Const.Known && p.Const.Value || p.Access == kernel.ReadOnly
}

// TakesTable reports whether p may point to an array of pointers: it is declared so, or to point to
// 64-bit unsigned integers, or to something unknown.
func (p Param) TakesTable() bool {
	if p.Kind != Pointer {
		return p.Kind == Word
	}
	if p.Each != nil || p.Type.Size == 0 {
		return true
	}
	const addressSize = 8
	scalars := p.Type.Scalars
	return p.Type.Size == addressSize && len(scalars) == 1 && scalars[0].Size == addressSize && scalars[0].Class != Signed && scalars[0].Class != Float
}

// Entry describes each pointer of the array that p points to, if it TakesTable.
func (p Param) Entry() Param {
	entry := Param{Kind: Pointer}
	if p.Each != nil {
		entry = *p.Each
	}
	entry.Writing = p.EachWriting
	return entry
}

// Describe returns parameters as users see them.
func Describe(params []Param) []kernel.Param {
	kinds := map[Kind]kernel.Kind{Value: kernel.Scalar, Pointer: kernel.Global, Local: kernel.Local, Image: kernel.Image, Sampler: kernel.Sampler}
	described := make([]kernel.Param, len(params))
	for i, p := range params {
		d := kernel.Param{
			Name: unlessZero(p.Name), Kind: unlessZero(kinds[p.Kind]), Size: unlessZero(p.Type.Size), Align: unlessZero(p.Type.Align),
			Const: p.Const, Restrict: p.Restrict, Volatile: p.Volatile, Access: kernel.Known(kernel.NoAccess),
		}
		if p.Type.Name != "" {
			d.Type = kernel.Known(p.declared())
		}
		if p.Constant {
			d.Kind = kernel.Known(kernel.Constant)
		}
		if p.Kind == Image {
			d.Access = unlessZero(p.Access)
		}
		described[i] = d
	}
	return described
}

func unlessZero[T comparable](value T) kernel.Maybe[T] {
	return kernel.Maybe[T]{Value: value, Known: value != *new(T)}
}
