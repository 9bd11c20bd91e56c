package opencl

import (
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

const grouped = `
__kernel void reverse(__global int *x, __local int *tile, __local char *spare) {
	size_t i = get_local_id(0), n = get_local_size(0);
	tile[i] = x[get_global_id(0)];
	spare[0] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	x[get_global_id(0)] = tile[n - 1 - i];
}

__kernel void place(__global int *x, __constant int *weights) {
	x[(get_global_id(1) - get_global_offset(1)) * 2 + get_global_id(0) - get_global_offset(0)] =
		weights[0] * get_global_id(0) + weights[1] * get_global_id(1);
}`

func TestLocalMemoryAndOffsets(t *testing.T) {
	inParallel(t, func(r *rig) {
		rt := r.newRuntime(runtime.Config{})
		reverse := func(x []int32, tile, spare Arg, more func(*codelet.Launch)) error {
			return submit(r, rt, Kernel[intsArgs]{Name: "reverse", Source: grouped, Launch: func(a intsArgs, l *codelet.Launch) {
				l.GroupSize(3)
				l.Args(a.X, tile, spare)
				if more != nil {
					more(l)
				}
			}}, intsArgs{data.Wrap(x).InOut()})
		}
		x, tile, spare := []int32{1, 2, 3, 4, 5, 6}, Local[int32](3), Local[int8](0)
		r.ok(reverse(x, tile, spare, nil))
		wantSlice(r, x, []int32{3, 2, 1, 6, 5, 4})

		half := int(r.abilities().LocalMemory / 2)
		for want, err := range map[string]error{
			"bytes of local memory":     reverse(x, Local[int32](half/4), Local[int8](half+1), nil),
			"cannot hold -1":            reverse(x, Local[int32](-1), spare, nil),
			"cannot hold 461168601":     reverse(x, Local[int32](1<<62), spare, nil),
			"local memory of float32":   reverse(x, Local[float32](3), spare, nil),
			"is a sampler":              reverse(x, Sampler(Sampling{}), spare, nil),
			"the zero opencl.Arg":       reverse(x, Arg{}, spare, nil),
			"must pass an opencl.Local": reverse(x, tile, spare, func(l *codelet.Launch) { l.SharedBytes(16) }),
			"a __constant pointer":      reverse(x, tile, spare, func(l *codelet.Launch) { l.Symbol("n", int32(1)) }),
		} {
			wantError(r, err, "kernel reverse", want)
		}
		r.ok(reverse(x, Local[int32](half/4), Local[int8](half/2), nil))
		wantSlice(r, x, []int32{1, 2, 3, 4, 5, 6})

		type placeArgs struct {
			X       data.Out[int32]
			Weights data.In[int32]
		}
		r.ok(submit(r, rt, Kernel[placeArgs]{Name: "place", Source: grouped, Launch: func(_ placeArgs, l *codelet.Launch) {
			l.Range(2, 3)
			l.Offset(5, 7)
		}}, placeArgs{data.Wrap(x).Out(), data.Wrap([]int32{1, 10}).In()}))
		wantSlice(r, x, []int32{75, 76, 85, 86, 95, 96})
	})
}
