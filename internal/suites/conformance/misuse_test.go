package conformance

import (
	"math"
	"reflect"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// checkMisuse wants each error to give the cause, and then what to do.
func checkMisuse(t *testing.T, r rig, device string) {
	on, closed := runtime.On(device), r.restart(t, runtime.Config{})
	foreign, freed, spent := data.Clone([]uint32{1}), data.Clone([]uint32{1}), data.Temp[uint32](1)
	late := closed.rt.Group(t.Context())
	closed.triple(late, foreign, device)
	succeed(t, late.Wait())
	succeed(t, closed.rt.Close())
	closed.triple(late, foreign, device)
	failWith(t, late.Wait(), runtime.ErrClosed, "Close it after its last use")

	g := r.rt.Group(t.Context())
	write := func(h data.Handle[uint32]) { runtime.Submit(g, r.fill, fillArgs{1, h.Out()}, on) }
	write(spent)
	runtime.Free(g, freed)
	succeed(t, g.Wait())
	slice, eight := make([]uint32, 100), data.Clone(make([]uint32, 8))
	for _, c := range []struct {
		cause, advice string
		misuse        func()
	}{
		{"field Out names no data", "set it from a handle", func() { write(data.Handle[uint32]{}) }},
		{"field Out names no data", "wrap an empty slice", func() { write(data.Grid[uint32]{}.At(0)) }},
		{"wraps a nil pointer", "give it a variable", func() { write(data.WrapValue[uint32](nil)) }},
		{"has been freed", "Free it after its last use", func() { write(freed) }},
		{"has been freed", "Free it after its last use", func() { runtime.Free(g, freed) }},
		{"Wait has freed it", "use data.New", func() { write(spent) }},
		{"belongs to another runtime", "Read it there", func() { write(foreign) }},
		{"overlaps a live loan", "wrap a slice once", func() { write(data.Wrap(slice[:60])); write(data.Wrap(slice[40:])) }},
		{"before anything has written it", "Fill it", func() { r.triple(g, data.New[uint32](1), device) }},
		{"has no implementation", "cpu.Func", func() { runtime.Submit(g, codelet.New[fillArgs]("bare"), fillArgs{1, eight.Out()}) }},
		{"no device can run it", "Runtime.Devices", func() { runtime.Submit(g, r.fill, fillArgs{1, eight.Out()}, runtime.On("cuda63")) }},
		{"has no part from 4 to 9", "keep within 0 to 8", func() { write(eight.Part(data.Span{From: 4, To: 9})) }},
		{"has no tile [2]", "the grid is [2]", func() { write(eight.Tiles(4).At(2)) }},
		{"takes 9 elements, but it has 8", "make them agree", func() { write(data.New[uint32](8, data.Shape(3, 3))) }},
		{"too many elements to count", "make it smaller", func() { write(data.New[uint32](0, data.Shape(1<<32, 1<<32))) }},
		{"impossible length", "use 0 to 2305843009213693951", func() { write(data.New[uint32](math.MaxInt / 2)) }},
		{"impossible length", "use 0 to", func() { write(data.Temp[uint32](-1)) }},
		{"4611686018427387904 bytes", "smaller pieces", func() { write(data.Temp[uint32](1 << 60)) }},
		{"4611686018427387904 bytes", "smaller pieces", func() { // whose sum overflows
			huge := func() data.Scratch[uint32] { return data.NewScratch[uint32](1 << 60) }
			runtime.Submit(g, define(r.sources, "accumulate", func(scratchOnly) {}, overOne), scratchOnly{huge(), huge(), huge()}, on)
		}},
	} {
		c.misuse()
		failWith(t, g.Wait(), nil, c.cause, c.advice)
	}
	write(eight)
	succeed(t, g.Wait())
}

type scratchOnly struct{ A, B, C data.Scratch[uint32] }

func overOne(_ scratchOnly, l *codelet.Launch) { l.Range(1) }

func TestNoMethodOfAZeroValuePanics(t *testing.T) {
	// The values are of many types.
	for _, zero := range []any{
		new(runtime.Runtime), (*runtime.Runtime)(nil), new(runtime.Group), (*runtime.Group)(nil), new(runtime.TaskError), runtime.RunningTask{},
		new(cluster.Cluster), (*cluster.Cluster)(nil), new(cluster.RankError),
		data.Handle[int]{}, data.Grid[int]{}, data.In[int]{}, data.Reduce[int]{}, data.Scratch[int]{},
		new(codelet.Codelet[fillArgs]), (*codelet.Codelet[fillArgs])(nil), new(codelet.Launch), new(codelet.BuildError), new(codelet.StatusError),
		new(kernel.Maybe[int]), trace.Stats{},
		cuda.Func[fillArgs]{}, cuda.Kernel[fillArgs]{}, new(cuda.Program), (*cuda.Program)(nil),
		opencl.Func[fillArgs]{}, opencl.Kernel[fillArgs]{}, new(opencl.Program), (*opencl.Program)(nil),
		opencl.Format{},
	} {
		for method, call := range reflect.ValueOf(zero).Methods() {
			var args []reflect.Value
			for in := range call.Type().Ins() {
				args = append(args, reflect.Zero(in))
			}
			func() {
				defer func() {
					if value := recover(); value != nil {
						t.Errorf("%T.%s panics: %v", zero, method.Name, value)
					}
				}()
				if call.Type().IsVariadic() {
					call.CallSlice(args)
				} else {
					call.Call(args)
				}
			}()
		}
	}
}
