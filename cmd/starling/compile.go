package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// inputs are a request's files.
type inputs struct {
	files    kernel.Files
	binaries [][]byte
}

// run carries out the build. An error that it returns is wrong usage, and any other is part of the result.
func (r *request) run() (*result, error) {
	name, err := r.deviceName()
	if err != nil {
		return nil, err
	}
	in, err := r.read()
	if err != nil {
		return failed(cmp.Or(name, r.arch), err), nil
	}
	backend, err := r.backend(name, in.binaries)
	if err != nil {
		return nil, err
	}
	targets, err := r.targets(backend, name)
	if err != nil {
		return failed(name, err), nil
	}
	var first *result
	for _, target := range targets {
		outcome, err := r.buildFor(backend, target, in)
		// A device may be unfit for the options or the binary. A mistake in the source is one on all.
		if _, refused := errors.AsType[*codelet.BuildError](err); err == nil || refused && len(r.sources) > 0 {
			return outcome, nil
		}
		first = cmp.Or(first, outcome)
	}
	return first, nil
}

func (r *request) read() (inputs, error) {
	in := inputs{files: kernel.Files{Names: r.sources, Inline: map[string]string{}}}
	stored, err := source.Read(kernel.Files{Names: slices.Concat(r.sources, r.binaries)}) // a misspelt name matters more than a missing driver
	if err != nil {
		return in, err
	}
	for _, binary := range stored[len(r.sources):] {
		in.binaries = append(in.binaries, []byte(binary.Content))
	}
	for i, path := range r.headers {
		name := filepath.ToSlash(path)
		if len(r.headerNames) > 0 {
			name = r.headerNames[i]
		}
		absolute, err := filepath.Abs(path)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return in, fmt.Errorf("cannot read a header: %w", err)
		}
		in.files.Inline[name] = `#include "` + filepath.ToSlash(absolute) + `"` // so that the log names the file
	}
	return in, nil
}

func (r *request) buildFor(backend string, target foundDevice, in inputs) (*result, error) {
	build := r.buildCUDA
	if backend == device.OpenCL {
		build = r.buildOpenCL
	}
	report, binary, err := build(target.Name, in)
	outcome := &result{Status: succeeded, Report: report, binary: binary}
	if err != nil {
		outcome = failed(cmp.Or(target.Name, r.arch), err)
	}
	outcome.Model = target.Model
	return outcome, err
}

func (r *request) buildOpenCL(target string, in inputs) (kernel.Report, []byte, error) {
	const createLibrary = "-create-library"
	program := &opencl.Program{Files: in.files, Binaries: in.binaries}
	program.Options.Raw = slices.DeleteFunc(slices.Clone(r.options), func(option string) bool { return option == createLibrary })
	step := program.Build
	if slices.Contains(r.options, createLibrary) {
		step = program.Library
	} else if r.task == compileTask {
		step = program.Compile
	}
	out, err := step(target)
	if err != nil {
		return kernel.Report{}, nil, err
	}
	return out.Report, out.Binary, nil
}

func (r *request) buildCUDA(target string, in inputs) (kernel.Report, []byte, error) {
	program := &cuda.Program{Files: in.files, Binaries: in.binaries, Options: cuda.Options{Target: r.arch}}
	has := func(extensions ...string) bool {
		return slices.ContainsFunc(r.sources, func(path string) bool { return slices.Contains(extensions, extension(path)) })
	}
	switch { // the options are those of the first compiler on the way
	case has(".cu"):
		program.Options.CXX.Raw = r.options
		program.Instances = slices.DeleteFunc(slices.Clone(r.kernels), func(name string) bool { return !strings.Contains(name, "<") })
	case has(".ll", ".bc"):
		program.Options.NVVM.Raw = r.options
	default:
		program.Options.PTX.Raw = r.options
	}
	step := program.Build
	if r.task == compileTask {
		step = program.Compile
	}
	out, err := step(target)
	if err != nil {
		return kernel.Report{}, nil, err
	}
	if extension(r.output) == ".cubin" && out.PTX != "" && string(out.Binary) == out.PTX {
		return out.Report, nil, errors.New("the result is PTX, not a cubin: save it as .ptx, or build for a target such as sm_90")
	}
	if extension(r.output) == ".ptx" {
		return out.Report, []byte(out.PTX), nil
	}
	return out.Report, out.Binary, nil
}
