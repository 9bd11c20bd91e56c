package conformance

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/cudatext"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/par/generated"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
)

func TestTranslatedKernels(t *testing.T) {
	for _, m := range []machine{hostOnly, onePoCL, oclgrind, nvidiaOpenCL, cudaCXX} {
		m.run(t, func(t *testing.T, r rig) {
			for name, check := range map[string]func(*testing.T, rig, string){
				"lengths": checkTranslatedLengths, "panics": checkTranslatedPanics, "aliases": checkTranslatedAliases,
				"launches": checkTranslatedLaunches, "slices": checkTranslatedSlices, "fold": checkTranslatedFold, "loop": checkTranslatedLoop,
				"cache": checkTranslatedCache, "trace": checkTranslatedTrace,
			} {
				t.Run(name, func(t *testing.T) { check(t, r, r.devices[0]) })
			}
		})
	}
}

func divided(k uint32, x, y []uint32) []uint32 {
	y = slices.Clone(y)
	divideTurns(k, x, y, turnsBelow(len(y)))
	return y
}

// partOf takes the two ends of each span.
func partOf(h data.Handle[uint32], ends ...int) data.Handle[uint32] {
	var spans []data.Span
	for span := range slices.Chunk(ends, 2) {
		spans = append(spans, data.Span{From: span[0], To: span[1]})
	}
	return h.Part(spans...)
}

func ones(n int) []uint32 { return slices.Repeat([]uint32{1}, n) }

func checkTranslatedLengths(t *testing.T, r rig, device string) {
	g := r.rt.Group(t.Context())
	for _, n := range []int{0, 1, 1031, r.scale(300_007)} {
		x, y := counting(3, n+5), counting(1<<30, n+2)
		want := slices.Concat(y[:1], divided(7, x[5:], y[1:n+1]), y[n+1:])
		args := divideArgs{7, "only for the host", partOf(data.Wrap(x), 5, n+5).In(), partOf(data.Wrap(y), 1, n+1).InOut()}
		runtime.Submit(g, translatedDivide, args, runtime.On(device))
		succeed(t, g.Wait())
		same(t, "the result", y, want)
	}
	if tasksOn(g.Stats(), device) != 4 {
		t.Errorf("the statistics are\n%v", g.Stats())
	}
}

func checkTranslatedPanics(t *testing.T, r rig, device string) {
	const n = 300
	rounds := 1 + r.scale(40)
	g, on := r.rt.Group(t.Context()), runtime.On(device)
	withZero := ones(n - 1)
	withZero[200] = 0
	for site, x := range [][]uint32{siteRange: ones(n - 1), siteDivide: withZero} {
		bad, dependent, apart := data.Clone(ones(n)), data.Clone(ones(n)), make([]uint32, n)
		one, other := data.Wrap(ones(n)), data.Wrap(apart)
		for i := range rounds {
			if i == rounds/2 {
				runtime.Submit(g, translatedDivide, divideArgs{X: data.Wrap(x).In(), Y: bad.InOut()}, on, runtime.Label("the culprit"))
			}
			runtime.Submit(g, translatedDivide, divideArgs{X: bad.In(), Y: dependent.InOut()}, on)
			runtime.Submit(g, translatedDivide, divideArgs{K: 1, X: one.In(), Y: other.InOut()}, on)
		}
		err := g.Wait()
		if want := `starling: codelet "divide", task "the culprit", on ` + device + ": " + panicAt(site); err == nil || err.Error() != want {
			t.Fatalf("got the error\n%v, want\n%s", err, want)
		}
		same(t, "what does not depend on it", apart, slices.Repeat([]uint32{uint32(rounds)}, n))
		failWith(t, runtime.Read(g, dependent, make([]uint32, n)), runtime.ErrSpoiled)
		_ = g.Wait() // which may report the Read
	}
}

func checkTranslatedAliases(t *testing.T, r rig, device string) {
	g, values, want := r.rt.Group(t.Context()), counting(1, 100), uint32(5+1)
	if device != "cpu" {
		want += aliasedExtra
	}
	x := data.Wrap(values)
	for i := range 10 { // all wait for the one build
		part := partOf(x, 10*i, 10*i+10)
		runtime.Submit(g, translatedDivide, divideArgs{K: 5, X: part.In(), Y: part.InOut()}, runtime.On(device))
	}
	succeed(t, g.Wait())
	same(t, "the result", values, slices.Repeat([]uint32{want}, 100))
}

func checkTranslatedLaunches(t *testing.T, r rig, device string) {
	g, on, n := r.rt.Group(t.Context()), runtime.On(device), r.scale(5003)
	results := make([][]uint32, 1+r.scale(12))
	for i := range results {
		results[i] = counting(1<<30, n)
		runtime.Submit(g, translatedShare, shareArgs{data.Wrap(ones(n + i)).In(), data.Wrap(results[i]).InOut()}, on)
	}
	runtime.Submit(g, translatedShare, shareArgs{data.Wrap([]uint32{}).In(), data.Wrap(ones(n)).InOut()}, on)
	failWith(t, g.Wait(), nil, panicAt(siteDivide))
	for i, got := range results {
		same(t, "a result", got, divided(0, slices.Repeat([]uint32{uint32(n + i)}, n), counting(1<<30, n)))
	}
}

func checkTranslatedSlices(t *testing.T, r rig, device string) {
	const planes, rows, columns, loose = 4, 6, 10, 30
	run := func(rt *runtime.Runtime, device string) []uint32 {
		g, all, facts := rt.Group(t.Context()), counting(1, planes*rows*columns+loose*2), make([]uint32, 3*(4+loose))
		whole := data.Wrap(all[:planes*rows*columns], data.Shape(planes, rows, columns))
		args := numberArgs{Facts: data.Wrap(facts).Out(), Tiles: []numberedTile{
			{1, partOf(whole, 0, 1).InOut()}, {2, partOf(whole, 1, 4, 1, 5, 2, 9).InOut()},
			{3, partOf(whole, 2, 2).InOut()}, {4, partOf(whole, 1, 4, 5, 6).InOut()},
		}}
		for i := range loose { // more blocks and more words than one launch can store
			args.Tiles = append(args.Tiles, numberedTile{uint8(i), data.Wrap(all[planes*rows*columns+2*i:][:2], data.Shape(1, 2, 1)).InOut()})
		}
		runtime.Submit(g, translatedNumber, numberArgs{Facts: data.Temp[uint32](0).Out()}, runtime.On(device))
		runtime.Submit(g, translatedNumber, numberArgs{args.Tiles[:2], data.Temp[uint32](6).Out()}, runtime.On(device))
		runtime.Submit(g, translatedNumber, args, runtime.On(device))
		succeed(t, g.Wait())
		return slices.Concat(facts, all)
	}
	want := run(r.rt, "cpu")
	same(t, "the facts of two tiles", want[:6], []uint32{rows * columns, 0, 3, 3 * 4 * 7, 1, 3})
	same(t, "the result", run(r.rt, device), want)
	if !r.slow { // which packs the views, but builds the kernel again
		same(t, "the result in checking mode", run(r.restart(t, runtime.Config{Check: true}).rt, device), want)
	}
}

func checkTranslatedFold(t *testing.T, r rig, device string) {
	g, got, want := r.rt.Group(t.Context()), counting(1, 100), counting(1, 100)
	reducer, into := codelet.NewReducer(0, translatedFold), data.Wrap(got)
	for k := range uint32(5) {
		runtime.Submit(g, translatedXor, xorArgs{into.Reduce(reducer), data.Wrap(counting(100*k, 100)).In()}, runtime.On(device))
		for i, x := range counting(100*k, 100) {
			want[i] ^= x
		}
	}
	succeed(t, g.Wait())
	same(t, "the result", got, want)
	if tasksOn(g.Stats(), device) != 6 {
		t.Errorf("the fold did not run beside its contributions:\n%v", g.Stats())
	}
}

func checkTranslatedCache(t *testing.T, r rig, device string) {
	if device == "cpu" || r.slow {
		t.Skip("nothing is kept for it")
	}
	config := runtime.Config{CacheDir: t.TempDir()}
	for run := range int64(2) {
		rt, y := r.restart(t, config).rt, []uint32{6}
		reports, err := rt.Inspect(t.Context(), translatedDivide)
		succeed(t, err)
		if len(reports) != 1 || len(reports[0].Kernels) != 1 || reports[0].Kernels[0].Name != "divide" {
			t.Errorf("the reports are %+v", reports)
		}
		g := rt.Group(t.Context())
		runtime.Submit(g, translatedDivide, divideArgs{X: data.Wrap([]uint32{2}).In(), Y: data.Wrap(y).InOut()}, runtime.On(device))
		succeed(t, g.Wait())
		same(t, "the result", y, []uint32{3})
		builds := rt.Stats().Builds[0]
		same(t, "the programs compiled and loaded", []int64{builds.Builds, builds.Loads}, []int64{1 - run, run})
	}
}

func checkTranslatedTrace(t *testing.T, r rig, device string) {
	if device == "cpu" || r.slow {
		t.Skip("its launches are not timed")
	}
	var config runtime.Config
	config.Trace.File = filepath.Join(t.TempDir(), "run.json")
	rt := r.restart(t, config).rt
	g := rt.Group(t.Context())
	runtime.Submit(g, translatedShare, shareArgs{data.Wrap(ones(5003)).In(), data.Wrap(ones(5003)).InOut()}, runtime.On(device))
	succeed(t, g.Wait())
	succeed(t, rt.Close())
	recorded := possibleTrace(t, config.Trace.File)
	if task := recorded.Tasks[0]; len(recorded.Tasks) != 1 || recorded.Lanes[task.Lane].Device != device || task.End <= task.Start || task.Range[0] <= 1 {
		t.Errorf("of %d tasks, the first is %+v, %+v", len(recorded.Tasks), task, task.Details)
	}
}

func checkTranslatedLoop(t *testing.T, r rig, device string) {
	if r.slow {
		t.Skip("a simulator takes seconds")
	}
	checkAPanicEndsALoop(t, r.rt, translatedDivide, device)
}

// checkAPanicEndsALoop runs a loop whose last task panics in turn 50. The first would compute from spoiled data in the next turn.
func checkAPanicEndsALoop(t *testing.T, rt *runtime.Runtime, divide *codelet.Codelet[divideArgs], device string) {
	const minusOne = 1<<32 - 1
	g, on := rt.Group(t.Context()), runtime.On(device)
	one, left := data.Clone(ones(1)), data.Clone([]uint32{50})
	early, late, stop := data.Clone(ones(1)), data.Clone(ones(1)), data.Clone([]uint32{0})
	turn, err := runtime.Record(func(g *runtime.Group) {
		runtime.Submit(g, divide, divideArgs{K: 1, X: late.In(), Y: early.InOut()}, on)
		runtime.Submit(g, divide, divideArgs{X: early.In(), Y: stop.InOut()}, on)
		runtime.Submit(g, divide, divideArgs{K: minusOne, X: one.In(), Y: left.InOut()}, on)
		runtime.Submit(g, divide, divideArgs{K: 1, X: left.In(), Y: late.InOut()}, on)
	})
	succeed(t, err)
	turns, err := runtime.ReplayUntil(g, turn, stop, 1000)
	failWith(t, err, nil, panicAt(siteDivide))
	if turns != 50 {
		t.Errorf("%d turns ran to their end, want 50", turns)
	}
	_ = g.Wait() // which has nothing more to say
	failWith(t, runtime.Read(g, early, ones(1)), runtime.ErrSpoiled)
	_ = g.Wait()
}

func TestTranslatedKernelsCompileForCUDA(t *testing.T) {
	probe := cuda.Program{Source: "__global__ void k() {}", Options: cuda.Options{Target: "sm_90"}}
	if _, err := probe.Build(""); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	for _, c := range []codelet.Any{translatedDivide, translatedShare, translatedNumber} {
		_, err := cudatext.Compile(c)
		succeed(t, err)
	}
	wrong := *divideKernel
	wrong.Properties |= generated.Dims
	if _, err := cudatext.Compile(codelet.New("wrong", &wrong)); err == nil || !strings.Contains(err.Error(), "should take 64") {
		t.Errorf("a block of the wrong size gave the error %v", err)
	}
}

func TestADeviceThatCannotRunATranslationLeavesItsTasks(t *testing.T) {
	onePoCL.run(t, func(t *testing.T, r rig) {
		broken := *divideKernel
		broken.Device.Launches = []generated.Launch[divideMirror]{{Entry: "divide", Dims: 1, GroupSize: 1 << 20}}
		c := codelet.New("divide", &broken)
		err := r.rt.Prepare(t.Context(), c)
		failWith(t, err, nil, "needs groups of 1048576 work-items")
		g, y := r.rt.Group(t.Context()), []uint32{6}
		runtime.Submit(g, c, divideArgs{X: data.Wrap([]uint32{2}).In(), Y: data.Wrap(y).InOut()})
		if err := g.Wait(); err != nil || y[0] != 3 {
			t.Errorf("got %v and the error %v", y, err)
		}
		broken.Device = generated.Program[divideMirror]{Text: "#error no doubles", Launches: divideLaunches}
		err = r.rt.Prepare(t.Context(), codelet.New("divide", &broken))
		if _, refused := errors.AsType[*codelet.BuildError](err); !refused {
			t.Errorf("got the error %v", err)
		}
	})
}
