package opencl

import (
	"errors"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

func TestArguments(t *testing.T) {
	on(t, everyDriver, func(r *rig) {
		built := r.build(kernels)
		add := r.kernel(built, "add")
		r.sub("are copied by the call", func(r *rig) {
			x, y, n := r.upload(0, 100), r.upload(0, 200), value[int32](0)
			for i, mem := range []device.Mem{x, x, y, y, x} {
				copy(n.Value, value(int32(i/2+1)).Value)
				r.ok(r.stream.Launch(add, over(2, buffer(mem), n)))
				clear(n.Value)
			}
			r.want(x, 5, 105)
			r.want(y, 4, 204)
		})
		for range 4 {
			r.sub("may be a new buffer at a freed one's address", func(r *rig) {
				x := r.upload(1, 2)
				r.ok(r.stream.Launch(add, over(2, buffer(x), value[int32](1))))
				r.want(x, 2, 3)
			})
		}
		r.sub("may be null", func(r *rig) {
			isNull, out := r.kernel(built, "is_null"), r.upload(-1)
			for _, c := range []struct {
				p    device.Mem
				want int32
			}{{0, 1}, {out, 0}, {0, 1}} {
				r.ok(r.stream.Launch(isNull, over(1, buffer(out), buffer(c.p))))
				r.want(out, c.want)
			}
		})
		r.sub("that would crash a driver are refused", func(r *rig) {
			x := r.upload(1, 2)
			for want, args := range map[string][]device.Arg{
				"takes 2, and was given 1":        {buffer(x)},
				"1 (x): wrong kernel argument":    {value[int64](0x1234), value[int32](1)},
				"a buffer for int":                {buffer(x), buffer(x)},
				"2 (n): wrong kernel argument: 2": {buffer(x), value[int16](1)},
			} {
				err := r.stream.Launch(add, over(2, args...))
				if wantError(r, err, "kernel add", want); !errors.Is(err, abi.ErrArgument) {
					r.Errorf("%v is not ErrArgument", err)
				}
			}
			r.want(x, 1, 2)
		})
	})
}

func TestWorkGroups(t *testing.T) {
	on(t, everyDriver, func(r *rig) {
		built, out := r.build(kernels), r.alloc(7*4)
		free, fixed := r.kernel(built, "any_group"), r.kernel(built, "fixed_group")
		launch := func(k device.Kernel, dims int, items, group [3]int) error {
			return r.stream.Launch(k, &device.Launch{Dims: dims, Range: items, Group: group, Args: []device.Arg{buffer(out)}})
		}
		r.ok(launch(free, 3, [3]int{6, 4, 10}, [3]int{3, 2, 5}))
		r.want(out, 3, 6, 4, 10, 3, 2, 5)
		r.ok(launch(free, 1, [3]int{1031, 1, 1}, [3]int{})) // a prime
		r.want(out, 1, 1031, 1, 1)
		r.ok(launch(fixed, 2, [3]int{8, 6, 1}, [3]int{}))
		r.want(out, 2, 8, 6, 1, 4, 2, 1)

		wantError(r, launch(fixed, 2, [3]int{9, 6, 1}, [3]int{}), "kernel fixed_group", "4x2x1", "9x6")
		wantError(r, launch(free, 1, [3]int{1 << 20, 1, 1}, [3]int{1 << 20, 1, 1}), "kernel any_group", "too large")
		r.want(out, 2, 8, 6, 1, 4, 2, 1)
	})
}

func TestLaunchAllocatesNothing(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes pools drop what they are given")
	}
	on(t, everyDriver, func(r *rig) {
		const runs = 100
		add, x, y := r.kernel(r.build(kernels), "add"), r.upload(0, 0), r.upload(0, 0)
		launches := []*device.Launch{over(2, buffer(x), value[int32](1)), over(2, buffer(y), value[int32](2))}
		allocations := testing.AllocsPerRun(runs-1, func() { // and once to warm up
			for _, l := range launches {
				r.ok(r.stream.Launch(add, l))
			}
		})
		if allocations > 0 {
			r.Errorf("two launches allocate %v times", allocations)
		}
		r.want(x, runs, runs)
		r.want(y, 2*runs, 2*runs)
	})
}
