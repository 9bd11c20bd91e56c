package opencl

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/device"
)

// Without turns, PoCL before version 6 ends the process here.
func TestWiderLaunchesOverlapNarrowerOnes(t *testing.T) {
	const source = `kernel void count(global int *counts) {
		global int *own = counts + get_global_id(0);
		for (int i = 0; i < 20000; i++) atomic_inc(own);
	}`
	const launches = 24
	on(t, []testDriver{pocl}, func(first *rig) {
		second := newRig(first.T, first.driver, first.device)
		rigs := []*rig{first, first, second}
		streams := []device.Stream{first.stream, first.newStream(), second.stream}
		kernels, counts := make([]device.Kernel, len(rigs)), make([]device.Mem, launches)
		for i, r := range rigs {
			kernels[i] = r.kernel(r.build(source), "count")
		}
		for i := range counts {
			counts[i] = rigs[i%len(rigs)].upload(make([]int32, i+1)...)
		}
		for i, mem := range counts {
			l := over(i+1, buffer(mem))
			l.Group = [3]int{1, 1, 1}
			first.ok(streams[i%len(rigs)].Launch(kernels[i%len(rigs)], l))
		}
		for i, r := range rigs {
			r.finish(streams[i])
		}
		for i, mem := range counts {
			rigs[i%len(rigs)].want(mem, slices.Repeat([]int32{20000}, i+1)...)
		}
	})
}
