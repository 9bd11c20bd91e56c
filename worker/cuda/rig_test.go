package cuda

import (
	"encoding/binary"
	goruntime "runtime"
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/testenv"
)

const wordSize = 4

// rig is the first GPU, open and attached to one test's goroutine, which alone may use its methods.
type rig struct {
	t       *testing.T
	info    device.Info
	context device.Context
	stream  device.Stream
}

func firstGPU(t *testing.T) device.Device {
	t.Helper()
	found, err := devices()
	if err != nil {
		testenv.CUDA.Missing(t, err)
	}
	return found[0]
}

func newRig(t *testing.T) *rig {
	t.Helper()
	gpu := firstGPU(t)
	context, err := gpu.Open()
	must(t, err)
	t.Cleanup(context.Close)
	goruntime.LockOSThread()
	t.Cleanup(goruntime.UnlockOSThread)
	must(t, context.Attach())
	t.Cleanup(context.Detach)
	r := &rig{t: t, info: gpu.Info(), context: context}
	r.stream = r.newStream()
	return r
}

func (r *rig) newStream() device.Stream {
	r.t.Helper()
	stream, err := r.context.NewStream()
	must(r.t, err)
	r.t.Cleanup(stream.Close)
	return stream
}

func (r *rig) staging(bytes int) []byte {
	r.t.Helper()
	memory, free, err := r.context.AllocStaging(bytes)
	must(r.t, err)
	r.t.Cleanup(free)
	return memory
}

func (r *rig) build(p Program) device.Program {
	r.t.Helper()
	program, err := r.context.Build(newSource(r.t, p))
	must(r.t, err)
	r.t.Cleanup(program.Close)
	return program
}

func (r *rig) kernel(program device.Program, name string) device.Kernel {
	r.t.Helper()
	k, err := program.Kernel(name)
	must(r.t, err)
	return k
}

// finish waits for all that is on the rig's stream.
func (r *rig) finish() {
	r.t.Helper()
	event, err := r.stream.Record()
	must(r.t, err)
	defer event.Release()
	must(r.t, event.Wait())
}

// counting returns device memory that holds the words 0, 1, 2 and so on.
func (r *rig) counting(words int) device.Mem {
	r.t.Helper()
	mem, err := r.context.Alloc(words * wordSize)
	must(r.t, err)
	r.t.Cleanup(func() { r.context.Free(mem) })
	staged := r.staging(words * wordSize)
	for i := range words {
		binary.LittleEndian.PutUint32(staged[i*wordSize:], uint32(i))
	}
	must(r.t, r.stream.Upload(mem, 0, staged))
	r.finish()
	return mem
}

// expect checks each word of mem, after all that is on the rig's stream.
func (r *rig) expect(mem device.Mem, words int, want func(i int) int) {
	r.t.Helper()
	staged := r.staging(words * wordSize)
	must(r.t, r.stream.Download(staged, mem, 0))
	r.finish()
	for i := range words {
		if got := binary.LittleEndian.Uint32(staged[i*wordSize:]); int(got) != want(i) {
			r.t.Fatalf("word %d of %d is %d, want %d", i, words, got, want(i))
		}
	}
}

// over returns a launch of a kernel that takes a number and a buffer.
func over(items int, n uint32, x device.Mem) *device.Launch {
	return &device.Launch{Dims: 1, Range: [3]int{items, 1, 1}, Args: []device.Arg{
		{Value: binary.LittleEndian.AppendUint32(nil, n)}, {Mem: x},
	}}
}

func plus(n int) func(int) int { return func(i int) int { return i + n } }
