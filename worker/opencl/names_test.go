package opencl

import (
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// PoCL renames a kernel that is called as a built-in function is.
const builtInNames = `typedef int cell;
__kernel void step(__global cell *x) { x[0] += 1; }
__kernel void dot(__global cell *x) { x[0] += 10; }
__kernel void _cl_own(__global cell *x) { x[0] += 100; }`

func TestKernelsNamedAsBuiltInFunctions(t *testing.T) {
	on(t, []testDriver{pocl, oclgrind}, func(r *rig) {
		plain := &Program{Source: builtInNames}
		other := &Program{Source: "typedef long cell;\n#define NAME mix\n__kernel void NAME(__global cell *x) { x[0] = 0; }"}
		linked := &Program{Parts: []*Program{plain, other}}
		out := r.output(linked.Build)
		r.wantSizes(out, map[string]int{"_cl_own": 4, "dot": 4, "mix": 8, "step": 4})

		folder := r.TempDir() + "/cache"
		for _, p := range []*Program{plain, plain, linked, linked, {Binaries: [][]byte{out.Binary}}} { // each second one is from the cache
			rt, x := r.newRuntime(runtime.Config{CacheDir: folder}), []int32{0}
			for _, name := range []string{"step", "dot", "_cl_own"} {
				r.ok(submit(r, rt, Kernel[intsArgs]{Name: name, Program: p}, intsArgs{data.Wrap(x).InOut()}))
			}
			wantSlice(r, x, []int32{111})
			r.ok(rt.Close())
		}
	})
}
