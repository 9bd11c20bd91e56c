package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// offerArgs replaces a private copy with what it is given, after saving the identity that it found.
type offerArgs[T any] struct {
	Given    data.In[T]
	Identity data.Out[T]
	Private  data.Reduce[T]
}

func offer[T any](cType string) *codelet.Codelet[offerArgs[T]] {
	const body = "found[i] = own[i]; own[i] = given[i]; }"
	return codelet.New("offer",
		hosted(func(a offerArgs[T]) {
			copy(a.Identity.Slice(), a.Private.Slice())
			copy(a.Private.Slice(), a.Given.Slice())
		}),
		opencl.Kernel[offerArgs[T]]{Name: "offer", Source: strings.ReplaceAll(
			"kernel void offer(global const T *given, global T *found, global T *own) { size_t i = get_global_id(0); "+body, "T", cType)},
		cuda.Kernel[offerArgs[T]]{Name: "offer", Source: strings.ReplaceAll(
			"__global__ void offer(const T *given, T *found, T *own) { int i = blockIdx.x * blockDim.x + threadIdx.x; "+body, "T", cType)},
	)
}

func checkBuiltin[T data.Number](t *testing.T, r rig, device, cType string, least, greatest T, values ...T) {
	c, given := offer[T](cType), slices.Concat(values[1:], values[:1])
	for _, op := range []struct {
		reducer  data.Reducer[T]
		identity T
		combine  func(a, b T) T
	}{
		{data.Sum[T](), 0, func(a, b T) T { return a + b }},
		{data.Min[T](), greatest, func(a, b T) T { return min(a, b) }},
		{data.Max[T](), least, func(a, b T) T { return max(a, b) }},
	} {
		g, got, found, want := r.rt.Group(t.Context()), slices.Clone(values), make([]T, len(values)), make([]T, len(values))
		runtime.Submit(g, c, offerArgs[T]{data.Wrap(given).In(), data.Wrap(found).Out(), data.Wrap(got).Reduce(op.reducer)}, runtime.On(device))
		succeed(t, g.Wait())
		for i := range want {
			want[i] = op.combine(values[i], given[i])
		}
		same(t, "the identity of "+cType, found, slices.Repeat([]T{op.identity}, len(values)))
		same(t, "the fold of "+cType, strings.Fields(fmt.Sprint(got)), strings.Fields(fmt.Sprint(want))) // so that NaNs are equal
		if stats := g.Stats(); tasksOn(stats, device) != 2 {
			t.Errorf("the fold left the device:\n%v", stats)
		}
	}
}

func checkComplexSum[T complex64 | complex128](t *testing.T, r rig, device, cType string) {
	g, got, found := r.rt.Group(t.Context()), []T{1 + 2i, -3, 0.5i}, []T{9, 9, 9}
	given := data.Clone([]T{10 + 20i, 4i, 7})
	runtime.Submit(g, offer[T](cType), offerArgs[T]{given.In(), data.Wrap(found).Out(), data.Wrap(got).Reduce(data.Sum[T]())}, runtime.On(device))
	succeed(t, g.Wait())
	same(t, "the identity and the sum of "+cType, slices.Concat(found, got), []T{0, 0, 0, 11 + 22i, -3 + 4i, 7 + 0.5i})
	if stats := g.Stats(); tasksOn(stats, device) != 2 {
		t.Errorf("the fold left the device:\n%v", stats)
	}
}

func checkBuiltinReducers(t *testing.T, r rig, device string) {
	checkComplexSum[complex64](t, r, device, "float2")
	nan, inf := math.NaN(), math.Inf(1)
	checkBuiltin(t, r, device, "double", -inf, inf, 1.5, -2, nan, 7, 1e300)
	checkBuiltin[int8](t, r, device, "char", math.MinInt8, math.MaxInt8, 100, -3, 90, 70, -128)
	if r.driver == hostOnly.driver || r.driver == cudaCXX.driver { // PoCL takes a second for each type
		checkComplexSum[complex128](t, r, device, "double2")
		checkBuiltin(t, r, device, "float", float32(-inf), float32(inf), 1.5, -2, float32(nan), 7)
		checkBuiltin[int16](t, r, device, "short", math.MinInt16, math.MaxInt16, 30000, -3, 9000)
		checkBuiltin[int32](t, r, device, "int", math.MinInt32, math.MaxInt32, 1<<30, -3, 1<<30)
		checkBuiltin[int64](t, r, device, "long", math.MinInt64, math.MaxInt64, 1<<40, -3, 1<<62)
		checkBuiltin[uint8](t, r, device, "unsigned char", 0, math.MaxUint8, 200, 3, 100, 1)
		checkBuiltin[uint16](t, r, device, "unsigned short", 0, math.MaxUint16, 60000, 3)
		checkBuiltin[uint32](t, r, device, "unsigned", 0, math.MaxUint32, 1<<31, 3)
		checkBuiltin[uint64](t, r, device, "unsigned long", 0, math.MaxUint64, 1<<63, 3)
	}
}

func checkAReductionStaysOnItsDevice(t *testing.T, r rig, device string) {
	const length, tasks = 64, 50
	g, on := r.rt.Group(t.Context()), runtime.On(device)
	in, sum, spare := data.Temp[uint32](length), data.Temp[uint32](length), data.NewScratch[uint32](length)
	runtime.Submit(g, r.fill, fillArgs{0, in.Out()}, on)
	runtime.Submit(g, r.fill, fillArgs{0, sum.Out()}, on)
	for range tasks {
		runtime.Submit(g, r.reduce, reduceArgs{in.In(), spare, sum.Reduce(data.Sum[uint32]())}, on)
	}
	got, want := make([]uint32, length), counting(0, length)
	for i := range want {
		want[i] *= tasks + 1
	}
	succeed(t, runtime.Read(g, sum, got))
	succeed(t, g.Wait())
	same(t, "the sum", got, want)
	copied(t, g.Stats(), device+" host 1")
}

// Members are turned down with others queued behind them.
func TestAReductionSurvivesRefusals(t *testing.T) {
	for name, policy := range policies {
		for every := 2; every < 5; every++ {
			r, _ := fakeRig(t, failEvery(fakedevice.Launch, every), roomy, roomy)
			r = r.restart(t, runtime.Config{Policy: policy})
			succeed(t, r.rt.Prepare(t.Context(), r.reduce))
			g, sum := r.rt.Group(t.Context()), make([]uint32, 1<<14)
			in, h, spare := data.Wrap(slices.Repeat([]uint32{1}, len(sum))), data.Wrap(sum), data.NewScratch[uint32](len(sum))
			for range 60 {
				runtime.Submit(g, r.reduce, reduceArgs{in.In(), spare, h.Reduce(data.Sum[uint32]())})
			}
			succeed(t, g.Wait())
			same(t, "the sum under "+name, sum, slices.Repeat([]uint32{60}, len(sum)))
		}
	}
}

func TestAFoldWhoseKernelFailsToBuildRunsOnTheHost(t *testing.T) {
	onePoCL.run(t, func(t *testing.T, r rig) {
		reducer := codelet.NewReducer(0, codelet.New("fold", opencl.Kernel[data.Fold[uint32]]{Name: "fold", Source: "nonsense"},
			hosted(func(f data.Fold[uint32]) { *f.Into.Value() += *f.From.Value() })))
		g, sum := r.rt.Group(t.Context()), uint32(5)
		args := reduceArgs{data.CloneValue[uint32](2).In(), data.NewScratch[uint32](1), data.WrapValue(&sum).Reduce(reducer)}
		runtime.Submit(g, r.reduce, args, runtime.On("opencl"))
		succeed(t, g.Wait())
		if warnings := fmt.Sprint(g.Stats().Warnings); sum != 7 || !strings.Contains(warnings, "folds on the host") {
			t.Errorf("the sum is %d, with the warnings %s", sum, warnings)
		}
	})
}
