package main

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/opencl"
)

const plantedKernels = `
	kernel void add(global int *x) { x[get_global_id(0)]++; }
	kernel void peek(global const int *table, global int *x) { x[0] += table[0]; }
	kernel void corner(global int *x, long offset, long stride) { x[offset + stride]++; }`

type peekArgs struct {
	Table data.In[int32]
	X     data.InOut[int32]
}

var (
	nothing = codelet.New("nothing", cpu.Func(func(context.Context, touchArgs) error { return nil }))
	addOne  = addInBlocks("addOne", 1)
	addWell = addInBlocks("addWell", 256)
	peek    = codelet.New("peek", opencl.Kernel[peekArgs]{Name: "peek", Source: plantedKernels, Launch: func(_ peekArgs, l *codelet.Launch) { l.Range(1) }})
	first   = codelet.New("first", opencl.Kernel[touchArgs]{Name: "add", Source: plantedKernels, Launch: func(_ touchArgs, l *codelet.Launch) { l.Range(1) }})
	corner  = codelet.New("corner", opencl.Kernel[touchArgs]{Name: "corner", Source: plantedKernels, Strided: true, Launch: func(a touchArgs, l *codelet.Launch) {
		l.Range(1)
		l.Args(a.X, int64(a.X.Offset()), int64(a.X.Stride(0)))
	}})
)

func addInBlocks(name string, block int) *codelet.Codelet[touchArgs] {
	return codelet.New(name, opencl.Kernel[touchArgs]{Name: "add", Source: plantedKernels, Launch: func(a touchArgs, l *codelet.Launch) {
		l.Range(a.X.Len())
		l.GroupSize(block)
	}})
}

// slowness is a program that has a problem, and the same with the finding's cure applied.
type slowness struct {
	name string
	// The first phrase names the problem.
	phrases        []string
	planted, cured func(*runtime.Group)
}

func (s slowness) check(t *testing.T, rt *runtime.Runtime) {
	sh := newShell(t, nil)
	finding := func(program func(*runtime.Group)) string {
		sh.record(rt, program)
		findings := runJSON[struct{ Findings []string }](sh, "trace stats run.json", 0).Findings
		t.Logf("%q", findings)
		return strings.Join(slices.DeleteFunc(findings, func(text string) bool { return !strings.Contains(text, s.phrases[0]) }), "\n")
	}
	// The driver's compiler or another process may truly have cost a run more than the problem did.
	var got string
	for attempt := 0; attempt < 20 && got == ""; attempt++ {
		got = finding(s.planted)
	}
	for _, phrase := range s.phrases {
		if !strings.Contains(got, phrase) {
			t.Errorf("%q is not in %q", phrase, got)
		}
	}
	if got := finding(s.cured); got != "" {
		t.Errorf("the cured program has %q", got)
	}
}

func repeat(times int, step func(*runtime.Group)) func(*runtime.Group) {
	return func(g *runtime.Group) {
		for range times {
			step(g)
		}
	}
}

func TestPlantedSmallTasks(t *testing.T) {
	cells := data.Clone(make([]int32, 100)).Tiles(1)
	onEach := func(submit func(*runtime.Group, data.InOut[int32])) func(*runtime.Group) {
		return func(g *runtime.Group) {
			for i := range 100 {
				submit(g, cells.At(i).InOut())
			}
		}
	}
	slowness{
		phrases: []string{"too small to pay", "20,000 tasks, above all nothing", "larger tiles"},
		planted: repeat(200, onEach(func(g *runtime.Group, x data.InOut[int32]) { runtime.Submit(g, nothing, touchArgs{x}) })),
		cured:   onEach(func(g *runtime.Group, x data.InOut[int32]) { runtime.Submit(g, nap, napArgs{time.Millisecond, x}) }),
	}.check(t, fourWorkers(t))
}

func TestPlantedSlownessOnADevice(t *testing.T) {
	rt := fourWorkers(t, "cpu", "opencl0")
	if err := rt.Prepare(t.Context(), first); err != nil {
		testenv.PoCL.Missing(t, err)
	}
	must := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	count, long := data.Clone([]int32{0}, data.Name("count")), data.Clone(make([]int32, 2<<20))
	table := make([]int32, 2<<20)
	resident := data.Clone(table, data.Name("table"))
	matrix := data.Clone(make([]int32, 1<<20), data.Shape(1024, 1024))
	submit := func(c *codelet.Codelet[touchArgs], x data.Handle[int32]) func(*runtime.Group) {
		return func(g *runtime.Group) { runtime.Submit(g, c, touchArgs{x.InOut()}) }
	}
	request := func(table func() data.Handle[int32]) func(*runtime.Group) {
		return repeat(12, func(*runtime.Group) {
			g := rt.Group(t.Context())
			runtime.Submit(g, peek, peekArgs{table().In(), count.InOut()})
			must(g.Wait())
		})
	}
	inParts := func(table func() data.Handle[int32]) func(*runtime.Group) {
		return repeat(12, func(*runtime.Group) {
			g, whole := rt.Group(t.Context()), table()
			runtime.Submit(g, peek, peekArgs{whole.Part(data.Span{To: 16}).In(), count.InOut()})
			runtime.Submit(g, peek, peekArgs{whole.In(), count.InOut()})
			must(g.Wait())
		})
	}
	wrap := func() data.Handle[int32] { return data.Wrap(table, data.Name("table")) }
	refill := func() data.Handle[int32] {
		table[0]++
		return wrap()
	}
	read := func(g *runtime.Group) { must(runtime.Read(g, count, make([]int32, 1))) }
	onTiles := func(c *codelet.Codelet[touchArgs]) func(*runtime.Group) {
		return repeat(5, func(g *runtime.Group) {
			submit(first, matrix)(g)
			for i := range 4 {
				submit(c, matrix.Tiles(512, 512).At(i/2, i%2))(g)
			}
		})
	}
	uploads := []string{"was uploaded to", "table was", "12 times", "data.Clone"}
	for _, s := range []slowness{
		{"uploads", uploads, request(wrap), request(func() data.Handle[int32] { return resident })},
		{"uploads in parts", uploads, inParts(wrap), inParts(func() data.Handle[int32] { return resident })},
		{"uploads of new contents", uploads, request(wrap), request(refill)},
		{"launches", []string{"bound by launches", "500 tasks, above all first", "merge kernels"}, repeat(500, submit(first, count)), repeat(20, submit(addWell, long))},
		{
			"round trips", []string{"bound by round trips", "until count had reached", "ReplayUntil"},
			repeat(100, func(g *runtime.Group) { submit(first, count)(g); read(g) }),
			func(g *runtime.Group) { repeat(100, submit(first, count))(g); read(g) },
		},
		{"packing", []string{"copied to be packed", "above all for first", "Strided"}, onTiles(first), onTiles(corner)},
		{"blocks", []string{"poor block size", "addOne on opencl", "[1] for a range of [2097152]", "GroupSize"}, repeat(3, submit(addOne, long)), repeat(3, submit(addWell, long))},
	} {
		t.Run(s.name, func(t *testing.T) { s.check(t, rt) })
	}
}
