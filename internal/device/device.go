// Package device is the seam between the engine and a driver. A back end
// allocates, copies, builds, launches and records events; launching,
// coherence, pooling and caching are written once, above it.
package device

import (
	"errors"
	"reflect"
	"time"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/box"
)

// The names of the back ends. A device is named by its back end and its index.
const (
	CPU    = "cpu"
	OpenCL = "opencl"
	CUDA   = "cuda"
)

// Back ends wrap these in the errors that the engine must tell apart.
var (
	ErrLost        = errors.New("device lost")
	ErrOutOfMemory = errors.New("out of device memory")
)

// Backend finds the devices of one driver.
type Backend struct {
	Name string
	// Devices returns at least one device, or the reason why there is none.
	Devices func() ([]Device, error)
	// Fold returns a kernel that has a work-item for each element of its two buffers, and folds the
	// second into the first. The elements are numbers of a fixed size, and complex only for Sum. It may be nil.
	Fold func(op FoldOp, elem reflect.Kind) (source Source, name string, err error)
	// Compare returns a kernel whose parameters are two buffers, their length in bytes as a uint64, a buffer of one
	// int32, and an int32 that it stores there if the two differ. Each work-item takes CompareBytes of them, and
	// there may be too many work-items. If Compare is nil, nothing guards an In from a kernel.
	Compare func() (source Source, name string, err error)
	// Store returns a kernel for one work-item, whose parameters are a buffer of addresses, a first index and a count as uint64s, and
	// some buffers. It stores the addresses of that many of those, from that index on. If Store is nil, no kernel takes a slice of accesses.
	Store func() (source Source, name string, err error)
	// Translated returns the source of a kernel that was written in Go. Its floats are exactly Go's, unless fastMath is set.
	Translated func(text string, fastMath bool) (Source, error)
	// BuildDry builds a program on a machine that has no device. It is nil if the compiler comes with the device.
	BuildDry func(Source) (DryProgram, error)
}

// VectorBytes is the least alignment of a packed view, so that a kernel may load vectors from it.
const VectorBytes = 16

// CompareBytes is the share of one work-item of a Backend's Compare.
const CompareBytes = 16

// FoldOp is a built-in reduction. Min and Max keep a NaN.
type FoldOp string

// The names are those of package data.
const (
	Sum FoldOp = "Sum"
	Min FoldOp = "Min"
	Max FoldOp = "Max"
)

// Info describes a device.
type Info struct {
	Model    string
	UUID     [16]byte // the same through every driver; zero if not known
	HostCPU  bool     // it computes on the cores that the CPU workers use
	Batches  bool     // its streams are Batchers
	Captures bool     // its streams are Capturers
	Memory   int64
	MaxAlloc int64
	// WorkItems is how many it runs at once. It is 0 if that is not known, or if kernels gain nothing from running side by side.
	WorkItems int
	// PartAlignment divides the offset of a Context's Part. It is 0 if a Mem is an address, which can be any.
	PartAlignment int
	// RefusesFuncs, if set, is why no library function may be handed one of its streams.
	RefusesFuncs string
}

// Device is a device that may not have been opened yet.
type Device interface {
	Info() Info
	Open() (Context, error)
}

// Mem is a driver's name for a block of device memory. Zero is a null pointer.
type Mem uintptr

// Place is a box of bytes in a block of the device's, or in Host if that is not nil.
type Place struct {
	Mem  Mem
	Host []byte
	// Gate guards Host as the source of an upload. Back ends ignore it.
	Gate *Gate
	box.Layout
}

// Source is a program in a form that only its back end understands.
type Source interface {
	// Key is equal for sources that build the same program.
	Key() string
}

// Program is a built Source.
type Program interface {
	// Kernel returns a kernel that lasts until Close.
	Kernel(name string) (Kernel, error)
	// Log returns what the compilers printed, also after Restore.
	Log() string
	// Save returns the code, and all that is known about the kernels.
	Save() ([]byte, error)
	Close()
}

// Kernel is an entry point of a Program. One goroutine at a time may launch it.
type Kernel interface {
	Params() []abi.Param
	Info() kernel.Info
}

// Narrow is a Kernel that may need less alignment than VectorBytes.
type Narrow interface {
	// Alignment returns what the address of each buffer must be a multiple of.
	Alignment() int
}

// Clustered is a Kernel whose launches may have a Cluster.
type Clustered interface {
	// Cluster returns the groups in each of its clusters, or zeros if it declares none.
	Cluster() [3]int
}

// Arg is one kernel argument: Value's bytes, or Mem if Value is nil.
type Arg struct {
	Mem   Mem
	Value []byte
	// Detail, if not nil, is a spec.Special's, which only the back end that made it understands.
	Detail any
}

// Symbol is a value for one of a program's global variables, during one launch.
type Symbol struct {
	Name  string
	Value []byte
	// Type is the value's or, if it is a slice, an element's. It holds no pointer.
	Type  reflect.Type
	Slice bool
}

// Launch is one execution of a kernel.
type Launch struct {
	Dims  int
	Range [3]int // in work-items, a multiple of Group; 1 past Dims
	Group [3]int // all zero lets the back end choose; else 1 past Dims
	Args  []Arg
	// Tenant is the ID of the task's group. Memory that a back end keeps between launches shows no other tenant's bytes.
	Tenant uint64

	// GridStride says that the kernel is right for any range, so the back end may change it.
	GridStride bool
	// Cluster is all zero, or counts the groups in each cluster of a Clustered kernel; 1 past Dims.
	Cluster [3]int

	// A back end that has no use for one of these refuses a launch that sets it.
	Offset  [3]int // of the first work-item, not negative; 0 past Dims
	Shared  int    // bytes of dynamic shared memory, not negative
	Symbols []Symbol

	// Cramped is the one field that the back end sets. It says why the kernel runs in far smaller groups than suit the device.
	Cramped string
}

// Event is a point in a stream. An error from it means that the device is lost.
type Event interface {
	Done() (bool, error)
	Wait() error
	Release()
}

// Timer measures one kernel by the device's clock.
type Timer interface {
	Elapsed() (time.Duration, error)
	// Ended returns when that was, by package clock, to a few microseconds. One goroutine at a time may ask a context's timers.
	Ended() (time.Duration, error)
	Release()
}
