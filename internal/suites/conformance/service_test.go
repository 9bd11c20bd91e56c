package conformance

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type itemArgs struct {
	Matrix data.In[uint32]
	Nest   func(context.Context) error
}

var item = codelet.New("item", cpu.Func(func(ctx context.Context, a itemArgs) error { return a.Nest(ctx) }))

// readOnFake has a nested group read some data on the device, and uploads nothing else.
func readOnFake(r rig, h data.Handle[uint32]) func(context.Context) error {
	return func(ctx context.Context) error {
		g := r.rt.Group(ctx)
		runtime.Submit(g, r.combine, combineArgs{h.In(), h.In(), data.Temp[uint32](h.Len()).Out()}, onFake)
		return g.Wait()
	}
}

func TestNestedGroupsUploadAMatrixOnce(t *testing.T) {
	matrix, other := counting(1, 2048), data.Clone([]uint32{0})
	for name, handles := range map[string]func() (argument, read data.Handle[uint32]){
		"a lent argument":   func() (_, _ data.Handle[uint32]) { h := data.Wrap(matrix); return h, h },
		"an owned argument": func() (_, _ data.Handle[uint32]) { h := data.Clone(matrix); return h, h },
		"part of one": func() (_, _ data.Handle[uint32]) {
			h := data.Wrap(slices.Repeat(matrix, 2))
			return h, h.Blocks(2).At(1)
		},
		"resident data": func() (_, _ data.Handle[uint32]) { return other, data.Clone(matrix) },
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := fakeRig(t, nil, roomy)
			g := r.rt.Group(t.Context())
			argument, read := handles()
			for range 200 {
				runtime.Submit(g, item, itemArgs{argument.In(), readOnFake(r, read)})
			}
			succeed(t, g.Wait())
			if links := r.rt.Stats().Links; len(links) != 1 || links[0].Bytes != 4*2048 {
				t.Errorf("the copies are %+v", links)
			}
		})
	}
}

// The enclosing task is all that keeps a later writer from the data that is being uploaded.
func TestACancelledNestedGroupWaitsForItsCopyOfSharedData(t *testing.T) {
	upload := newStall(fakedevice.Upload)
	r, _ := fakeRig(t, upload.before, roomy)
	g, matrix := r.rt.Group(t.Context()), data.Clone(make([]uint32, 1<<20))
	upload.arm()
	cancelled := make(chan struct{})
	outer := runtime.Submit(g, item, itemArgs{matrix.In(), func(ctx context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		go func() {
			<-upload.reached
			cancel()
			close(cancelled)
		}()
		failWith(t, readOnFake(r, matrix)(ctx), context.Canceled)
		select {
		case <-upload.released:
		default:
			t.Error("Wait returned during the upload")
		}
		return nil
	}})
	<-cancelled
	other := r.rt.Group(t.Context())
	for range 100 { // which gives a wrong Wait the time to return
		runtime.Fill(other, data.Temp[uint32](1), 0)
		succeed(t, other.Wait())
	}
	upload.release()
	<-outer.Done()
	succeed(t, g.Wait())
}

func TestRepeatedUploadsAreLoggedWithTheCure(t *testing.T) {
	var logged strings.Builder
	r, _ := fakeRig(t, nil, roomy)
	r = r.restart(t, runtime.Config{Telemetry: runtime.Telemetry{Logger: slog.New(slog.NewTextHandler(&logged, nil))}})
	slice := counting(1, 2048)
	for i := range uint32(20) {
		fill(i, slice)
		succeed(t, readOnFake(r, data.Wrap(slice))(t.Context()))
	}
	same(t, "the warnings about a buffer that is refilled", r.rt.Stats().Warnings, nil)
	for range 20 {
		succeed(t, readOnFake(r, data.Wrap(slice, data.Name("index")))(t.Context()))
	}
	for _, text := range []string{r.rt.Stats().String(), logged.String()} {
		if strings.Count(text, "data.Clone") != 1 || !strings.Contains(text, "index") {
			t.Errorf("the warning is not there once:\n%s", text)
		}
	}
}

// A device starts no collection that would scan several times the bytes that it could free, and other
// tests leave enough on the heap for that. So this one runs in a process of its own.
func TestAStreamsDroppedTemporariesLeaveTheDevice(t *testing.T) {
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	r, _ := fakeRig(t, nil, roomy)
	config := limited(10 << 20)
	config.MemoryLimits["cpu"] = 8 << 20
	r = r.restart(t, config)
	g := r.rt.Group(t.Context(), runtime.Window(2))
	for range 50 {
		runtime.Submit(g, r.fill, fillArgs{1, data.Temp[uint32](1 << 20).Out()}, onFake)
	}
	succeed(t, g.Wait())
	if links := r.rt.Stats().Links; len(links) > 0 && links[0].Copies > 5 {
		t.Errorf("of 50 temporaries, %d were written back", links[0].Copies)
	}
}

func TestRuntimesOnOneProviderShareNoSeries(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	config := runtime.Config{Telemetry: runtime.Telemetry{Meters: sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))}}
	for range 2 {
		g := start(t, config).Group(t.Context())
		runtime.Submit(g, codelet.New("same", hosted(func(struct{}) {})), struct{}{})
		succeed(t, g.Wait())
	}
	totals, series := collected(t, reader)
	for _, name := range []string{"starling.tasks", "starling.task.duration", "starling.task.queue_time"} {
		same(t, name+" and its series", []int64{totals[name], int64(series[name])}, []int64{2, 2})
	}
	same(t, "the series of the queue's depth", []int{series["starling.queue.depth"]}, []int{2})
}

func TestAGroupOfAnotherRuntimeReadsItsTasksInput(t *testing.T) {
	outer, _ := fakeRig(t, nil, roomy)
	inner, _ := fakeRig(t, nil, roomy)
	g, matrix := outer.rt.Group(t.Context()), data.Clone(counting(1, 64))
	runtime.Submit(g, outer.update, updateArgs{1, matrix.In(), matrix.InOut()}, onFake)
	runtime.Submit(g, item, itemArgs{matrix.In(), readOnFake(inner, matrix)})
	succeed(t, g.Wait())
	if links := inner.rt.Stats().Links; len(links) != 1 || links[0].Bytes != 4*64 {
		t.Errorf("the copies to its own device are %+v", links)
	}
}
