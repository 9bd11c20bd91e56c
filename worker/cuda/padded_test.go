package cuda

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/suites/seeded"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

func TestWhichRangesArePadded(t *testing.T) {
	f := &function{limits: *limitsOf(1024, [3]int{})}
	for items, want := range map[[3]int]bool{
		{1 << 25, 1, 1}: false, {4000, 3000, 1}: false, {1000000, 1, 1}: false, {251, 1, 1}: false, {509, 1, 1}: false, {64, 64, 64}: false,
		{33554393, 1, 1}: true, {33554390, 1, 1}: true, {4099, 4099, 1}: true, {3, 100003, 1}: true, {1031, 1031, 7}: true,
	} {
		if got := f.newPlan(items); got.pads != want {
			t.Errorf("%v: got %+v", items, got)
		}
	}
}

func TestEveryLargeRangeGetsAGoodBlock(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		items := [3]int{rapid.IntRange(1, 1<<20).Draw(t, "x"), rapid.IntRange(1, 1<<16).Draw(t, "y"), rapid.IntRange(1, 300).Draw(t, "z")}
		l := limitsOf(1024, [3]int{})
		p := l.cover(items)
		if p.err != nil {
			t.Fatal(p.err)
		}
		for axis, side := range p.shape.block {
			if over := side*p.shape.grid[axis] - items[axis]; over < 0 || over >= side || side > l.block[axis] || p.shape.grid[axis] > l.grid[axis] {
				t.Fatalf("got %v", p.shape)
			}
		}
		if blocks := device.Volume(p.shape.grid); blocks >= minPadded && device.Volume(items)/blocks < 128 {
			t.Fatalf("got %v", p.shape)
		}
	})
}

type visitArgs struct {
	Counts data.InOut[uint32]
	Sides  [3]int
}

// Each kernel adds step to the count of each point, for any block that divides the range.
const visitors = `
#define AT(a) (blockIdx.a * blockDim.a + threadIdx.a)
#define SIDE(a) (gridDim.a * blockDim.a)
__constant__ unsigned step;
__device__ __noinline__ unsigned column() { return AT(x); }
__global__ void unguarded(unsigned *c, unsigned n) { atomicAdd(c + (AT(z) * SIDE(y) + AT(y)) * SIDE(x) + column(), step); }
__global__ void strides(unsigned *c, unsigned n) {
	if (AT(y) + AT(z) == 0) for (unsigned i = AT(x); i < n; i += SIDE(x)) atomicAdd(c + i, step);
}
__global__ void transposed(unsigned *c, unsigned n) {
	atomicAdd(c + (AT(z) * SIDE(y) + AT(y)) * SIDE(x) + threadIdx.x * gridDim.x + blockIdx.x, step);
}
__global__ void meets(unsigned *c, unsigned n) { __syncthreads(); atomicAdd(c + (AT(z) * SIDE(y) + AT(y)) * SIDE(x) + AT(x), step); }`

func visitor(name string) *codelet.Codelet[visitArgs] {
	return codelet.New(name, Kernel[visitArgs]{Name: name, Source: visitors, Launch: func(a visitArgs, l *codelet.Launch) {
		l.Range(a.Sides[:]...)
		l.Symbol("step", uint32(2))
		l.Args(a.Counts, uint32(device.Volume(a.Sides)))
	}})
}

func TestAwkwardRangesVisitEachPointOnce(t *testing.T) {
	firstGPU(t)
	rt, err := runtime.New(runtime.Config{})
	must(t, err)
	defer func() { must(t, rt.Close()) }()
	const launches, margin = 4, 2048
	for name, ranges := range map[string][][3]int{
		"unguarded":  {{1000003, 1, 1}, {1 << 16, 1, 1}, {1031, 1033, 1}, {37, 900001, 1}, {3, 100003, 1}, {1031, 37, 11}, {10007, 1, 1}},
		"strides":    {{1000003, 1, 1}, {10007, 3, 1}},
		"transposed": {{1000003, 1, 1}, {1031, 1033, 1}},
		"meets":      {{100003, 1, 1}},
	} {
		visit := visitor(name)
		for _, sides := range ranges {
			points := device.Volume(sides)
			counts := data.Clone(make([]uint32, points+margin))
			repeat := func(g *runtime.Group) {
				for range launches {
					runtime.Submit(g, visit, visitArgs{counts.InOut(), sides})
				}
			}
			recording, err := runtime.Record(repeat)
			must(t, err)
			g := rt.Group(t.Context())
			repeat(g)
			for range 3 {
				runtime.Replay(g, recording)
			}
			got := make([]uint32, points+margin)
			must(t, runtime.Read(g, counts, got))
			must(t, g.Wait())
			if !slices.Equal(got, append(slices.Repeat([]uint32{2 * 4 * launches}, points), make([]uint32, margin)...)) {
				t.Errorf("%s over %v did not visit each point once", name, sides)
			}
		}
	}
}

func TestATraceNamesWhatKeepsARangeExact(t *testing.T) {
	firstGPU(t)
	path := filepath.Join(t.TempDir(), "run.json")
	rt, err := runtime.New(runtime.Config{})
	must(t, err)
	const prime = 4000037
	visitors := []*codelet.Codelet[visitArgs]{visitor("unguarded"), visitor("meets")}
	for _, visit := range visitors { // on a busy card the builds would be all that the trace shows
		must(t, rt.Prepare(t.Context(), visit))
	}
	must(t, rt.StartTrace(trace.Options{File: path}))
	g, counts := rt.Group(t.Context()), data.Clone(make([]uint32, prime))
	for _, visit := range visitors {
		for range 100 {
			runtime.Submit(g, visit, visitArgs{counts.InOut(), [3]int{prime, 1, 1}})
		}
	}
	must(t, g.Wait())
	must(t, rt.Close())
	recorded, err := tracefile.Open(path)
	must(t, err)
	findings := fmt.Sprint(diagnose.Analyse(recorded).Findings)
	if !strings.Contains(findings, "bar.sync") || strings.Count(findings, "GroupSize") != 1 {
		t.Errorf("the findings are %s", findings)
	}
}
