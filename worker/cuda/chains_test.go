package cuda

import (
	"math/rand/v2"
	"testing"

	"github.com/starling-go/starling/internal/device"
)

// These differ in all that a node of a graph may have to make room for.
const (
	lightKernels = `
extern "C" __global__ void times(unsigned n, unsigned *x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= n | 1; }
extern "C" __global__ void plus(unsigned n, unsigned *x) {
	extern __shared__ unsigned staged[];
	staged[20000 + threadIdx.x] = n;
	__syncthreads();
	x[blockIdx.x * blockDim.x + threadIdx.x] += staged[20000 + blockDim.x - 1 - threadIdx.x];
}`
	deepKernel = `
extern "C" __global__ void flip(unsigned n, unsigned *x) {
	volatile unsigned own[2000];
	for (unsigned i = 0; i < 2000; i++) own[i] = n + i;
	x[blockIdx.x * blockDim.x + threadIdx.x] ^= own[n % 2000];
}`
)

func TestGPUChainsTakeAnyKernelsInAnyOrder(t *testing.T) {
	const words = 512
	r := newRig(t)
	light := r.build(Program{Source: lightKernels})
	steps := []struct {
		kernel        device.Kernel
		group, shared int
		onHost        func(n, x uint32) uint32
	}{
		{r.kernel(light, "times"), 512, 0, func(n, x uint32) uint32 { return x * (n | 1) }},
		{r.kernel(light, "plus"), 64, 90_000, func(n, x uint32) uint32 { return x + n }},
		{r.kernel(r.build(Program{Source: deepKernel}), "flip"), 128, 0, func(n, x uint32) uint32 { return x ^ (n + n%2000) }},
	}
	x, want := r.counting(words), make([]uint32, words)
	for i := range want {
		want[i] = uint32(i)
	}
	s, random := r.stream.(*stream), rand.New(rand.NewPCG(1, 2))
	var failed error
	for turn := range 60 {
		s.Hold(&failed)
		for range 200 + random.IntN(100) {
			// The chains are built before the others have ever been launched.
			step, n := steps[random.IntN(min(len(steps), 1+turn/20))], random.Uint32()
			launch := over(words, n, x)
			launch.Group, launch.Shared = [3]int{step.group, 1, 1}, step.shared
			must(t, s.Launch(step.kernel, launch))
			for i := range want {
				want[i] = step.onHost(n, want[i])
			}
		}
		s.Hold(nil)
		s.Play(device.Branching{}, false)
	}
	must(t, failed)
	r.expect(x, words, func(i int) int { return int(want[i]) })
	if longest := &s.chains[chainLengths-1]; longest.nodes == nil || longest.nodes[0].function == nil {
		t.Error("no chain was built")
	}
}
