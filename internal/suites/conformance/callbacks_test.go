package conformance

import (
	"context"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/worker/cpu"
)

// eachAbort runs a test with each way for a function not to return, and with what an error says of it.
func eachAbort(t *testing.T, test func(t *testing.T, abort func(), says string)) {
	t.Run("panic", func(t *testing.T) { test(t, func() { panic(errBroken) }, "panicked: "+errBroken.Error()) })
	t.Run("Goexit", func(t *testing.T) { test(t, goruntime.Goexit, "called runtime.Goexit") })
}

func warned(t *testing.T, rt *runtime.Runtime, phrase string) {
	t.Helper()
	if warnings := rt.Stats().Warnings; !slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, phrase) }) {
		t.Errorf("%q is not in the warnings %q", phrase, warnings)
	}
}

// A task is placed by whoever makes it ready: its submitter, a worker, or a device's locked thread.
func TestAPolicyThatAbortsFailsOnlyItsTask(t *testing.T) {
	eachAbort(t, func(t *testing.T, abort func(), says string) {
		r, _ := fakeRig(t, nil, roomy)
		r = r.restart(t, runtime.Config{Workers: 1, Policy: sched.Func(func(t *sched.Task) sched.Decision {
			if t.Label == "bad" {
				abort()
			}
			return sched.Decision{}
		})})
		g, one := r.rt.Group(t.Context()), data.Clone([]uint32{1})
		runtime.Submit(g, r.fill, fillArgs{1, data.New[uint32](1).Out()}, runtime.Label("bad"))
		failWith(t, g.Wait(), nil, "the scheduling policy "+says, "callbacks_test.go")

		for _, device := range []string{"cpu", "cuda0"} {
			on, got, submitted := runtime.On(device), []uint32{0}, make(chan struct{})
			x := data.Temp[uint32](1)
			held := runtime.Submit(g, caller, callArgs{Do: func() error { <-submitted; return nil }})
			runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, on, runtime.After(held))
			runtime.Submit(g, r.combine, combineArgs{x.In(), one.In(), data.Temp[uint32](1).Out()}, on, runtime.Label("bad"))
			runtime.Submit(g, r.update, updateArgs{4, x.In(), data.Wrap(got).InOut()}, on)
			close(submitted)
			failWith(t, g.Wait(), nil, "the scheduling policy "+says)
			same(t, "what was released with it on "+device, got, []uint32{5})
		}
	})
}

type callArgs struct {
	Writes []data.Out[uint32]
	Do     func() error
}

var caller = codelet.New("call", cpu.Func(func(_ context.Context, a callArgs) error { return a.Do() }))

func TestAHookThatAbortsFailsOnlyItsTask(t *testing.T) {
	eachAbort(t, func(t *testing.T, abort func(), says string) {
		r, driver := fakeRig(t, nil, roomy)
		bad := codelet.New("bad", fakedevice.HookedKernel(driver, "bad", nil, func(fillArgs, *codelet.Launch) { abort() }))
		g, got := r.rt.Group(t.Context()), []uint32{0}
		runtime.Submit(g, bad, fillArgs{1, data.Temp[uint32](1).Out()})
		failWith(t, g.Wait(), nil, "the launch hook "+says)
		runtime.Submit(g, r.fill, fillArgs{8, data.Wrap(got).Out()}, onFake)
		succeed(t, g.Wait())
		same(t, "a later task's result", got, []uint32{8})
	})
}

func TestAReducerThatAbortsSpoilsItsResult(t *testing.T) {
	eachAbort(t, func(t *testing.T, abort func(), says string) {
		r, _ := fakeRig(t, nil, roomy)
		bad := codelet.NewReducer(0, codelet.New("fold", cpu.Func(func(context.Context, data.Fold[uint32]) error { abort(); return nil })))
		type args struct{ Total data.Reduce[uint32] }
		g, total := r.rt.Group(t.Context()), data.Clone([]uint32{0})
		runtime.Submit(g, codelet.New("member", cpu.Func(func(context.Context, args) error { return nil })), args{total.Reduce(bad)})
		failWith(t, g.Wait(), nil, `"fold"`, says)
		failWith(t, runtime.Read(g, total, []uint32{0}), runtime.ErrSpoiled, says)
	})
}

func TestAnOverdueThatAbortsCutsNoWaitShort(t *testing.T) {
	eachAbort(t, func(t *testing.T, abort func(), says string) {
		var (
			calls atomic.Int32
			once  sync.Once
		)
		started, released := make(chan struct{}), make(chan struct{})
		rt := start(t, runtime.Config{Overdue: func(runtime.RunningTask) {
			if calls.Add(1) > 1 {
				once.Do(func() { close(released) })
			}
			abort()
		}})
		g := rt.Group(t.Context())
		runtime.Submit(g, caller, callArgs{Do: func() error { close(started); <-released; return nil }})
		<-started
		succeed(t, rt.Close())
		failWith(t, g.Wait(), runtime.ErrClosed, "still running")
		warned(t, rt, "Config.Overdue "+says)
	})
}

// brokenProcessor calls a function as each span starts, and another as it ends.
type brokenProcessor struct {
	*tracetest.SpanRecorder
	start, end func()
}

func (p brokenProcessor) OnStart(context.Context, sdktrace.ReadWriteSpan) { p.start() }

func (p brokenProcessor) OnEnd(sdktrace.ReadOnlySpan) { p.end() }

func TestTelemetryThatPanicsFailsNoTask(t *testing.T) {
	abort := func() { panic(errBroken) }
	spans := func(start, end func()) runtime.Telemetry {
		processor := brokenProcessor{tracetest.NewSpanRecorder(), start, end}
		return runtime.Telemetry{Tracers: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(processor)), TaskSpans: true}
	}
	filter := sdkmetric.NewView(sdkmetric.Instrument{Name: "*"}, sdkmetric.Stream{AttributeFilter: func(attribute.KeyValue) bool { abort(); return true }})
	for name, telemetry := range map[string]runtime.Telemetry{
		"start":   spans(abort, func() {}),
		"end":     spans(func() {}, abort),
		"measure": {Meters: sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()), sdkmetric.WithView(filter))},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := fakeRig(t, nil, roomy)
			r = r.restart(t, runtime.Config{Workers: 1, Telemetry: telemetry})
			g, x, got := r.rt.Group(t.Context()), data.Temp[uint32](1), []uint32{0}
			runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, onFake)
			runtime.Submit(g, r.update, updateArgs{4, x.In(), data.Wrap(got).InOut()}, runtime.On("cpu"))
			succeed(t, g.Wait())
			same(t, "the result", got, []uint32{5})
			runtime.Submit(g, r.fill, fillArgs{})
			failWith(t, g.Wait(), nil, "names no data")
			warned(t, r.rt, "an OpenTelemetry provider panicked")
		})
	}
}

// brokenError is like a nil *fs.PathError, whose Unwrap panics.
type brokenError struct{ abort func() }

func (brokenError) Error() string { return "it cannot be unwrapped" }

func (e brokenError) Unwrap() error { e.abort(); return nil }

func TestAnErrorThatAbortsIsStillReported(t *testing.T) {
	eachAbort(t, func(t *testing.T, abort func(), says string) {
		r, driver := fakeRig(t, nil, roomy)
		bad := brokenError{abort}
		hooked := codelet.New("hooked", fakedevice.HookedKernel(driver, "hooked", nil, func(fillArgs, *codelet.Launch) { panic(bad) }))
		g, x := r.rt.Group(t.Context()), data.New[uint32](1)
		for _, fail := range []func(){
			func() { runtime.Submit(g, caller, callArgs{[]data.Out[uint32]{x.Out()}, func() error { return bad }}) },
			func() { runtime.Submit(g, hooked, fillArgs{1, x.Out()}) },
		} {
			fail()
			failWith(t, g.Wait(), nil, fmt.Sprintf("%T", bad), says)
			runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()})
			failWith(t, g.Wait(), runtime.ErrSpoiled, says)
		}
	})
}
