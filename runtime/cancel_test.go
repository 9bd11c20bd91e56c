package runtime_test

import (
	"context"
	"fmt"
	goruntime "runtime"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type tallyArgs struct{ X data.Reduce[int] }

var tallier = codelet.New("count", cpu.Func(func(_ context.Context, a tallyArgs) error {
	*a.X.Value()++
	return nil
}))

// writers are the ways in which a group can change data, after some task.
var writers = map[string]func(*runtime.Group, data.Handle[int], runtime.Option){
	"InOut": func(g *runtime.Group, h data.Handle[int], o runtime.Option) {
		runtime.Submit(g, incrementer, incrementArgs{h.InOut()}, o)
	},
	"Out": func(g *runtime.Group, h data.Handle[int], o runtime.Option) {
		runtime.Submit(g, setter, setArgs{5, h.Out()}, o)
	},
	"Reduce": func(g *runtime.Group, h data.Handle[int], o runtime.Option) {
		runtime.Submit(g, tallier, tallyArgs{h.Reduce(data.Sum[int]())}, o)
	},
	"Fill": func(g *runtime.Group, h data.Handle[int], o runtime.Option) { runtime.Fill(g, h, 5, o) },
	"Copy": func(g *runtime.Group, h data.Handle[int], o runtime.Option) {
		runtime.Copy(g, h, data.Clone(make([]int, h.Len())), o)
	},
}

// untilCancelled submits a task that fails when its group is cancelled, as one that reads a request does.
func untilCancelled(g *runtime.Group) runtime.Option {
	return runtime.After(runtime.Submit(g, waiter, step{Do: func(ctx context.Context, _ step) error {
		<-ctx.Done()
		return ctx.Err()
	}}))
}

func TestACancelledGroupSparesDataThatItHasNotChanged(t *testing.T) {
	for name, write := range writers {
		for _, early := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", cancelled before Submit: ", early), func(t *testing.T) {
				rt, x := start(t, runtime.Config{}), data.Clone([]int{41})
				ctx, cancel := context.WithCancel(t.Context())
				g, other := rt.Group(ctx), rt.Group(t.Context())
				increment(g, x)
				succeed(t, g.Wait()) // what it changed before a Wait does not count
				if early {
					cancel()
				}
				write(g, x, untilCancelled(g))
				increment(other, x)
				cancel()
				failWith(t, g.Wait(), context.Canceled)
				equal(t, "the value", valueOf(t, other, x), 43)
				succeed(t, other.Wait())
			})
		}
	}
}

func TestACancelledGroupSpoilsDataThatItChangedInPart(t *testing.T) {
	for name, write := range writers {
		for _, early := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", cancelled before Submit: ", early), func(t *testing.T) {
				rt, x := start(t, runtime.Config{}), data.Clone([]int{1, 1})
				ctx, cancel := context.WithCancel(t.Context())
				g, other, halves := rt.Group(ctx), rt.Group(t.Context()), x.Tiles(1)
				increment(g, halves.At(0))
				increment(other, halves.At(0)) // another author in between hides nothing
				valueOf(t, other, halves.At(0))
				if early {
					cancel()
				}
				write(g, halves.At(1), untilCancelled(g))
				cancel()
				failWith(t, g.Wait(), context.Canceled)
				got := make([]int, 2)
				failWith(t, runtime.Read(other, x, got), runtime.ErrSpoiled)
				succeed(t, runtime.Salvage(other, x))
				succeed(t, runtime.Read(other, x, got))
				equal(t, "what was salvaged", [2]int(got), [2]int{3, 1})
			})
		}
	}
}

func TestARacingCancellationLeavesOneUpdateDoneOrUndone(t *testing.T) {
	rt, x := start(t, runtime.Config{}), data.Clone([]int{0})
	other, ran := rt.Group(t.Context()), 0
	for i := range 2000 {
		ctx, cancel := context.WithCancel(t.Context())
		g := rt.Group(ctx)
		if i%2 == 0 {
			update(g, x, func(_ context.Context, x []int) error { x[0]++; ran++; return nil })
			for range i % 50 {
				goruntime.Gosched()
			}
		} else {
			go cancel()
			if runtime.Write(g, x, []int{ran + 1}) == nil {
				ran++
			}
		}
		cancel()
		failWith(t, g.Wait(), context.Canceled)
		equal(t, "the value", valueOf(t, other, x), ran)
	}
	succeed(t, other.Wait())
}

func TestACancelledFirstWriteLeavesNothingToRead(t *testing.T) {
	rt, blank, refused := start(t, runtime.Config{}), data.New[int](1), data.Clone([]int{1})
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	runtime.Submit(other, setter, setArgs{1, refused.Out()}, runtime.On("cuda"))
	failWith(t, other.Wait(), runtime.ErrNoDevice)
	after := untilCancelled(g)
	writers["Out"](g, blank, after)
	writers["Out"](g, refused, after)
	g.Close()
	failWith(t, runtime.Read(other, blank, []int{0}), runtime.ErrSpoiled)
	failWith(t, runtime.Salvage(other, blank), runtime.ErrSpoiled, "never had contents")
	failWith(t, runtime.Read(other, refused, []int{0}), runtime.ErrSpoiled)
}

func TestAWriteOfTheWrongLengthSpoilsDataOnlyForItsOwnGroup(t *testing.T) {
	rt, x, result := start(t, runtime.Config{}), data.Clone([]int{41}), []int{0}
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	add(g, x, data.Wrap([]int{0})) // so that the next such task would take the short path
	failWith(t, runtime.Write(g, x, []int{5, 6}), nil, "has 2 elements")
	add(g, x, data.Wrap(result))
	increment(g, x)
	equal(t, "what another group reads", valueOf(t, other, x), 41)
	failWith(t, g.Wait(), nil, "has 2 elements")
	equal(t, "the result of a task that needed the Write", result[0], 0)

	halves := data.Clone([]int{1, 1}).Tiles(1)
	increment(g, halves.At(0))
	failWith(t, runtime.Write(g, halves.At(1), nil), nil, "has 0 elements")
	failWith(t, runtime.Read(other, halves.At(1), []int{0}), runtime.ErrSpoiled)
}

func TestSalvageGivesBackWhatNoTaskTouched(t *testing.T) {
	rt := start(t, runtime.Config{})
	g, other := rt.Group(t.Context()), rt.Group(t.Context())
	touched, skipped, refused := data.Clone([]int{1, 1}), data.Clone([]int{2}), data.Clone([]int{3})
	first, second := touched.Tiles(1).At(0), touched.Tiles(1).At(1)
	update(g, first, broken)
	add(g, first, skipped)
	add(g, skipped, first) // which does not make that salvageable
	runtime.Submit(g, incrementer, incrementArgs{refused.InOut()}, runtime.On("cuda"))
	runtime.Submit(g, incrementer, incrementArgs{second.InOut()}, runtime.On("cuda"))
	failWith(t, g.Wait(), errBroken)
	for want, h := range map[int]data.Handle[int]{2: skipped, 3: refused} {
		failWith(t, runtime.Read(other, h, []int{0}), runtime.ErrSpoiled)
		succeed(t, runtime.Salvage(other, h))
		equal(t, "the salvaged value", valueOf(t, other, h), want)
	}
	failWith(t, runtime.Salvage(other, touched), runtime.ErrSpoiled, "may have changed")
	failWith(t, runtime.Read(other, second, []int{0}), runtime.ErrSpoiled)
	succeed(t, runtime.Salvage(other, second))
	failWith(t, runtime.Salvage(other, data.New[int](1)), nil, "never been written")
}

// The other group's task ends only after Wait has returned, so a Wait that needed it would hang.
func TestACancelledGroupWaitsForNoOtherGroup(t *testing.T) {
	for name, c := range map[string]struct {
		stuck, own *codelet.Codelet[step]
		shared     bool
	}{
		"for a worker":         {stepper, stepper, false},
		"for a blocking place": {waiter, waiter, false},
		"for data":             {waiter, stepper, true},
	} {
		t.Run(name, func(t *testing.T) {
			rt, stuck := start(t, runtime.Config{Workers: 1, MaxBlocking: 1}), newGate()
			ctx, cancel := context.WithCancel(t.Context())
			g, other, values := rt.Group(ctx), rt.Group(t.Context()), []int{7}
			x, lent := jamWith(other, c.stuck, stuck), data.Wrap(values)
			task := step{InOut: []data.InOut[int]{lent.InOut()}, Do: func(context.Context, step) error { return errBroken }}
			if c.shared {
				task.InOut = append(task.InOut, x.InOut())
			}
			runtime.Submit(g, c.own, task)
			increment(other, x)
			go cancel()
			failWith(t, g.Wait(), context.Canceled)

			values[0]++
			increment(other, lent)
			stuck.open()
			equal(t, "the shared value", valueOf(t, other, x), 1)
			succeed(t, other.Wait())
			equal(t, "the slice, lent again", values[0], 9)
		})
	}
}

func TestReadWriteAndFreeNeedNoBlockingPlace(t *testing.T) {
	rt, stuck := start(t, runtime.Config{MaxBlocking: 1}), newGate()
	g, other, x := rt.Group(t.Context()), rt.Group(t.Context()), data.New[int](1)
	jamWith(other, waiter, stuck)
	succeed(t, runtime.Write(g, x, []int{4}))
	equal(t, "the value", valueOf(t, g, x), 4)
	runtime.Free(g, x)
	succeed(t, g.Wait())
	stuck.open()
	succeed(t, other.Wait())
}
