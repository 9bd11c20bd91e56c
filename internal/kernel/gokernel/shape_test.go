package gokernel

import (
	"math"
	"math/bits"
	"runtime"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/seeded"
)

var gpu = device.Info{WorkItems: 132 * 2048}

func allowing(maxGroup int) kernel.Info { return kernel.Info{MaxGroup: kernel.Known(maxGroup)} }

func shapeOf(t rapid.TB, l Launch, info device.Info, compiled kernel.Info, turns ...int) Shape {
	t.Helper()
	if turns != nil {
		l.Dims = len(turns)
		l.Turns = func(unsafe.Pointer) [3]int { return [3]int(append(turns, 0, 0)) }
	}
	shaper, err := NewShaper(&l, info, compiled)
	if err != nil {
		t.Fatal(err)
	}
	return shaper.For(nil)
}

func TestShapesSuitTheirLoops(t *testing.T) {
	panics := func(unsafe.Pointer) [3]int { panic("no counts") }
	for _, c := range []struct {
		name          string
		launch        Launch
		turns         []int
		group, groups [3]int
	}{
		{"serial", Launch{}, nil, [3]int{1, 1, 1}, [3]int{1, 1, 1}},
		{"empty", Launch{}, []int{1 << 20, -1}, [3]int{64, 1, 1}, [3]int{1, 1, 1}},
		{"short", Launch{}, []int{4099}, [3]int{64, 1, 1}, [3]int{65, 1, 1}},
		{"filling", Launch{}, []int{1 << 18}, [3]int{256, 1, 1}, [3]int{1024, 1, 1}},
		{"long", Launch{}, []int{1 << 26}, [3]int{256, 1, 1}, [3]int{1 << 18 / turnsPerItem, 1, 1}},
		{"accumulating", Launch{Accumulates: true}, []int{1 << 26}, [3]int{256, 1, 1}, [3]int{1053, 1, 1}},
		{"slow", Launch{HasInnerLoop: true}, []int{1024, 2048}, [3]int{32, 8, 1}, [3]int{64, 128, 1}},
		{"long and slow", Launch{HasInnerLoop: true}, []int{1 << 26}, [3]int{256, 1, 1}, [3]int{1 << 18 / turnsPerItem, 1, 1}},
		{"square", Launch{}, []int{4096, 4096}, [3]int{32, 8, 1}, [3]int{128 / turnsPerItem, 512, 1}},
		{"narrow", Launch{}, []int{1 << 16, 3}, [3]int{4, 64, 1}, [3]int{1, 1024, 1}},
		{"wide", Launch{}, []int{2, 1 << 17}, [3]int{128, 2, 1}, [3]int{1024, 1, 1}},
		{"deep", Launch{}, []int{1 << 16, 1, 1}, [3]int{1, 1, 64}, [3]int{1, 1, 1024}},
		{"groups", Launch{GroupSize: 100}, []int{70000, 5}, [3]int{100, 1, 1}, [3]int{5, 35000, 1}},
		{"unknown", Launch{Dims: 1}, nil, [3]int{256, 1, 1}, [3]int{1056, 1, 1}},
		{"panicking", Launch{Dims: 1, GroupSize: 128, Turns: panics}, nil, [3]int{128, 1, 1}, [3]int{2112, 1, 1}},
	} {
		shape := shapeOf(t, c.launch, gpu, allowing(1024), c.turns...)
		if groups := device.GroupsOver(shape.Range, shape.Group); shape.Group != c.group || groups != c.groups {
			t.Errorf("a %s loop has %v groups of %v, want %v of %v", c.name, groups, shape.Group, c.groups, c.group)
		}
	}
}

func TestEveryShapeCanBeLaunched(t *testing.T) {
	counts := rapid.OneOf(rapid.IntRange(-1, 300), rapid.IntRange(1, 1<<24), rapid.IntRange(1, math.MaxInt))
	seeded.Check(t, func(t *rapid.T) {
		maxGroup := rapid.SampledFrom([]int{32, 100, 256, 1024}).Draw(t, "max group")
		l := Launch{GroupSize: rapid.SampledFrom([]int{0, 0, 1, 7, maxGroup}).Draw(t, "group size"), Accumulates: rapid.Bool().Draw(t, "accumulates")}
		l.HasInnerLoop = rapid.Bool().Draw(t, "has an inner loop")
		info := rapid.SampledFrom([]device.Info{gpu, {HostCPU: true}, {WorkItems: 16}}).Draw(t, "device")
		turns := rapid.SliceOfN(counts, 1, 3).Draw(t, "turns")
		shape := shapeOf(t, l, info, allowing(maxGroup), turns...)
		groups, size := device.GroupsOver(shape.Range, shape.Group), device.Volume(shape.Group)
		for axis := range 3 {
			if groups[axis] < 1 || groups[axis]*shape.Group[axis] != shape.Range[axis] || axis >= len(turns) && shape.Range[axis] != 1 {
				t.Fatalf("%v is no range of whole groups in %d dimensions", shape, len(turns))
			}
		}
		switch {
		case max(groups[1], groups[2]) > maxOuterGroups || shape.Group[2] > maxPlanes || float64(device.Volume(groups))*float64(size) > maxItems:
			t.Fatalf("%v is too large", shape)
		case l.GroupSize != 0 && shape.Group != [3]int{l.GroupSize, 1, 1}:
			t.Fatalf("%v has other groups than its loop", shape)
		case l.GroupSize == 0 && (bits.OnesCount(uint(size)) != 1 || size < 32 || size > min(256, maxGroup)):
			t.Fatalf("%v has groups of %d", shape, size)
		}
	})
}

// PoCL compiles again for each shape of group.
func TestAnEntryForACPUGetsOneShapeOfGroupAndWorkForEveryCore(t *testing.T) {
	compiled := allowing(1)
	compiled.RequiredGroup = kernel.Known([3]int{1, 1, 1})
	for _, turns := range [][]int{{1 << 30}, {1, 100_003}, {100_003, 1}, {3, 5, 100_003}} {
		shape := shapeOf(t, Launch{GroupSize: 256}, device.Info{HostCPU: true}, compiled, turns...)
		if groups := device.Volume(shape.Range); shape.Group != [3]int{1, 1, 1} || groups < runtime.NumCPU() || groups > 64*runtime.NumCPU() {
			t.Errorf("a loop of %v has the shape %v", turns, shape)
		}
	}
}
