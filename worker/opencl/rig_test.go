package opencl

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
)

// rig is an open device and a stream. What it makes is released when the test ends.
type rig struct {
	*testing.T
	driver  testDriver
	device  device.Device
	context device.Context
	stream  device.Stream
}

func newRig(t *testing.T, driver testDriver, d device.Device) *rig {
	t.Helper()
	r := &rig{T: t, driver: driver, device: d}
	var err error
	r.context, err = d.Open()
	r.ok(err)
	t.Cleanup(r.context.Close)
	r.ok(r.context.Attach())
	t.Cleanup(r.context.Detach)
	r.stream = r.newStream()
	return r
}

// sub runs a subtest with a stream of its own.
func (r *rig) sub(name string, test func(*rig)) {
	r.Run(name, func(t *testing.T) {
		inner := *r
		inner.T = t
		inner.stream = inner.newStream()
		test(&inner)
	})
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func wantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			tb.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func (r *rig) newStream() device.Stream {
	r.Helper()
	s, err := r.context.NewStream()
	r.ok(err)
	r.Cleanup(s.Close)
	return s
}

func (r *rig) alloc(bytes int) device.Mem {
	r.Helper()
	mem, err := r.context.Alloc(bytes)
	r.ok(err)
	r.Cleanup(func() { r.context.Free(mem) })
	return mem
}

func (r *rig) staging(bytes int) []byte {
	r.Helper()
	memory, free, err := r.context.AllocStaging(bytes)
	r.ok(err)
	r.Cleanup(free)
	return memory
}

func (r *rig) tryBuild(text string) (device.Program, error) {
	r.Helper()
	src, err := (&Program{Source: text}).read()
	r.ok(err)
	built, err := r.context.Build(src)
	if err == nil {
		r.Cleanup(built.Close)
	}
	return built, err
}

func (r *rig) build(text string) device.Program {
	r.Helper()
	built, err := r.tryBuild(text)
	r.ok(err)
	return built
}

func (r *rig) kernel(p device.Program, name string) device.Kernel {
	r.Helper()
	k, err := p.Kernel(name)
	r.ok(err)
	return k
}

func (r *rig) record(s device.Stream) device.Event {
	r.Helper()
	e, err := s.Record()
	r.ok(err)
	return e
}

func (r *rig) finish(s device.Stream) {
	r.Helper()
	e := r.record(s)
	defer e.Release()
	r.ok(e.Wait())
}

// upload returns a new buffer that holds values.
func (r *rig) upload(values ...int32) device.Mem {
	r.Helper()
	mem, staged := r.alloc(4*len(values)), r.staging(4*len(values))
	_, err := binary.Encode(staged, binary.NativeEndian, values)
	r.ok(err)
	r.ok(r.stream.Upload(mem, 0, staged))
	r.finish(r.stream)
	return mem
}

// want checks the start of a buffer, after the stream's commands so far.
func (r *rig) want(mem device.Mem, want ...int32) {
	r.Helper()
	got, staged := make([]int32, len(want)), r.staging(4*len(want))
	r.ok(r.stream.Download(staged, mem, 0))
	r.finish(r.stream)
	_, err := binary.Decode(staged, binary.NativeEndian, got)
	r.ok(err)
	if !slices.Equal(got, want) {
		r.Errorf("the buffer holds %v, want %v", got, want)
	}
}

func value[T any](v T) device.Arg {
	bytes, err := binary.Append(nil, binary.NativeEndian, v)
	if err != nil {
		panic(err)
	}
	return device.Arg{Value: bytes}
}

func buffer(mem device.Mem) device.Arg { return device.Arg{Mem: mem} }

func over(items int, args ...device.Arg) *device.Launch {
	return &device.Launch{Dims: 1, Range: [3]int{items, 1, 1}, Args: args}
}

// kernels is one source for most tests, which PoCL then compiles once in a run.
const kernels = `
__kernel void add(__global int *x, int n) { x[get_global_id(0)] += n; }

// churn takes long, and then adds one.
__kernel void churn(volatile __global int *x, int rounds) {
	for (int i = 0; i < rounds; i++) x[1] = i;
	x[1] = 0;
	x[0] += 1;
}

__kernel void twice(__global int *x) { x[get_global_id(0)] *= 2; }

__kernel void divide(__global int *x, int by) { x[0] /= by; x[1] = 7; }

__kernel void is_null(__global int *out, __global const int *p) { out[0] = p == 0; }

__kernel void stray(__global int *x, long far) { x[far] = 1; }

void describe(__global int *out) {
	if (get_global_id(0) + get_global_id(1) + get_global_id(2) > 0) return;
	out[0] = get_work_dim();
	for (int i = 0; i < 3; i++) {
		out[1 + i] = get_global_size(i);
		out[4 + i] = get_local_size(i);
	}
}

__kernel void any_group(__global int *out) { describe(out); }

__kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed_group(__global int *out) { describe(out); }
`

// rounds keeps churn busy for some milliseconds.
func (r *rig) rounds() device.Arg {
	return value(map[string]int32{pocl.platform: 20_000_000, oclgrind.platform: 2_000, nvidia.platform: 2_000_000}[r.driver.platform])
}

func refused(err error) bool {
	_, is := errors.AsType[*codelet.BuildError](err)
	return is
}
