package runtime_test

import (
	"context"
	"errors"
	goruntime "runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestAFailureSpoilsOnlyWhatDependsOnIt(t *testing.T) {
	g := open(t, runtime.Config{})
	bad, dependent, other, healed, healedUser := []int{1}, []int{10}, []int{100}, []int{0}, []int{0}
	b, d, o, h := data.Wrap(bad), data.Wrap(dependent), data.Wrap(other), data.Wrap(healed)
	update(g, b, broken)
	add(g, b, d)
	add(g, b, h)
	add(g, o, d)
	increment(g, o)
	set(g, h, 7)
	add(g, h, data.Wrap(healedUser))

	err := g.Wait()
	failure, ok := errors.AsType[*runtime.TaskError](err)
	if !ok || *failure != (runtime.TaskError{Codelet: "step", Device: "cpu", Err: errBroken}) || err.Error() != failure.Error() {
		t.Fatalf("got %v, want the root cause alone", err)
	}
	equal(t, "the dependent", dependent[0], 10)
	equal(t, "the unrelated value", other[0], 101)
	equal(t, "what read the healed value", healedUser[0], 7)

	add(g, b, d)
	succeed(t, g.Wait())
	equal(t, "the dependent, once Wait has cleared the marks", dependent[0], 11)
}

func panicInHere(context.Context) error { panic(errBroken) }

func TestPanicsAndGoexitAreTaskErrors(t *testing.T) {
	g := open(t, runtime.Config{Workers: 1})
	do(g, panicInHere, runtime.Label("third"))
	failWith(t, g.Wait(), errBroken, `codelet "step", task "third", on cpu`, "panicInHere")

	do(g, func(context.Context) error { goruntime.Goexit(); return nil })
	failWith(t, g.Wait(), nil, "runtime.Goexit")

	runtime.Submit(g, waiter, step{Do: func(context.Context, step) error { panic("on the sideline") }})
	failWith(t, g.Wait(), nil, "on the sideline")

	values := []int{0}
	increment(g, data.Wrap(values))
	succeed(t, g.Wait())
	equal(t, "a later task's result", values[0], 1)
}

func TestWaitBoundsItsReport(t *testing.T) {
	g := open(t, runtime.Config{})
	for i := range 1000 {
		do(g, func(context.Context) error { return errBroken }, runtime.Label(strconv.Itoa(i)))
	}
	err := g.Wait()
	failWith(t, err, errBroken, "and 984 more failures")
	equal(t, "the causes listed", strings.Count(err.Error(), errBroken.Error()), 16)
}

func TestAfterPassesOnAFailure(t *testing.T) {
	g := open(t, runtime.Config{})
	never := func(context.Context) error { t.Error("a task ran after one that failed"); return nil }
	failed := do(g, func(context.Context) error { return errBroken })
	do(g, never, runtime.After(do(g, never, runtime.After(failed))))
	do(g, never, runtime.After(do(g, never, runtime.On("cuda"))))
	failWith(t, errors.Join(g.Wait()), errBroken, "no implementation for cuda")
}

func TestDataSpoiledThroughAfterKeepsTheCause(t *testing.T) {
	for cause, on := range map[error]string{errBroken: "cpu", runtime.ErrNoDevice: "cuda"} {
		g, x := open(t, runtime.Config{}), data.New[int](1)
		failed := do(g, func(context.Context) error { return errBroken }, runtime.On(on))
		runtime.Submit(g, setter, setArgs{1, x.Out()}, runtime.After(failed))
		failWith(t, g.Wait(), cause)
		failWith(t, runtime.Read(g, x, []int{0}), cause, "spoiled by an earlier failure")
	}
}

func TestAfterFindsARefusalAmongManyCauses(t *testing.T) {
	for _, earlier := range []int{15, 16} {
		g, x := open(t, runtime.Config{}), data.New[int](1)
		for range earlier {
			runtime.Submit(g, setter, setArgs{})
		}
		refused := do(g, func(context.Context) error { return nil }, runtime.On("cuda"))
		runtime.Submit(g, setter, setArgs{1, x.Out()}, runtime.After(refused))
		if g.Wait() == nil {
			t.Error("Wait reported nothing")
		}
		failWith(t, runtime.Read(g, x, []int{0}), runtime.ErrSpoiled, "no implementation for cuda")
	}
}

func TestErrTellsAProducerToStop(t *testing.T) {
	g := open(t, runtime.Config{})
	equal(t, "Err of a new group", g.Err(), nil)
	for g.Err() == nil {
		do(g, func(context.Context) error { return errBroken })
	}
	failWith(t, g.Err(), errBroken)
	failWith(t, g.Wait(), errBroken)
	equal(t, "Err after Wait", g.Err(), nil)
}

func TestOwnedDataStaysSpoiledUntilItIsWritten(t *testing.T) {
	rt := start(t, runtime.Config{})
	first, second, x := rt.Group(t.Context()), rt.Group(t.Context()), data.Clone([]int{1})
	update(first, x, broken)
	failWith(t, runtime.Read(first, x, make([]int, 1)), errBroken)
	failWith(t, first.Wait(), errBroken)

	increment(second, x)
	err := second.Wait()
	failWith(t, err, runtime.ErrSpoiled, `"increment"`)
	failWith(t, err, errBroken)

	succeed(t, runtime.Write(second, x, []int{5}))
	increment(second, x)
	equal(t, "the healed value", valueOf(t, second, x), 6)
	succeed(t, second.Wait())
}

func TestCancellationSkipsWhatHasNotStarted(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	g, values := start(t, runtime.Config{Window: 4}).Group(ctx), []int{0}
	x := data.Wrap(values)
	update(g, x, func(ctx context.Context, x []int) error {
		cancel(errBroken)
		<-ctx.Done()
		x[0] = 50 // a running task still has its data
		return nil
	})
	for range 100 {
		increment(g, x)
	}
	err := g.Wait()
	failWith(t, err, context.Canceled)
	failWith(t, err, errBroken)
	equal(t, "the value", values[0], 50)
}

func TestCancellationFreesASubmitterFromAFullWindow(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	g, stuck := start(t, runtime.Config{Window: 1}).Group(ctx), newGate()
	do(g, stuck.pass)
	<-stuck.reached
	go cancel()
	do(g, func(context.Context) error { t.Error("a cancelled task ran"); return nil })
	stuck.open()
	failWith(t, g.Wait(), context.Canceled)
}

func TestGroupsKeepTheirCancellationsToThemselves(t *testing.T) {
	rt, slow := start(t, runtime.Config{Workers: 2}), newGate()
	ctx, cancel := context.WithCancel(t.Context())
	steady, fickle := rt.Group(t.Context()), rt.Group(ctx)
	table, written := data.Clone([]int{1}), data.Clone([]int{1})
	update(steady, table, slow.passWith)
	set(fickle, written, 2)
	valueOf(t, fickle, written)
	add(fickle, table, written)
	cancel()
	slow.open()
	failWith(t, fickle.Wait(), context.Canceled)

	equal(t, "the data that a cancelled task would have read", valueOf(t, steady, table), 1)
	increment(steady, written)
	err := steady.Wait()
	if failWith(t, err, runtime.ErrSpoiled); errors.Is(err, context.Canceled) {
		t.Errorf("another group's cancellation passes for this one's: %v", err)
	}
}

func TestCheckFindsTasksThatBreakTheirModes(t *testing.T) {
	g, values := open(t, runtime.Config{Check: true}), []int{1, 2}
	x := data.Wrap(values, data.Name("table"))
	read(g, x, func(_ context.Context, x []int) error { x[1]++; return nil })
	failWith(t, g.Wait(), nil, `changed data "table"`, "InOut")
	equal(t, "the In", values[1], 2)

	runtime.Submit(g, stepper, step{Out: []data.Out[int]{x.Out()}, Do: func(_ context.Context, s step) error {
		s.Out[0].Slice()[0] = 0
		return nil
	}})
	succeed(t, g.Wait())
	equal(t, "the unwritten part of an Out", values[1], -1)
}
