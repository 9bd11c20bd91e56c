package spec

import (
	"reflect"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
)

// Launch collects what a launch hook says. The engine reuses one per device.
type Launch struct {
	Range, Group, Offset []int
	// Args replaces the default arguments if HasArgs. Kernels take values of any
	// layout, so their types are checked at run time.
	Args    []any
	HasArgs bool
	Shared  int
	Symbols []Symbol
}

// Symbol is a value, or a slice of values, for a global variable.
type Symbol struct {
	Name  string
	Value any
}

// Reset forgets the last hook's answers and keeps their storage.
func (l *Launch) Reset() {
	clear(l.Args)
	clear(l.Symbols)
	*l = Launch{Range: l.Range[:0], Group: l.Group[:0], Offset: l.Offset[:0], Args: l.Args[:0], Symbols: l.Symbols[:0]}
}

// OpaqueLaunch is the underlying type of codelet.Launch.
type OpaqueLaunch struct{ launch Launch }

// Open returns the answers so far.
func (o *OpaqueLaunch) Open() *Launch { return &o.launch }

// Argument describes a value, whose mode is 0, or an access with elements of type t.
func Argument(t reflect.Type, mode access.Mode) abi.Argument {
	if mode == 0 {
		return abi.Argument{Type: t}
	}
	return abi.Argument{Kind: abi.Pointer, Type: t, Writes: mode != access.Read, Produces: !mode.Reads() || mode&access.Reduces != 0}
}

// Special is an argument that is neither a value nor a plain access: local memory, an image, a sampler or a recast buffer.
type Special struct {
	// Argument describes the argument for package abi. Its Name may be empty.
	Argument abi.Argument
	// Handle is the data behind an image or a buffer, whose block arrives as the device.Arg's Mem.
	Handle *access.Handle
	// Detail becomes the device.Arg's Detail, and is nil only for a buffer.
	Detail any
	// Err says why the argument cannot be used.
	Err error
}

// OpaqueSpecial is the underlying type of the public types for special arguments.
type OpaqueSpecial struct{ sealedSpecial }

type sealedSpecial struct{ special Special }

func (s sealedSpecial) open() Special { return s.special }

// SealSpecial wraps s in an opaque value, for a hook to pass.
func SealSpecial(s Special) OpaqueSpecial { return OpaqueSpecial{sealedSpecial{s}} }

// OpenSpecial undoes SealSpecial, if arg came from there.
func OpenSpecial(arg any) (Special, bool) {
	sealed, ok := arg.(interface{ open() Special })
	if !ok {
		return Special{}, false
	}
	return sealed.open(), true
}
