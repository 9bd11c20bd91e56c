package conformance

import (
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

var roomy = fakedevice.WithMemory(1 << 30)

// words reads a fake kernel's argument as a device would.
func words(arg []byte, n int) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(arg))), n)
}

func fakeFill(d *fakedevice.Driver) codelet.Impl[fillArgs] {
	return fakedevice.Kernel[fillArgs](d, "fill", func(n int, a [][]byte) { fill(words(a[0], 1)[0], words(a[1], n)) })
}

// fakeRig starts a runtime whose CUDA devices call before ahead of each step.
// When the test ends, they must have been given back all their resources.
func fakeRig(t *testing.T, before func(op fakedevice.Op, device int) error, infos ...device.Info) (rig, *fakedevice.Driver) {
	t.Helper()
	d := fakedevice.New("cuda", infos...)
	d.Before = before
	t.Cleanup(func() {
		if d.Live() != 0 {
			t.Errorf("Close left %d of the driver's resources", d.Live())
		}
	})
	r := rig{machine: machine{backends: onlyCUDA}, devices: []string{"cuda0", "cuda1"}[:len(infos)]}
	r.fill = codelet.New("fill", hosted(fillArgs.run), fakeFill(d))
	r.update = codelet.New("update", hosted(updateArgs.run), fakedevice.Kernel[updateArgs](d, "update",
		func(n int, a [][]byte) { update(words(a[0], 1)[0], words(a[1], n), words(a[2], n)) }))
	r.combine = codelet.New("combine", hosted(combineArgs.run), fakedevice.Kernel[combineArgs](d, "combine",
		func(n int, a [][]byte) { combine(words(a[0], n), words(a[1], n), words(a[2], n)) }))
	accumulate := func(n int, a [][]byte) { add(words(a[0], n), words(a[1], n), words(a[2], n)) }
	r.add = codelet.New("add", hosted(addArgs.run), fakedevice.Kernel[addArgs](d, "add", accumulate))
	r.reduce = codelet.New("reduce", hosted(reduceArgs.run), fakedevice.Kernel[reduceArgs](d, "reduce", accumulate))
	r.fail = codelet.New("fail", cpu.Func(failOnCPU), fakedevice.HookedKernel(d, "fail", nil, failInHook))
	r.peek = fakePeek(d)
	r.strided = fakeStrided(d)
	r.translated = fakeTranslated(d)
	return r.restart(t, runtime.Config{Workers: 2}), d
}

// stall holds every step of one kind, from arm until release, and counts all steps.
type stall struct {
	op                fakedevice.Op
	armed             atomic.Bool
	reached, released chan struct{}
	once              sync.Once

	mu      sync.Mutex
	stepped sync.Cond
	counts  map[fakedevice.Op]int
}

func newStall(op fakedevice.Op) *stall {
	s := &stall{op: op, reached: make(chan struct{}), released: make(chan struct{}), counts: map[fakedevice.Op]int{}}
	s.stepped.L = &s.mu
	return s
}

func (s *stall) arm() { s.armed.Store(true) }

func (s *stall) release() { close(s.released) }

func (s *stall) before(op fakedevice.Op, _ int) error {
	s.mu.Lock()
	s.counts[op]++
	s.stepped.Broadcast()
	s.mu.Unlock()
	if op == s.op && s.armed.Load() {
		s.once.Do(func() { close(s.reached) })
		<-s.released
	}
	return nil
}

// await returns the number of steps of a kind, once that is at least n.
func (s *stall) await(op fakedevice.Op, n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.counts[op] < n {
		s.stepped.Wait()
	}
	return s.counts[op]
}
