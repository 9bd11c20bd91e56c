package conformance

import (
	"context"
	_ "embed"
	"errors"
	"slices"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/conformance/translated"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

var (
	//go:embed kernels/suite.cl
	suiteOpenCL string
	//go:embed kernels/suite.cu
	suiteCXX string
	//go:embed kernels/suite.ll
	suiteNVVM string
	//go:embed kernels/suite.ptx
	suitePTX string
)

// sources has the text of one program for OpenCL, and in one of CUDA's three forms.
type sources struct{ openCL, cxx, nvvm, ptx string }

var (
	withCXX  = sources{openCL: suiteOpenCL, cxx: suiteCXX}
	withNVVM = sources{openCL: suiteOpenCL, nvvm: suiteNVVM}
	withPTX  = sources{openCL: suiteOpenCL, ptx: suitePTX}
)

func kernels[A any](s sources, name string, hook func(A, *codelet.Launch)) []codelet.Impl[A] {
	return []codelet.Impl[A]{
		opencl.Kernel[A]{Name: name, Source: s.openCL, Launch: hook},
		cuda.Kernel[A]{Name: name, Source: s.cxx, NVVM: s.nvvm, PTX: s.ptx, Launch: hook},
	}
}

// define implements a codelet with the kernel of its name, and on the CPU unless onCPU is nil.
func define[A any](s sources, name string, onCPU func(A), hook func(A, *codelet.Launch)) *codelet.Codelet[A] {
	impls := kernels(s, name, hook)
	if onCPU != nil {
		impls = append(impls, hosted(onCPU))
	}
	return codelet.New(name, impls...)
}

func hosted[A any](run func(A)) codelet.Impl[A] {
	return cpu.Func(func(_ context.Context, a A) error { run(a); return nil })
}

// elements is an access of any mode.
type elements interface {
	Len() int
	Size(dim int) int
	Strided() []uint32
	Row(index ...int) []uint32
}

func rows(e elements) (all [][]uint32) {
	for i := range e.Size(0) {
		if e.Size(2) == 0 {
			all = append(all, e.Row(i))
		}
		for j := range min(e.Size(2), 1) * e.Size(1) {
			all = append(all, e.Row(i, j))
		}
	}
	return all
}

// packed returns the elements in a row, as a device has them.
func packed(e elements) []uint32 {
	if len(e.Strided()) == e.Len() {
		return e.Strided()
	}
	return slices.Concat(rows(e)...)
}

func change(e elements, do func([]uint32)) {
	values := packed(e)
	if do(values); len(e.Strided()) != e.Len() {
		for _, row := range rows(e) {
			values = values[copy(row, values):]
		}
	}
}

type fillArgs struct {
	K   uint32
	Out data.Out[uint32]
}

func fill(k uint32, out []uint32) {
	for i := range out {
		out[i] = k + uint32(i)
	}
}

func (a fillArgs) run() { change(a.Out, func(out []uint32) { fill(a.K, out) }) }

type updateArgs struct {
	K  uint32
	In data.In[uint32]
	X  data.InOut[uint32]
}

func update(k uint32, in, x []uint32) {
	for i := range x {
		x[i] = x[i]*3 + in[i] + k
	}
}

func (a updateArgs) run() { change(a.X, func(x []uint32) { update(a.K, packed(a.In), x) }) }

type combineArgs struct {
	A, B data.In[uint32]
	Out  data.Out[uint32]
}

func combine(a, b, out []uint32) {
	for i := range out {
		out[i] = a[i]*5 + b[i]
	}
}

func (a combineArgs) run() {
	change(a.Out, func(out []uint32) { combine(packed(a.A), packed(a.B), out) })
}

// addArgs is for the kernel accumulate, which passes its input through scratch memory.
type addArgs struct {
	In    data.In[uint32]
	Spare data.Scratch[uint32]
	Sum   data.Commute[uint32]
}

func add(in, spare, sum []uint32) {
	copy(spare, in)
	for i := range sum {
		sum[i] += spare[i]
	}
}

func (a addArgs) run() { change(a.Sum, func(sum []uint32) { add(packed(a.In), a.Spare.Slice(), sum) }) }

// reduceArgs is addArgs as a reduction.
type reduceArgs struct {
	In    data.In[uint32]
	Spare data.Scratch[uint32]
	Sum   data.Reduce[uint32]
}

func (a reduceArgs) run() { add(packed(a.In), a.Spare.Slice(), a.Sum.Slice()) }

// failArgs is for a task that fails: by an error or a panic on the CPU, and in its launch hook on a device.
type failArgs updateArgs

func failOnCPU(_ context.Context, a failArgs) error {
	if change(a.X, func(x []uint32) { clear(x) }); a.K%2 == 0 {
		panic(errBroken)
	}
	return errBroken
}

func failInHook(failArgs, *codelet.Launch) { panic(errBroken) }

// arithmetic is the codelets whose results show any change of order.
type arithmetic struct {
	fill       *codelet.Codelet[fillArgs]
	update     *codelet.Codelet[updateArgs]
	combine    *codelet.Codelet[combineArgs]
	add        *codelet.Codelet[addArgs]
	reduce     *codelet.Codelet[reduceArgs]
	fail       *codelet.Codelet[failArgs]
	peek       *codelet.Codelet[peekArgs]
	strided    stridedArithmetic
	translated *codelet.Codelet[translated.CombineArgs]
}

func (s sources) arithmetic() arithmetic {
	return arithmetic{
		define(s, "fill", fillArgs.run, nil), define(s, "update", updateArgs.run, nil), define(s, "combine", combineArgs.run, nil),
		define(s, "accumulate", addArgs.run, nil), define(s, "accumulate", reduceArgs.run, nil),
		codelet.New("fail", append(kernels(s, "update", failInHook), cpu.Func(failOnCPU))...),
		define(peekSources, "peek", peekArgs.run, nil),
		realStrided(), realTranslated(),
	}
}

type breakArgs struct{ X data.InOut[uint32] }

var (
	errBroken = errors.New("broken on purpose")
	breaker   = codelet.New("break", cpu.Func(func(context.Context, breakArgs) error { return errBroken }))
)

func counting(k uint32, n int) []uint32 {
	values := make([]uint32, n)
	fill(k, values)
	return values
}
