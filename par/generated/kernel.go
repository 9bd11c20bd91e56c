// Package generated is what the files that "starling gen" writes are built on. Programs do not use it themselves.
package generated

import "embed"

// Format1 is named by each generated file, so that one in another format does not compile.
const Format1 = true

// Kernel is a translated kernel for arguments A. A generated file declares it as
// static data, so that a program which does not use it does not link it.
//
// M is the mirror of A: a struct with the same layout, in types that the generated file declares. Each access
// is an [Access] there, and a field that a kernel cannot use is an array of bytes named _.
type Kernel[A, M any] struct {
	// Name is the function's.
	Name string
	// Files are those of the kernel's own package that have Declarations.
	Files *embed.FS
	// Declarations are all that the translation was made from.
	Declarations []Declaration
	// Absent are methods that no file of their Package may have, because they would hide one that the kernel calls. They have no File or Hash.
	Absent []Declaration
	// Sites are where the kernel can panic.
	Sites []Site

	// CPU runs the kernel on the cores. Reversed is the same with each Items loop backwards and a Watch on each outer loop. It is nil if there is no loop.
	// Both are nil if the directive has devices.
	CPU, Reversed func(*Task, *M)
	// Unordered names the accesses whose results may rightly depend on the order of turns. An array
	// or a slice of accesses is named without an index, as in "Tiles" or "Levels.Counts".
	Unordered []string

	// FastMath says that the directive has fastmath.
	FastMath bool
	// Properties are those that the device code is given of every access.
	Properties Property
	// Device is the device code, unless the directive has cores. If Aliased has any, it runs instead when a task names data twice and may write it.
	Device, Aliased Program[M]
}

// Declaration is a function, method, type or constant as it was when the kernel was translated.
type Declaration struct {
	// Package is an import path. The first declaration is the kernel, and package sources has the files of other packages than its.
	Package, File string
	// Name and Hash are as in package gosource.
	Name, Hash string
}

// Site is a place that can panic: a token of one of the Declarations. It has no line
// number, so that it stays right when the text around the declaration changes.
type Site struct {
	// Declaration and Token are indices.
	Declaration, Token int
	// Text is what the panic says.
	Text string
}

// Panic is what code for the cores panics with. It is the index of a Site.
type Panic int

// Program is device code, which is both OpenCL C and CUDA C++ once it follows the back end's prelude.
//
// Each entry takes GO_RUNTIME_PARAMS, then the block, and then a pointer for each access that is not in a slice.
// The block is a struct of 8 unused bytes and then M's fields in order, each from a multiple of 8 bytes.
// Fields named _ are left out, and structs and arrays that hold accesses are taken apart.
//
//   - A value is its bytes.
//   - An access is the number of elements from its pointer to its first, and then each of the Properties, all as 64-bit words.
//   - A slice that holds accesses is where its table starts, in bytes from GO_TABLES, and its length. A table has a block
//     for each element, in which an access starts with the device's address of its first element.
type Program[M any] struct {
	// Text has the entries, and all that they use.
	Text string
	// FrameBytes is the size of GO_FRAME, which is memory that a task's launches share. It may start with any contents.
	FrameBytes int
	// Launches run one after another.
	Launches []Launch[M]
}

// Launch is one entry of a Program. Every work-item strides over the turns that are left,
// so any number of groups gives the same result, and at least one must run.
type Launch[M any] struct {
	// Entry is the C function's name.
	Entry string
	// Dims is that of the parallel loop, whose last dimension is the device's first. With 0, one work-item must run.
	Dims int
	// GroupSize is the work-items in each group of a Groups loop, all in the first dimension. It is 0
	// for an Each loop, whose groups may have any shape with a power of two from 32 to 256 work-items.
	GroupSize int
	// Accumulates says that each group ends by updating one shared element, so that few groups are best.
	Accumulates bool
	// HasInnerLoop says that a turn may be long, so that many groups are best.
	HasInnerLoop bool
	// Turns returns the loop's count in each dimension, the first one first. It is only a guide to the size of the
	// launch: it may panic, and it is nil if the counts depend on data. It uses no elements of any access, and
	// must count them with Len and Size, because Slice and Row have none while the data is on a device.
	Turns func(*M) [3]int
}

// Property is a set of facts about an access.
type Property uint16

// A block has the properties in this order. A dimension that the data lacks has 0 for each.
const (
	Len Property = 1 << iota
	// Gaps is 1 if a CPU task would find gaps between the rows, whether or not the device does.
	Gaps
	Dims
	Size0
	Size1
	Size2
	Origin0
	Origin1
	Origin2
	// Stride0 and Stride1 are those of the memory that the launch gets.
	Stride0
	Stride1
)
