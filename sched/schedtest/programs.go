package schedtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// mixArgs is an update whose result shows any change of order.
type mixArgs struct {
	From data.In[uint32]
	To   data.InOut[uint32]
}

func mixSlices(from, to []uint32) {
	for i := range to {
		to[i] = to[i]*3 + from[i] + 1
	}
}

var mix = codelet.New("schedtest.mix",
	cpu.Func(func(_ context.Context, a mixArgs) error { mixSlices(a.From.Slice(), a.To.Slice()); return nil }),
	opencl.Kernel[mixArgs]{Name: "mix_in", Source: `kernel void mix_in(global const uint *from, global uint *to) {
		size_t i = get_global_id(0);
		to[i] = to[i] * 3 + from[i] + 1;
	}`},
	cuda.Kernel[mixArgs]{Name: "mix_in", Source: `__global__ void mix_in(const unsigned *from, unsigned *to) {
		size_t i = blockIdx.x * blockDim.x + threadIdx.x;
		to[i] = to[i] * 3 + from[i] + 1;
	}`},
)

func checkResults(ctx context.Context, policy sched.Policy) error {
	rt, err := runtime.New(runtime.Config{Policy: policy, Devices: []string{"cpu", "opencl", "cuda"}, CacheDir: runtime.NoCache})
	if err != nil {
		return err
	}
	defer rt.Close()
	random, g := rand.New(rand.NewPCG(1, 0)), rt.Group(ctx)
	// The first round begins while the kernels build.
	for _, length := range []int{64, 1 << 14} {
		var got, want [12][]uint32
		var handles [len(got)]data.Handle[uint32]
		for i := range got {
			got[i], want[i] = make([]uint32, length), make([]uint32, length)
			handles[i] = data.Wrap(got[i])
		}
		for range 400 {
			from, to := random.IntN(len(got)), random.IntN(len(got))
			runtime.Submit(g, mix, mixArgs{handles[from].In(), handles[to].InOut()}, runtime.Priority(random.IntN(3)-1))
			mixSlices(want[from], want[to])
		}
		if err := g.Wait(); err != nil {
			return err
		}
		if !slices.EqualFunc(got[:], want[:], slices.Equal) {
			return fmt.Errorf("tasks on %d elements did not give the serial result", length)
		}
		_ = rt.Prepare(ctx, mix) // a device that fails is left out
	}
	return nil
}

var invoke = codelet.New("schedtest.invoke", cpu.Func(func(_ context.Context, a invokeArgs) error { a.Do(); return nil }))

type invokeArgs struct{ Do func() }

// checkFairness holds the only worker until a large group of urgent tasks and then a small one are queued.
func checkFairness(ctx context.Context, policy sched.Policy) error {
	const many = 2000
	rt, err := runtime.New(runtime.Config{Policy: policy, Workers: 1})
	if err != nil {
		return err
	}
	defer rt.Close()
	var (
		ran, ahead     atomic.Int32
		holding, letGo = make(chan struct{}), make(chan struct{})
		large, small   = rt.Group(ctx), rt.Group(ctx)
	)
	defer large.Close()
	runtime.Submit(large, invoke, invokeArgs{func() { close(holding); <-letGo }})
	select {
	case <-holding:
	case <-ctx.Done():
	}
	for range many {
		runtime.Submit(large, invoke, invokeArgs{func() { ran.Add(1); time.Sleep(200 * time.Microsecond) }}, runtime.Priority(1))
	}
	runtime.Submit(small, invoke, invokeArgs{func() { ahead.Store(ran.Load()) }})
	close(letGo)
	if err := small.Wait(); err != nil {
		return err
	}
	if ahead.Load() > many/4 {
		return fmt.Errorf("a group's only task waited for %d of another's %d", ahead.Load(), many)
	}
	return nil
}
