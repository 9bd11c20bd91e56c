package conformance

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

var (
	//go:embed kernels/sequences.cl
	sequencesOpenCL string
	//go:embed kernels/sequences.cu
	sequencesCXX string

	sequenceSources = sources{openCL: sequencesOpenCL, cxx: sequencesCXX}
)

// One test holds them all, so that each machine builds the program once.
func TestHooksLaunchSequencesAndPassTables(t *testing.T) {
	for _, m := range []machine{onePoCL, nvidiaOpenCL, cudaCXX} { // Oclgrind takes seconds for so many launches
		m.run(t, func(t *testing.T, r rig) {
			t.Run("several kernels", func(t *testing.T) { checkSeveralKernels(t, r) })
			t.Run("a replay", func(t *testing.T) { checkReplayedSequence(t, r) })
			t.Run("wrong sequences", func(t *testing.T) { checkWrongSequences(t, r) })
			t.Run("null", func(t *testing.T) { checkNullBuffer(t, r) })
			t.Run("tables", func(t *testing.T) { checkTables(t, r) })
			t.Run("wrong tables", func(t *testing.T) { checkWrongTables(t, r) })
			t.Run("checking mode", func(t *testing.T) {
				checked := r.restart(t, runtime.Config{Check: true})
				checkSeveralKernels(t, checked)
				checkTables(t, checked)
			})
		})
	}
}

func runSequence[A any](t *testing.T, r rig, name string, args A, hook func(A, *codelet.Launch)) error {
	g := r.rt.Group(t.Context())
	runtime.Submit(g, define(sequenceSources, name, nil, hook), args)
	return g.Wait()
}

type squaresArgs struct {
	X       data.In[int32]
	Squares data.Scratch[int32]
	Sum     data.Out[int32]
}

func (a squaresArgs) launch(l *codelet.Launch) {
	l.Range(a.X.Len())
	l.GroupSize(1)
	l.Args(a.X, a.Squares)
	l.Then("total")
	l.Range(1)
	l.Args(int32(a.X.Len()), a.Squares, a.Sum)
}

func checkSeveralKernels(t *testing.T, r rig) {
	g, c := r.rt.Group(t.Context()), define(sequenceSources, "square", nil, squaresArgs.launch)
	got := []int32{-1, -1, -1}
	for i, x := range [][]int32{{1, 2, 3}, {}, {5}} { // an empty launch does not end the sequence
		runtime.Submit(g, c, squaresArgs{data.Clone(x).In(), data.NewScratch[int32](len(x)), data.Wrap(got[i : i+1]).Out()})
	}
	succeed(t, g.Wait())
	same(t, "the sums", got, []int32{14, 0, 25})
	if tasks := tasksOn(g.Stats(), ""); tasks != 3 {
		t.Errorf("there were %d tasks", tasks)
	}
}

func checkReplayedSequence(t *testing.T, r rig) {
	type args = both[int32, data.InOut[int32]]
	c := define(sequenceSources, "triple", nil, func(a args, l *codelet.Launch) { // the first launch is the default
		for by := range a.A {
			l.Then("triple")
			l.Args(by, a.B)
		}
	})
	g, got, want := r.rt.Group(t.Context()), []int32{1, 2}, []int32{1, 2}
	x, lengths := data.Wrap(got), []int32{3, 0, 7, 1}
	recording, err := runtime.Record(func(g *runtime.Group) {
		for _, later := range lengths {
			runtime.Submit(g, c, args{later, x.InOut()})
		}
	})
	succeed(t, err)
	for range 20 {
		runtime.Replay(g, recording)
		for i := range want {
			for _, later := range lengths {
				want[i] = 3*want[i] + later
				for by := range later {
					want[i] = 3*want[i] + by
				}
			}
		}
	}
	succeed(t, g.Wait())
	same(t, "the result", got, want)
}

func checkWrongSequences(t *testing.T, r rig) {
	type args = both[data.In[int32], data.InOut[int32]]
	got, input := []int32{5}, data.Clone([]int32{2}, data.Name("table"))
	try := func(later func(args, *codelet.Launch)) error {
		return runSequence(t, r, "square", args{input.In(), data.Wrap(got).InOut()}, later)
	}
	failWith(t, try(func(_ args, l *codelet.Launch) { l.Then("absent") }), nil, "Then", "absent")
	failWith(t, try(func(_ args, l *codelet.Launch) { l.Then("total") }), codelet.ErrArgument, "kernel total takes 3")
	same(t, "the data of tasks that were refused before their first launch", got, []int32{5})

	// Only the back end can find this one, when the first launch is already on its way.
	failWith(t, try(func(_ args, l *codelet.Launch) {
		l.Then("square")
		l.Range(1 << 20)
		l.GroupSize(1 << 20)
	}), nil, "square")

	failWith(t, runSequence(t, r, "triple", args{input.In(), data.Wrap(got).InOut()}, func(a args, l *codelet.Launch) {
		l.Args(int32(1), a.B)
		l.Then("bias")
		l.Args(nil, a.A)
	}), nil, wroteTheTable)
	succeed(t, try(nil))
	same(t, "the square of an In that a later launch tried to write", got, []int32{4})

	type unwritten = both[data.InOut[int32], data.Out[int32]]
	err := runSequence(t, r, "triple", unwritten{data.Clone(got).InOut(), data.Temp[int32](1).Out()}, func(a unwritten, l *codelet.Launch) {
		l.Args(int32(1), a.A)
		l.Then("square")
		l.Args(a.B, a.A)
	})
	failWith(t, err, codelet.ErrArgument, "kernel square", "it is const")

	if !strings.HasPrefix(r.devices[0], "cuda") {
		failWith(t, try(func(_ args, l *codelet.Launch) { l.ClusterSize(2) }), nil, "only a CUDA launch has clusters")
	}
}

func checkNullBuffer(t *testing.T, r rig) {
	type args = both[[]data.In[int32], data.InOut[int32]]
	c := define(sequenceSources, "bias", nil, func(a args, l *codelet.Launch) {
		if len(a.A) == 0 {
			l.Args(nil, a.B)
		} else {
			l.Args(a.A[0], a.B)
		}
	})
	g, got := r.rt.Group(t.Context()), []int32{100}
	x := data.Wrap(got)
	for _, offset := range [][]data.In[int32]{nil, {data.Clone([]int32{20}).In()}, nil} {
		runtime.Submit(g, c, args{offset, x.InOut()})
	}
	succeed(t, g.Wait())
	same(t, "the result", got, []int32{118})
	failWith(t, runSequence(t, r, "triple", args{B: x.InOut()}, func(a args, l *codelet.Launch) { l.Args(nil, a.B) }), codelet.ErrArgument, "(by)", "is nil")
	failWith(t, runSequence(t, r, "bias", args{B: x.InOut()}, func(a args, l *codelet.Launch) { l.Args(0, a.B) }), codelet.ErrArgument, "for a null pointer, nil")
}

type batchArgs struct {
	N    int32
	From []data.In[int32]
	To   []data.Out[int32]
}

func checkTables(t *testing.T, r rig) {
	const width = 3
	fields := func(a batchArgs, l *codelet.Launch) {
		l.Range(len(a.From))
		l.GroupSize(1)
	}
	listed := func(a batchArgs, l *codelet.Launch) {
		fields(a, l)
		l.Args(a.N, a.From, a.To)
	}
	g := r.rt.Group(t.Context())
	var got, want [][]int32
	for i, count := range []int{2, 600, 0, 33, 1} { // the tables grow, and take several launches to store
		values, sums, expected := make([]int32, count*width), make([]int32, count), make([]int32, count)
		for j := range values {
			values[j] = int32(i + j*j)
		}
		a, rows := batchArgs{N: width}, data.Clone(values).Tiles(width)
		for j := range count {
			row := j - j%2 // each twice, as a view
			a.From = append(a.From, rows.At(row).In())
			a.To = append(a.To, data.Wrap(sums[j:j+1]).Out())
			expected[j] = values[row*width] + values[row*width+1] + values[row*width+2]
		}
		runtime.Submit(g, define(sequenceSources, "batch", nil, []func(batchArgs, *codelet.Launch){fields, listed}[i%2]), a)
		got, want = append(got, sums), append(want, expected)
	}
	succeed(t, g.Wait())
	same(t, "the sums", slices.Concat(got...), slices.Concat(want...))
}

func checkWrongTables(t *testing.T, r rig) {
	type args struct{ Tiles []data.In[int32] }
	table, got := data.Clone([]int32{7}, data.Name("table")), []int32{0}
	failWith(t, runSequence(t, r, "clobber", args{[]data.In[int32]{table.In()}}, nil), nil, wroteTheTable)
	a := batchArgs{1, []data.In[int32]{table.In()}, []data.Out[int32]{data.Wrap(got).Out()}}
	succeed(t, runSequence(t, r, "batch", a, nil))
	same(t, "an In that a kernel tried to write through a table", got, []int32{7})

	stranger := []data.In[int32]{table.In(), data.Clone(got).In()}
	for phrase, list := range map[string][]any{
		"element 1 is not one of the task's": {a.N, stranger, a.To},
		"is an Out":                          {a.N, a.From, a.From},
		"is an array of pointers to int32":   {a.From, a.From, a.To},
	} {
		failWith(t, runSequence(t, r, "batch", a, func(_ batchArgs, l *codelet.Launch) { l.Args(list...) }), codelet.ErrArgument, phrase)
	}
	failWith(t, runSequence(t, r, "square", a, func(a batchArgs, l *codelet.Launch) { l.Args(a.From, a.To) }), codelet.ErrArgument, "array of pointers")
}
