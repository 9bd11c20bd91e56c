package opencl

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/seeded"
)

var everyAxis = [3]bool{true, true, true}

func TestAPlanRunsExactlyItsRange(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		items := [3]int{rapid.IntRange(1, 1<<20).Draw(t, "x"), rapid.IntRange(1, 5000).Draw(t, "y"), rapid.IntRange(1, 300).Draw(t, "z")}
		p := planner{threads: rapid.IntRange(1, 1024).Draw(t, "threads"), sides: [3]int{1024, 1024, 64}}
		p.splits = [3]bool(rapid.SliceOfN(rapid.Bool(), 3, 3).Draw(t, "along"))
		got := p.plan(items)
		if device.Volume(got.bulk.items)+device.Volume(got.rest.items) != device.Volume(items) {
			t.Fatalf("got %+v", got)
		}
		for axis, side := range items {
			bulk, rest := got.bulk, got.rest
			cut := bulk.items[axis] != side
			if bulk.items[axis]%bulk.group[axis] != 0 || cut && (!p.splits[axis] || rest.offset[axis] != bulk.items[axis]) ||
				rest != (piece{}) && (rest.items[axis]%rest.group[axis] != 0 || rest.offset[axis]+rest.items[axis] != side) {
				t.Fatalf("got %+v", got)
			}
		}
	})
}

func TestWhichRangesAreSplit(t *testing.T) {
	p := planner{threads: 256, sides: [3]int{1024, 1024, 64}, splits: everyAxis}
	for items, want := range map[[3]int]bool{
		{1 << 25, 1, 1}: false, {4000, 3000, 1}: false, {1009, 1, 1}: false,
		{33554393, 1, 1}: true, {33554390, 1, 1}: true, {4099, 4099, 1}: true, {3, 100003, 1}: true, {263, 263, 263}: true,
	} {
		if got := p.plan(items); (got.rest != piece{}) != want || want && device.Volume(got.bulk.group) < 128 {
			t.Errorf("%v: got %+v", items, got)
		}
	}
}

// A group that is one column reads a separate piece of memory for each work-item, which takes a GPU ten times as long.
func TestASplitKeepsGroupsWide(t *testing.T) {
	p := planner{threads: 256, sides: [3]int{1024, 1024, 64}, splits: everyAxis}
	for _, items := range [][3]int{{4099, 4093, 1}, {4093, 4099, 1}, {1031, 2039, 1}, {263, 257, 251}} {
		if got := p.plan(items); got.bulk.group[0] < 8 {
			t.Errorf("%v: got %+v", items, got)
		}
	}
}

func TestWhichKernelsCanTellASplit(t *testing.T) {
	const plain = "kernel void k(global int *c) { c[get_global_id(0)]++; }\n"
	cases := map[string][3]bool{
		plain: everyAxis,
		plain + "kernel void other(global int *c) { c[get_local_id(0)]++; }":                                    everyAxis,
		"kernel void k(global int *c) { c[get_global_id(1) * get_global_size(0)]++; }":                          {false, true, true},
		"kernel void k(global int *c) { c[get_global_size(*c)]++; }":                                            {},
		"kernel void other(global int *c) { c[get_group_id(0)]++; } kernel void k(global int *c) { other(c); }": {},
		"#define GET(what) get_##what(0)\nkernel void k(global int *c) { c[GET(num_groups)]++; }":               {},
	}
	on(t, []testDriver{pocl}, func(r *rig) {
		for source, want := range cases {
			if got := r.kernel(r.build(source), "k").(*function).kernel.Splits; got != want {
				r.Errorf("%s: got %+v", source, got)
			}
		}
	})
}

func TestAwkwardRangesVisitEachPointOnce(t *testing.T) {
	const source = `
		kernel void visit(global int *c, int w, int h) { atomic_inc(c + (get_global_id(2) * h + get_global_id(1)) * w + get_global_id(0)); }
		kernel void sized(global int *c, int w, int h) {
			size_t x = get_local_id(0) * get_num_groups(0) + get_group_id(0);
			atomic_inc(c + (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + x);
		}
		kernel void meets(global int *c, int w, int h) { barrier(CLK_GLOBAL_MEM_FENCE); atomic_inc(c + get_global_id(0)); }`
	const margin = 512
	on(t, []testDriver{pocl, nvidia}, func(r *rig) {
		program := r.build(source)
		for _, c := range []struct {
			kernel       string
			dims, offset int
			items        [3]int
			cramped      string
		}{
			{"visit", 1, 0, [3]int{100003, 1, 1}, ""},
			{"visit", 1, 5, [3]int{100003, 1, 1}, ""},
			{"visit", 2, 0, [3]int{3, 100003, 1}, ""},
			{"visit", 3, 0, [3]int{10007, 5, 3}, ""},
			{"sized", 1, 0, [3]int{100003, 1, 1}, ""},
			{"sized", 2, 0, [3]int{10007, 3, 1}, ""},
			{"sized", 3, 0, [3]int{3, 10007, 5}, ""},
			{"meets", 1, 0, [3]int{100003, 1, 1}, "barrier"},
			{"meets", 1, 5, [3]int{100003, 1, 1}, "Offset"},
		} {
			points := device.Volume(c.items)
			counts := r.upload(make([]int32, c.offset+points+margin)...)
			l := &device.Launch{Dims: c.dims, Range: c.items, Offset: [3]int{c.offset}}
			l.Args = []device.Arg{buffer(counts), value(int32(c.items[0])), value(int32(c.items[1]))}
			k := r.kernel(program, c.kernel)
			r.ok(r.stream.Launch(k, l))
			if variant := k.(*function).variant; variant != nil {
				variant.Wait()
			}
			watch, err := r.stream.LaunchTimed(k, l)
			r.ok(err)
			r.want(counts, slices.Concat(make([]int32, c.offset), slices.Repeat([]int32{2}, points), make([]int32, margin))...)
			_, err = watch.Elapsed()
			r.ok(err)
			watch.Release()
			split := c.kernel == "visit" && (r.device.Info().HostCPU || c.offset != 0)
			if !strings.Contains(l.Cramped, c.cramped) || (l.Cramped == "") != (c.cramped == "") || watch.(*timer).split != split {
				r.Errorf("%+v: the complaint is %q, and the timer %+v", c, l.Cramped, watch)
			}
		}
	})
}
