package conformance

import (
	_ "embed"
	"math"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

var (
	//go:embed kernels/arguments.cl
	argumentsOpenCL string
	//go:embed kernels/arguments.cu
	argumentsCXX string

	argumentSources = sources{openCL: argumentsOpenCL, cxx: argumentsCXX}
)

// onTypedMachines runs a test on each device whose kernels are in a language with const and signed types.
func onTypedMachines(t *testing.T, test func(*testing.T, rig)) {
	t.Helper()
	for _, m := range []machine{onePoCL, oclgrind, nvidiaOpenCL, cudaCXX} {
		m.run(t, test)
	}
}

// launchOnce runs one task of a kernel in argumentSources.
func launchOnce[A any](t *testing.T, r rig, name string, args A, hook func(A, *codelet.Launch)) error {
	g := r.rt.Group(t.Context())
	runtime.Submit(g, define(argumentSources, name, nil, hook), args)
	return g.Wait()
}

type both[A, B any] struct {
	A A
	B B
}

func pairOf[A, B any](a A, b B) both[A, B] { return both[A, B]{a, b} }

func oneItem[A any](_ A, l *codelet.Launch) { l.Range(1) }

func TestAnOutputNeedsAParameterThatCanWriteIt(t *testing.T) {
	onTypedMachines(t, func(t *testing.T, r rig) {
		got := []int32{0, 0}
		x, y := data.Wrap(got), data.Clone([]int32{1, 2})
		const phrase = "it is const"
		failWith(t, launchOnce(t, r, "twice", pairOf(y.In(), x.Out()), nil), codelet.ErrArgument, "(src)", phrase, "field B")
		failWith(t, launchOnce(t, r, "twice", pairOf(x.Out(), data.NewScratch[int32](2)), nil), codelet.ErrArgument, phrase)
		failWith(t, launchOnce(t, r, "twice", pairOf(x.Out(), data.Clone(got).Reduce(data.Sum[int32]())), nil), codelet.ErrArgument, phrase)

		type args = both[data.In[int32], data.Out[int32]]
		failWith(t, launchOnce(t, r, "twice", args{y.In(), x.Out()}, func(a args, l *codelet.Launch) { l.Args(a.A, a.B) }), codelet.ErrArgument, phrase)
		failWith(t, launchOnce(t, r, "twice", args{y.In(), x.Out()}, func(a args, l *codelet.Launch) { l.Args(a.A, a.A) }), codelet.ErrArgument, "is an Out")
		succeed(t, launchOnce(t, r, "twice", args{y.In(), x.Out()}, func(a args, l *codelet.Launch) { l.Args(a.B, a.B) }))

		succeed(t, launchOnce(t, r, "twice", pairOf(x.Out(), y.InOut()), nil))
		same(t, "the result of an InOut for a const pointer", got, []int32{2, 4})
	})
}

func TestScalarsRegroupOnlyIntoWholeElements(t *testing.T) {
	type point struct{ X, Y, Z float32 }
	onTypedMachines(t, func(t *testing.T, r rig) {
		got := []float32{0}
		out := data.Wrap(got).Out()
		failWith(t, launchOnce(t, r, "weigh", pairOf(data.Clone(make([]point, 4)).In(), out), oneItem), codelet.ErrArgument, "Body")
		failWith(t, launchOnce(t, r, "weigh", pairOf(data.Clone(make([]float32, 7)).In(), out), oneItem), codelet.ErrArgument, "28 bytes", "whole number")
		succeed(t, launchOnce(t, r, "weigh", pairOf(data.Clone([]float32{1, 2, 3, 4}).In(), out), oneItem))
		same(t, "the fourth float", got, []float32{4})
	})
}

func TestAnotherSignNeverChangesANumber(t *testing.T) {
	type (
		record struct{ ID, Count int32 }
		values struct {
			K   uint32
			R   record
			Out data.Out[int64]
		}
	)
	onTypedMachines(t, func(t *testing.T, r rig) {
		err := launchOnce(t, r, "widen", pairOf(data.Clone([]byte{200}).In(), data.Temp[int32](1).Out()), nil)
		failWith(t, err, codelet.ErrArgument, "signs differ", "codelet.As")
		err = launchOnce(t, r, "counts", pairOf(data.Clone([]record{{}}).In(), data.Temp[uint32](1).Out()), nil)
		failWith(t, err, codelet.ErrArgument, "reads uint32 for int32")

		for _, hook := range []func(values, *codelet.Launch){nil, func(a values, l *codelet.Launch) { l.Args(a.K, a.R, a.Out) }} {
			got, total := []int64{0}, define(argumentSources, "total", nil, hook)
			run := func(k uint32, value record) error {
				g := r.rt.Group(t.Context())
				runtime.Submit(g, total, values{k, value, data.Wrap(got).Out()})
				return g.Wait()
			}
			succeed(t, run(math.MaxInt32, record{-7, 8}))
			same(t, "the sum of values that fit", got, []int64{math.MaxInt32 + 1})
			failWith(t, run(1<<31, record{}), codelet.ErrArgument, "(k)", "holds 2147483648", "int32")
			failWith(t, run(0, record{0, -3}), codelet.ErrArgument, "(r)", "holds -3", "uint32")
		}
		same(t, "the warnings", r.rt.Stats().Warnings, nil)
	})
}
