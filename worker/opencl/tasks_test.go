package opencl

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/runtime"
)

func (r *rig) is(d testDriver) bool { return r.abilities().Platform == d.platform }

func (r *rig) abilities() *driver.Device { return r.device.(physicalDevice).Device }

// deviceName is what the public API calls the rig's device.
func (r *rig) deviceName() string {
	r.Helper()
	all, err := devices()
	r.ok(err)
	return "opencl" + strconv.Itoa(slices.Index(all, r.device))
}

func (r *rig) newRuntime(config runtime.Config) *runtime.Runtime {
	r.Helper()
	config.Devices = []string{r.deviceName()}
	rt, err := runtime.New(config)
	r.ok(err)
	r.Cleanup(func() { rt.Close() })
	return rt
}

// output runs one of a Program's methods.
func (r *rig) output(method func(device string) (*Output, error)) *Output {
	r.Helper()
	out, err := method(r.deviceName())
	r.ok(err)
	return out
}

// submit runs one task to its end.
func submit[A any](r *rig, rt *runtime.Runtime, k Kernel[A], args A) error {
	g := rt.Group(r.Context())
	runtime.Submit(g, codelet.New("test", k), args)
	return g.Wait()
}

type intsArgs struct{ X data.InOut[int32] }

// wantInts checks what a program's kernel k leaves in a buffer of zeros, with a work-item for each.
func (r *rig) wantInts(p *Program, want ...int32) {
	r.Helper()
	got := make([]int32, len(want))
	r.ok(submit(r, r.newRuntime(runtime.Config{}), Kernel[intsArgs]{Name: "k", Program: p}, intsArgs{data.Wrap(got).InOut()}))
	wantSlice(r, got, want)
}

func wantSlice[T comparable](r *rig, got, want []T) {
	r.Helper()
	if !slices.Equal(got, want) {
		r.Errorf("got %v, want %v", got, want)
	}
}

func (r *rig) wantRefusal(err error, parts ...string) {
	r.Helper()
	build, is := errors.AsType[*codelet.BuildError](err)
	if !is {
		r.Fatalf("got %v, want a BuildError with %q", err, parts)
	}
	r.wantLog(build.Log, parts...)
}

// wantLog also checks that a log has nothing of Starling's or the driver's making.
func (r *rig) wantLog(log string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(log, part) {
			r.Errorf("the log lacks %q:\n%s", part, log)
		}
	}
	for _, stray := range []string{"starling_", "starling-", "<kernel>", "input.cl", "tempfile", "noinline"} {
		if strings.Contains(log, stray) {
			r.Errorf("the log has %q:\n%s", stray, log)
		}
	}
}

// once is a hook for a single work-item.
func once[A any](_ A, l *codelet.Launch) { l.Range(1) }
