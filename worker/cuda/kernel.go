// Package cuda implements codelets as CUDA kernels, written in CUDA C++, NVVM IR
// or PTX or already compiled, on every NVIDIA GPU of the machine.
//
// It needs no cgo. The driver and each compiler are loaded when first needed, so
// a program that imports this package still runs on a machine without them.
// Compilers are looked for under CUDA_HOME, CUDA_PATH, CONDA_PREFIX and VIRTUAL_ENV, then on
// the loader's path, then where the toolkit is usually installed. The first that suits the driver is used.
package cuda

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Kernel implements a codelet with a CUDA kernel. Set exactly one of Source,
// NVVM, PTX and Program: the first three are short for a Program with only that field.
//
// Arguments are checked against the kernel's parameters as far as its language
// tells. CUDA C++ and NVVM IR give the layout of values and of what typed
// pointers point to. PTX gives sizes and tells floats from integers, and a cubin
// gives sizes. docs/cuda.md lists what is left unchecked.
type Kernel[A any] struct {
	_ struct{}
	// Name is the kernel's name as its source spells it, with any namespace and
	// template arguments. It need not be extern "C".
	Name string

	// Source is CUDA C++, which needs NVRTC, and nvcc too if it has host code.
	Source string
	// NVVM is NVVM IR 2.0 as text, which needs libNVVM. It may call libdevice.
	NVVM string
	// PTX needs only the driver. With nvJitLink it may be newer than the driver.
	PTX string
	// Program is for files, binaries and options.
	Program *Program

	// Launch, if set, chooses the range, the block size, the shared memory, the
	// symbols or the arguments of each launch, and may launch more of the program's kernels.
	Launch func(A, *codelet.Launch)
	// Strided says that the kernel works on a view in place, with gaps between its rows. Launch
	// must pass it each access's Stride. A pointer is then aligned only for one element.
	Strided bool
}

// Definition makes k a [codelet.Impl]. It reads the program's files, but loads and compiles nothing.
func (k Kernel[A]) Definition() codelet.Definition[A] {
	source, err := k.source()
	return codelet.Definition[A](spec.KernelImpl(spec.Kernel{Backend: backend, Name: k.Name, Source: source, Strided: k.Strided}, k.Launch, err))
}

func (k Kernel[A]) source() (*compile.Source, error) {
	program, err := k.program()
	if err != nil {
		return nil, err
	}
	listed := slices.ContainsFunc(program.Instances, func(name string) bool { return mangled.Same(name, k.Name) })
	if strings.Contains(k.Name, "<") && !listed && program.hasCXX() {
		program.Instances = append(slices.Clip(program.Instances), k.Name)
	}
	source, err := program.read()
	if err == nil && source.SyntaxOnly() {
		return nil, errors.New("its options only check the syntax, so there would be nothing to run")
	}
	return source, err
}

func (k Kernel[A]) program() (Program, error) {
	var set []string
	for i, given := range []bool{k.Source != "", k.NVVM != "", k.PTX != "", k.Program != nil} {
		if given {
			set = append(set, []string{"Source", "NVVM", "PTX", "Program"}[i])
		}
	}
	switch {
	case len(set) == 0:
		return Program{}, errors.New("it has no code: set one of Source, NVVM, PTX and Program")
	case len(set) > 1:
		return Program{}, fmt.Errorf("it has %s: set only one", strings.Join(set, " and "))
	case k.Program != nil:
		return *k.Program, nil
	}
	return Program{Source: k.Source, NVVM: k.NVVM, PTX: k.PTX}, nil
}
