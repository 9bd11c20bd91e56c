package runtime_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

func TestAnErrorNamesNoTaskOfAnotherGroup(t *testing.T) {
	rt, x := start(t, runtime.Config{}), data.Clone([]int{0})
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	runtime.Submit(other, stepper, step{InOut: []data.InOut[int]{x.InOut()}, Do: func(context.Context, step) error {
		panic(&fs.PathError{Op: "open", Path: "secret", Err: errBroken})
	}}, runtime.Label("secret"))
	failWith(t, other.Wait(), errBroken)
	increment(g, x)
	for _, err := range []error{runtime.Read(g, x, []int{0}), runtime.Salvage(g, x), g.Wait()} {
		failWith(t, err, runtime.ErrSpoiled, "another group")
		failWith(t, err, errBroken)
		own, _ := errors.AsType[*runtime.TaskError](err)
		_, foreignTask := errors.AsType[*runtime.TaskError](own.Err)
		_, foreignCause := errors.AsType[*fs.PathError](err)
		if foreignTask || foreignCause || strings.Contains(err.Error(), "secret") {
			t.Errorf("the other group's failure shows in: %v", err)
		}
	}
}

func TestAnOverdueTasksErrorNamesNoFollowerInAnotherGroup(t *testing.T) {
	stuck, told := newGate(), make(chan runtime.RunningTask, 1)
	rt := start(t, runtime.Config{Overdue: func(task runtime.RunningTask) {
		select {
		case told <- task:
			stuck.open()
		default:
		}
	}})
	ctx, cancel := context.WithCancel(t.Context())
	g, other := rt.Group(ctx), rt.Group(t.Context())
	runtime.Submit(other, incrementer, incrementArgs{jam(g, stuck).InOut()}, runtime.Label("secret"))
	cancel()
	err := g.Wait()
	failWith(t, err, context.Canceled, "jammed")
	succeed(t, other.Wait())
	equal(t, "whether the error names it", strings.Contains(err.Error(), "secret"), false)
	equal(t, "whether Overdue is told of it", strings.Contains((<-told).String(), "secret"), true)
}

func TestAContextThatOutlivesItsTaskNestsInNoOther(t *testing.T) {
	for _, c := range []*codelet.Codelet[step]{stepper, waiter} {
		rt, second := start(t, runtime.Config{Workers: 1, MaxBlocking: 1}), newGate()
		g := rt.Group(t.Context())
		var kept []context.Context
		for range 600 { // past the first blocks of contexts
			runtime.Submit(g, c, step{Do: func(ctx context.Context, _ step) error {
				kept = append(kept, context.WithoutCancel(ctx))
				return nil
			}})
		}
		runtime.Submit(g, c, step{Do: func(ctx context.Context, _ step) error { return second.pass(ctx) }}, runtime.Priority(-1))
		<-second.reached
		var background []*runtime.Group
		for _, ctx := range kept {
			background = append(background, rt.Group(ctx))
			do(background[len(background)-1], func(context.Context) error { return errBroken })
		}
		second.open()
		succeed(t, g.Wait())
		for _, job := range background {
			failWith(t, job.Wait(), errBroken)
		}
	}
}

func TestASliceOnLoanIsRefusedElsewhere(t *testing.T) {
	rt, stuck := start(t, runtime.Config{}), newGate()
	g, other, written, shared := rt.Group(t.Context()), rt.Group(t.Context()), []int{10, 20, 30}, []int{1}
	read(g, data.Wrap(shared), ignore)
	update(g, data.Wrap(written[1:2]), stuck.passWith)
	<-stuck.reached
	for _, user := range []*runtime.Group{g, other} {
		failWith(t, runtime.Write(user, data.New[int](2), written[:2]), runtime.ErrOverlap, "runtime.Copy")
		failWith(t, runtime.Read(user, data.Clone([]int{99}), written[1:2]), runtime.ErrOverlap)
		failWith(t, runtime.Read(user, data.Clone([]int{99}), shared), runtime.ErrOverlap)
		failWith(t, runtime.Read(user, data.Clone(written), make([]int, 3)), runtime.ErrOverlap, "cloned")
		succeed(t, runtime.Write(user, data.New[int](1), shared))
		equal(t, "a clone whose gap is lent", valueOf(t, user, data.Clone(written, data.Shape(2, 1), data.Strides(2))), 10)
	}
	stuck.open()
	failWith(t, g.Wait(), runtime.ErrOverlap)
	equal(t, "the slices", [2]int{written[1], shared[0]}, [2]int{20, 1})
}

func TestATaskMayCloneReadAndWriteItsOwnSlices(t *testing.T) {
	rt, values := start(t, runtime.Config{}), []int{1}
	g := rt.Group(t.Context())
	update(g, data.Wrap(values), func(ctx context.Context, own []int) error {
		for _, inner := range []*runtime.Group{rt.Group(ctx), rt.Group(t.Context())} {
			cloned := make(chan data.Handle[int])
			go func() { cloned <- data.Clone(own) }()
			sum := <-cloned
			add(inner, data.Clone(own), sum)
			if err := errors.Join(runtime.Read(inner, sum, own), runtime.Write(inner, sum, own), inner.Wait()); err != nil {
				return err
			}
		}
		nested := rt.Group(ctx)
		increment(nested, data.Wrap(own))
		failWith(t, runtime.Write(nested, data.New[int](1), own), runtime.ErrOverlap)
		failWith(t, runtime.Read(nested, data.Clone(own), []int{0}), runtime.ErrOverlap)
		failWith(t, nested.Wait(), runtime.ErrOverlap)
		return nil
	})
	succeed(t, g.Wait())
	equal(t, "the value", values[0], 5)
}

func TestAnIdentityThatCopiesWouldShareIsRefused(t *testing.T) {
	type counts struct{ ByWord map[string]int }
	type args struct{ X data.Reduce[counts] }
	fold := codelet.New("merge", cpu.Func(func(context.Context, data.Fold[counts]) error { return nil }))
	count := codelet.New("count", cpu.Func(func(context.Context, args) error { return nil }))
	g := open(t, runtime.Config{})
	runtime.Submit(g, count, args{data.CloneValue(counts{}).Reduce(codelet.NewReducer(counts{}, fold))})
	succeed(t, g.Wait())
	runtime.Submit(g, count, args{data.CloneValue(counts{}).Reduce(codelet.NewReducer(counts{map[string]int{}}, fold))})
	failWith(t, g.Wait(), nil, "map[string]int", "use nil")
}
