package generated_test

import (
	"context"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par/generated"
	"github.com/starling-go/starling/par/generated/sources"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type none struct{}

func TestAStaleKernelNeverRuns(t *testing.T) {
	sources.Add("example.com/helpers", files)
	g := start(t, runtime.Config{})
	for _, c := range []struct {
		edit func(*generated.Declaration)
		says string
	}{
		{func(*generated.Declaration) {}, ""},
		{func(d *generated.Declaration) { d.Package = "example.com/helpers" }, ""},
		{func(d *generated.Declaration) { d.Hash = "other" }, "declared has changed, at example.com/heat/fixtures_test.go:24"},
		{func(d *generated.Declaration) { d.Package, d.Hash = "example.com/helpers", "other" }, "at example.com/helpers/fixtures_test.go:24"},
		{func(d *generated.Declaration) { d.Name = "gone" }, "gone is no longer in example.com/heat/fixtures_test.go"},
		{func(d *generated.Declaration) { d.File = "gone.go" }, "example.com/heat/gone.go, which had declared, is not among"},
		{func(d *generated.Declaration) { d.Package = "example.com/gone" }, "example.com/gone/fixtures_test.go, which had declared, is not among"},
	} {
		ran := false
		k := kernelOf[none](t, func(*generated.Task, *none) { ran = true })
		k.Declarations = append(k.Declarations, declared(t, "declared"))
		c.edit(&k.Declarations[1])
		err := runOnce(g, k, none{})
		if ran != (c.says == "") {
			t.Errorf("a kernel of which %q should be said ran: %v", c.says, ran)
		}
		if c.says == "" {
			must(t, err)
			continue
		}
		mustSay(t, err, c.says)
		mustSay(t, codelet.New("step", k).Err(), "kernel step is stale", c.says, "run `go generate` or `starling gen` again")
	}
}

type point struct {
	Name string
	At   [2]float32
	N    int
}

type mirrored struct {
	Origin point
	Sum    data.Reduce[float64]
	Levels []struct{ Points data.In[[2]int32] }
}

type pointMirror struct {
	_  [16]byte
	At [2]float32
	N  int64
}

// mirrorWith is the mirror of mirrored, if its parameters are pointMirror, float64 and [2]int32.
type mirrorWith[Origin, Sum, Point any] struct {
	Origin Origin
	Sum    generated.Access[Sum]
	_      [8]byte
	Levels []struct{ Points generated.Access[Point] }
}

func errorWith[M any](t *testing.T) error {
	return codelet.New("step", kernelOf[mirrored](t, func(*generated.Task, *M) {})).Err()
}

func TestAMirrorMustHaveTheLayoutOfTheArguments(t *testing.T) {
	must(t, errorWith[mirrorWith[pointMirror, float64, [2]int32]](t))
	mustSay(t, errorWith[none](t), "has 80 bytes, and had 0", "starling gen")
	mustSay(t, errorWith[mirrorWith[[4]int64, float64, [2]int32]](t), "mirrored.Origin has another type")
	mustSay(t, errorWith[mirrorWith[pointMirror, int64, [2]int32]](t), "mirrored.Sum has another type")
	mustSay(t, errorWith[mirrorWith[pointMirror, float64, [3]int32]](t), "mirrored.Levels[].Points has another type")
	mustSay(t, errorWith[mirrorWith[[2]generated.Access[int], float64, [2]int32]](t), "mirrored.Origin[0] has another type")
}

func TestAPanicNamesItsLine(t *testing.T) {
	g := start(t, runtime.Config{})
	for site, want := range []string{"fixtures_test.go:20: first", "fixtures_test.go:22: second"} {
		err := runOnce(g, kernelOf[none](t, func(*generated.Task, *none) { panic(generated.Panic(site)) }), none{})
		mustSay(t, err, "on cpu: panic at example.com/heat/"+want)
	}
	err := runOnce(g, kernelOf[none](t, func(*generated.Task, *none) { panic("a fault of the translation") }), none{})
	mustSay(t, err, "a fault of the translation", "definition_test.go")
}

func TestAKernelStandsBesideOtherImplementations(t *testing.T) {
	type args struct{ Count data.InOut[int] }
	type mirror struct{ Count generated.Access[int] }
	c := codelet.New("count",
		kernelOf[args](t, func(_ *generated.Task, m *mirror) { m.Count.Slice()[0]++ }),
		cpu.Func(func(_ context.Context, a args) error { a.Count.Slice()[1]++; return nil }))
	g, counts := start(t, runtime.Config{}), make([]int, 2)
	for range 100 {
		runtime.Submit(g, c, args{data.Wrap(counts).InOut()})
		must(t, g.Wait())
	}
	if min(counts[0], counts[1]) == 0 || counts[0]+counts[1] != 100 {
		t.Errorf("the two implementations ran %v times", counts)
	}
}

func TestDataWithPointersKeepsAKernelOnTheCores(t *testing.T) {
	type args struct{ Names data.In[string] }
	type mirror struct{ _ [16]byte }
	k := kernelOf[args](t, func(*generated.Task, *mirror) {})
	k.Device.Launches = []generated.Launch[mirror]{{Entry: "step"}}
	must(t, runOnce(start(t, runtime.Config{}), k, args{data.Wrap([]string{"one"}).In()}))
}

func TestAKernelForDevicesAloneRefusesDataWithPointers(t *testing.T) {
	type args struct{ Names data.In[string] }
	type mirror struct{ Names generated.Access[string] }
	k := kernelOf[args, mirror](t, nil)
	k.Device.Launches = []generated.Launch[mirror]{{Entry: "step"}}
	mustSay(t, codelet.New("step", k).Err(), "kernel step is only for devices", "take devices out of its directive")
}
