// Package opencl implements codelets as OpenCL C kernels, on any device with
// OpenCL 1.2 or later. The driver is loaded when a codelet first needs it, so a
// program builds without cgo and runs on a machine that has none.
//
// Arguments are checked against the kernel's parameters, with typedefs and
// struct layouts as the device's compiler sees them. A three-element vector
// takes the room of four: pass a [4]float32 for a float3. A union is checked
// as its first member. Only the size is checked for a struct with hundreds of
// scalars, and nothing for a pointer to void or to an incomplete type. A launch
// hook passes local memory, images and samplers, each as an [Arg].
package opencl

import (
	"errors"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/opencl/compile"
)

// Kernel implements a codelet with arguments A as an OpenCL C kernel.
// Kernels whose programs are equal share one build per device.
type Kernel[A any] struct {
	_ struct{}
	// Name is the kernel function's name.
	Name string
	// Source is short for a Program that has only a Source. Set one of the two.
	Source  string
	Program *Program
	// Launch, if set, gives the range, the work-group size or another argument
	// list. A kernel's reqd_work_group_size is used unless it gives a size.
	Launch func(A, *codelet.Launch)
	// Strided says that the kernel works on a view in place, with gaps between its rows.
	// Launch must pass it each access's Offset and Stride. It cannot take images.
	Strided bool
}

// Definition makes k a [codelet.Impl]. It reads the program's files, but loads no driver and compiles nothing.
func (k Kernel[A]) Definition() codelet.Definition[A] {
	source, err := k.source()
	return codelet.Definition[A](spec.KernelImpl(spec.Kernel{Backend: backend, Name: k.Name, Source: source, Strided: k.Strided}, k.Launch, err))
}

func (k Kernel[A]) source() (*compile.Source, error) {
	switch {
	case k.Program != nil && k.Source != "":
		return nil, errors.New("it has both a Source and a Program")
	case k.Program != nil:
		return k.Program.read()
	case k.Source == "":
		return nil, errors.New("its Source is empty, and it has no Program")
	}
	program := Program{Source: k.Source}
	return program.read()
}
