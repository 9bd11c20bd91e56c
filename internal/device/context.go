package device

import "github.com/starling-go/starling/internal/kernel/abi"

// Context is an open device. It, and all that it makes, may be used only by
// goroutines that are locked to a thread, between Attach and Detach.
type Context interface {
	Attach() error
	Detach()

	Alloc(bytes int) (Mem, error)
	Free(Mem)
	// Part names some bytes of a block as if they were one, from an offset that Info.PartAlignment allows.
	// The name is for the launch or the call in hand, which may have MaxParts unless a Mem is an address, and is not freed.
	Part(block Mem, offset, bytes int) (Mem, error)
	// Available returns the bytes that could be allocated now, as far as the driver tells.
	Available() (int64, error)
	// AllocStaging returns page-locked host memory.
	AllocStaging(bytes int) (memory []byte, free func(), err error)
	// LockHost lets streams copy to and from some whole pages, which the caller has pinned,
	// as if they were staging memory. unlock is nil if staging is faster, and needs no Attach.
	LockHost(memory []byte) (unlock func(), err error)
	// Reach returns the way to copy from another open device, or nil if that is through the host.
	Reach(from Context) Pull
	NewStream() (Stream, error)
	Build(Source) (Program, error)
	// Toolchain names all that decides what Build makes, besides the source's key:
	// device, compilers, driver, and the format of Program.Save. It compiles
	// nothing. It is empty if the program must not be kept for later runs.
	Toolchain(Source) string
	// Restore undoes Program.Save, for the same source and toolchain. It compiles nothing.
	Restore(source Source, saved []byte) (Program, error)

	// Close needs no Attach. All that the context made must have been released.
	Close()
}

// MaxParts is how many of the latest results of Context.Part stay valid.
const MaxParts = 1 << 14

// Examiner is a Context that can learn more about a kernel than its build told, at the cost of another.
type Examiner interface {
	// Examine finds out whether a kernel may write through one of its parameters.
	Examine(source Source, kernel string, params []abi.Param, index int) (abi.Writing, error)
}

// Mapper is a Context whose kernels may be able to write staging memory. The host sees that once a later event has happened.
type Mapper interface {
	// Map returns a kernel's name for some staging memory, or 0 if it has none. The name is not freed.
	Map(staging []byte) Mem
}

// Pull is Stream.Copy from a block of another device, on a stream of the device that dst is on.
type Pull func(on Stream, dst, src Place) error
