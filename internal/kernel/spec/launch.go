package spec

import (
	"reflect"
	"slices"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
)

// Launch collects what a launch hook says. The engine reuses one per device.
type Launch struct {
	Range, Group, Offset, Cluster []int
	GridStride                    bool
	// Args replaces the default arguments if HasArgs. Kernels take values of any
	// layout, so their types are checked at run time.
	Args    []any
	HasArgs bool
	Shared  int
	Symbols []Symbol
	// inherited counts the first Symbols, which come from the launch before.
	inherited int

	// Later has the launches that follow a task's first. Each names its Kernel, and has no Later of its own.
	Later  []Launch
	Kernel string
}

// Last returns the launch that the hook is describing.
func (l *Launch) Last() *Launch {
	if len(l.Later) == 0 {
		return l
	}
	return &l.Later[len(l.Later)-1]
}

// Then adds a launch of a kernel, with the symbols of the one before it.
func (l *Launch) Then(kernel string) {
	symbols := l.Last().Symbols
	l.Later = slices.Grow(l.Later, 1)[:len(l.Later)+1] // Reset has left it empty, with its storage
	next := l.Last()
	next.Kernel = kernel
	next.Symbols = append(next.Symbols, symbols...)
	next.inherited = len(symbols)
}

// SetSymbol gives a symbol a value, in place of any that it had in the launch before.
func (l *Launch) SetSymbol(s Symbol) {
	if at := slices.IndexFunc(l.Symbols[:l.inherited], func(old Symbol) bool { return old.Name == s.Name }); at >= 0 {
		l.Symbols = slices.Delete(l.Symbols, at, at+1)
		l.inherited--
	}
	l.Symbols = append(l.Symbols, s)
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
	for i := range l.Later {
		l.Later[i].Reset()
	}
	*l = Launch{
		Range: l.Range[:0], Group: l.Group[:0], Offset: l.Offset[:0], Cluster: l.Cluster[:0],
		Args: l.Args[:0], Symbols: l.Symbols[:0], Later: l.Later[:0],
	}
}

// OpaqueLaunch is the underlying type of codelet.Launch.
type OpaqueLaunch struct{ launch Launch }

// Open returns the answers so far.
func (o *OpaqueLaunch) Open() *Launch { return &o.launch }

// Argument describes an access with elements of type t or, if mode is 0, a value or a slice of accesses of type t.
func Argument(t reflect.Type, mode access.Mode) abi.Argument {
	if mode != 0 {
		return abi.Argument{Kind: abi.Pointer, Type: t, Writes: mode != access.Read, Produces: !mode.Reads() || mode&access.Reduces != 0}
	}
	if t.Kind() == reflect.Slice {
		if mode, elem := access.Describe(t.Elem()); mode != 0 {
			table := Argument(elem, mode)
			table.Table = true
			return table
		}
	}
	return abi.Argument{Type: t}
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
