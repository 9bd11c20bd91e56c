package main

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/binding"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// A kernel.Report lacks the layouts of types. So gen defines a codelet, and builds its source as a runtime would.

func implementationOf(impl codelet.Impl[struct{}]) (*spec.Kernel, error) {
	c := spec.Open(codelet.New("gen", impl))
	if c.Err != nil {
		return nil, c.Err
	}
	return c.Kernels[0], nil
}

// describeCUDA fills in a program's kernels. It needs no GPU.
func (b *bindings) describeCUDA(p *binding.Program, folder fs.FS) error {
	program := &cuda.Program{Files: kernel.Files{FS: folder, Names: p.Sources, Include: p.Include}, Options: cuda.Options{Target: b.arch}}
	if slices.ContainsFunc(p.Sources, compile.IsCXX) {
		p.Compiler, program.Options.CXX.Raw = "CXX", p.Options
		p.Instances = slices.DeleteFunc(slices.Clone(b.kernels), func(name string) bool { return !strings.Contains(name, "<") })
		program.Instances = p.Instances
	} else {
		p.Compiler, program.Options.NVVM.Raw = "NVVM", p.Options
	}
	artefact, err := buildCUDA(program)
	if err != nil {
		return err
	}
	// An instance that the source makes can go by its name only if the program lists it. Some names, such as one with a lambda, do not compile.
	if program.Instances = ownInstances(artefact); p.Compiler == "CXX" && len(b.kernels) == 0 && program.Instances != nil {
		if listing, err := buildCUDA(program); err == nil {
			artefact, p.Instances = listing, program.Instances
		}
	}
	for _, k := range artefact.Kernels {
		bound := binding.Kernel{Name: k.Name, Params: k.Params}
		listed := slices.IndexFunc(p.Instances, func(name string) bool { return artefact.Aliases[name] == k.Symbol })
		if listed >= 0 {
			bound.Name = p.Instances[listed]
		} else if _, overloaded := artefact.Kernel(k.Name); overloaded != nil || strings.Contains(k.Name, "<") { // that name would ask for another build
			bound.Symbol = k.Symbol
		}
		p.Kernels = append(p.Kernels, bound)
	}
	return nil
}

func buildCUDA(program *cuda.Program) (*compile.Artefact, error) {
	impl, err := implementationOf(cuda.Kernel[struct{}]{Name: "any", Program: program})
	if err != nil {
		return nil, err
	}
	return impl.Source.(*compile.Source).Build(0, compile.ToRun)
}

// ownInstances returns the names of the instances of templates in a program, other than overloaded ones and those for a lambda or a local type.
func ownInstances(artefact *compile.Artefact) (names []string) {
	for _, k := range artefact.Kernels {
		_, overloaded := artefact.Kernel(k.Name)
		if overloaded == nil && strings.Contains(k.Name, "<") && !strings.Contains(k.Name, "{") && !strings.Contains(k.Name, ")::") {
			names = append(names, k.Name)
		}
	}
	return names
}

// describeOpenCL fills in a program's kernels, as the first device builds them.
func describeOpenCL(p *binding.Program, folder fs.FS) error {
	program := &opencl.Program{Files: kernel.Files{FS: folder, Names: p.Sources, Include: p.Include}, Options: opencl.Options{Raw: p.Options}}
	output, err := program.Build("")
	if err != nil {
		return err
	}
	impl, err := implementationOf(opencl.Kernel[struct{}]{Name: "any", Program: program})
	if err != nil {
		return err
	}
	return withProgram(impl, func(context device.Context, built device.Program) error {
		for _, info := range output.Kernels {
			params, err := examinedParams(context, built, impl.Source, info.Name)
			if err != nil {
				return fmt.Errorf("kernel %s: %w", info.Name, err)
			}
			p.Kernels = append(p.Kernels, binding.Kernel{Name: info.Name, Params: params})
		}
		slices.SortFunc(p.Kernels, func(a, b binding.Kernel) int { return strings.Compare(a.Name, b.Name) })
		return nil
	})
}

// withProgram builds an implementation's source on its back end's first device.
func withProgram(impl *spec.Kernel, use func(device.Context, device.Program) error) error {
	devices, err := impl.Backend.Devices()
	if err != nil {
		return err
	}
	context, err := devices[0].Open()
	if err != nil {
		return err
	}
	defer context.Close()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := context.Attach(); err != nil {
		return err
	}
	defer context.Detach()
	built, err := context.Build(impl.Source)
	if err != nil {
		return err
	}
	defer built.Close()
	return use(context, built)
}

// examinedParams returns a kernel's parameters, having asked whether it writes each buffer.
func examinedParams(context device.Context, built device.Program, source device.Source, name string) ([]abi.Param, error) {
	k, err := built.Kernel(name)
	if err != nil {
		return nil, err
	}
	params := slices.Clone(k.Params())
	for i, p := range params {
		if p.Kind == abi.Pointer && p.Writing == abi.WritingUnknown {
			if params[i].Writing, err = context.(device.Examiner).Examine(source, name, k.Params(), i); err != nil {
				return nil, err
			}
		}
	}
	return params, nil
}
