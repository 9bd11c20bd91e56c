package conformance

import (
	"cmp"
	"context"
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

func TestSpans(t *testing.T) {
	onePoCL.run(t, func(t *testing.T, r rig) {
		for _, detailed := range []bool{false, true} {
			ended := tracetest.NewSpanRecorder()
			provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(ended))
			rt := r.restart(t, runtime.Config{Telemetry: runtime.Telemetry{Tracers: provider, TaskSpans: detailed}}).rt
			ctx, caller := provider.Tracer("test").Start(t.Context(), "caller")
			var inTask oteltrace.SpanContext
			name := map[bool]string{true: "request"}[detailed]
			g, x := rt.Group(ctx, runtime.Name(name)), data.Temp[uint32](64)
			runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, runtime.On("opencl"))
			runtime.Submit(g, codelet.New("look", cpu.Func(func(ctx context.Context, _ breakArgs) error {
				inTask = oteltrace.SpanContextFromContext(ctx)
				return errBroken
			})), breakArgs{x.InOut()})
			runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, runtime.On("opencl"))
			failWith(t, g.Wait(), errBroken)

			spans := map[string]sdktrace.ReadOnlySpan{}
			for _, span := range ended.Ended() {
				spans[span.Name()] = span
			}
			group := spans[cmp.Or(name, "starling.group")]
			if !group.Parent().Equal(caller.SpanContext()) || group.Status().Code != codes.Error {
				t.Errorf("the group's span is %+v", group)
			}
			if !detailed {
				same(t, "one span, which the task has", []bool{len(spans) == 1, inTask.Equal(group.SpanContext())}, []bool{true, true})
				continue
			}
			order := []sdktrace.ReadOnlySpan{spans["starling.build"], spans["fill"], spans["starling.transfer"], spans["look"]}
			for i, span := range order {
				if !span.Parent().Equal(group.SpanContext()) || i > 0 && span.StartTime().Before(order[i-1].EndTime()) || span.EndTime().After(group.EndTime()) {
					t.Errorf("%s is out of place: %+v", span.Name(), span)
				}
			}
			for name, device := range map[string]string{"fill": "opencl0", "look": "cpu", "update": ""} {
				if got := spans[name].Attributes(); !slices.Contains(got, attribute.String("starling.device", device)) {
					t.Errorf("%s has %v, want the device %q", name, got, device)
				}
			}
			look := spans["look"]
			same(t, "the task's own span, its link and its error", []bool{
				inTask.Equal(look.SpanContext()), look.Links()[0].SpanContext.Equal(spans["fill"].SpanContext()),
				strings.Contains(look.Status().Description, "broken"),
			}, []bool{true, true, true})
		}
	})
}

// collected returns each metric's total and its number of series.
func collected(t *testing.T, reader *sdkmetric.ManualReader) (totals map[string]int64, series map[string]int) {
	var all metricdata.ResourceMetrics
	succeed(t, reader.Collect(t.Context(), &all))
	totals, series = map[string]int64{}, map[string]int{}
	for _, m := range all.ScopeMetrics[0].Metrics {
		switch points := m.Data.(type) {
		case metricdata.Sum[int64]:
			for _, point := range points.DataPoints {
				totals[m.Name] += point.Value
				series[m.Name]++
			}
		case metricdata.Histogram[float64]:
			for _, point := range points.DataPoints {
				totals[m.Name] += int64(point.Count)
				series[m.Name]++
			}
		}
	}
	return totals, series
}

func TestMetrics(t *testing.T) {
	onePoCL.run(t, func(t *testing.T, r rig) {
		reader := sdkmetric.NewManualReader()
		rt := r.restart(t, runtime.Config{Telemetry: runtime.Telemetry{Meters: sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))}}).rt
		succeed(t, rt.Prepare(t.Context(), r.update))
		g, x := rt.Group(t.Context()), data.Clone(make([]uint32, 64))
		runtime.Submit(g, r.update, updateArgs{1, x.In(), x.InOut()}, runtime.On("opencl"))
		runtime.Submit(g, breaker, breakArgs{data.CloneValue[uint32](0).InOut()})
		for i := range 300 {
			runtime.Submit(g, codelet.New(fmt.Sprint("made ", i), hosted(func(struct{}) {})), struct{}{})
		}
		failWith(t, g.Wait(), errBroken)
		held := make(chan struct{})
		runtime.Submit(g, codelet.New("held", hosted(func(struct{}) { <-held })), struct{}{})
		totals, series := collected(t, reader)
		close(held)
		for name, want := range map[string]int64{
			"tasks": 302, "task.duration": 302, "task.failures": 1, "queue.depth": 1, "transfer.bytes": 256, "device.memory": 256, "cache.hits": 1,
		} {
			if got := totals["starling."+name]; got != want || series["starling."+name] > 102 {
				t.Errorf("%s is %d in %d series, want %d", name, got, series["starling."+name], want)
			}
		}
		succeed(t, g.Wait())
		runtime.Free(g, x)
	})
}

func TestProfilesCanBeSplitByCodelet(t *testing.T) {
	g := start(t, runtime.Config{Telemetry: runtime.Telemetry{ProfileLabels: true}}).Group(t.Context())
	var during, after strings.Builder
	runtime.Submit(g, codelet.New("labelled", cpu.Func(func(context.Context, struct{}) error {
		return pprof.Lookup("goroutine").WriteTo(&during, 1)
	})), struct{}{})
	succeed(t, g.Wait())
	succeed(t, pprof.Lookup("goroutine").WriteTo(&after, 1))
	const label = `"codelet":"labelled"`
	same(t, "the label during and after", []bool{strings.Contains(during.String(), label), strings.Contains(after.String(), label)}, []bool{true, false})
}
