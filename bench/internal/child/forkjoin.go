package child

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// The programs in this file are those of peers/forkjoin.cpp.

type fibArgs struct {
	N   int
	Out data.Out[int]
}

var fibTask = codelet.New("fib", cpu.Recursive(func(ctx context.Context, self *codelet.Codelet[fibArgs], a fibArgs) error {
	if a.N < 2 {
		*a.Out.Value() = a.N
		return nil
	}
	var x, y int
	g := runtime.Nested(ctx)
	runtime.Submit(g, self, fibArgs{a.N - 1, data.WrapValue(&x).Out()})
	runtime.Submit(g, self, fibArgs{a.N - 2, data.WrapValue(&y).Out()})
	err := g.Wait()
	*a.Out.Value() = x + y
	return err
}))

func fibInGoroutines(n int) int {
	if n < 2 {
		return n
	}
	var (
		x, y int
		both sync.WaitGroup
	)
	both.Go(func() { x = fibInGoroutines(n - 1) })
	both.Go(func() { y = fibInGoroutines(n - 2) })
	both.Wait()
	return x + y
}

// fibCalls returns how many calls the recursion makes.
func fibCalls(n int) int {
	before, calls := 1, 1
	for range n - 1 {
		before, calls = calls, before+calls+1
	}
	return calls
}

func (b *bench) fibInTasks(n int) (result int, err error) {
	g := b.rt.Group(b.ctx)
	runtime.Submit(g, fibTask, fibArgs{n, data.WrapValue(&result).Out()})
	err = g.Wait()
	return result, err
}

// fib times a recursion that forks at every call, with no cut-off.
func (b *bench) fib(compute func(n int) (int, error)) error {
	n, result := b.numbers[0], 0
	if n > 40 {
		return errors.New("the SIZE of fib must be at most 40")
	}
	once := func() (err error) {
		result, err = compute(n)
		return err
	}
	return b.repeat(fibCalls(n), once, func() uint64 { return uint64(result) })
}

const blockLength = 1 << 15

func bump(xs []float32) {
	for i := range xs {
		xs[i]++
	}
}

type bumpArgs struct{ X data.InOut[float32] }

var bumpTask = codelet.New("bump", cpu.Func(func(_ context.Context, a bumpArgs) error {
	bump(a.X.Slice())
	return nil
}))

func (b *bench) bumpInTasks(xs []float32) error {
	g, blocks := b.rt.Group(b.ctx), data.Wrap(xs).Tiles(blockLength)
	for i := range blocks.Count(0) {
		runtime.Submit(g, bumpTask, bumpArgs{blocks.At(i).InOut()})
	}
	return g.Wait()
}

func bumpInGoroutines(xs []float32) error {
	var all sync.WaitGroup
	for block := range slices.Chunk(xs, blockLength) {
		all.Go(func() { bump(block) })
	}
	all.Wait()
	return nil
}

// loop times adding one to each element of a slice, in short blocks, and waiting for that.
func (b *bench) loop(bumpAll func([]float32) error) error {
	xs := make([]float32, b.numbers[0]*blockLength)
	return b.repeat(1, func() error { return bumpAll(xs) }, func() (sum uint64) {
		for _, x := range xs {
			sum += uint64(x)
		}
		return sum
	})
}

// rerun times a chain of empty tasks that has been recorded.
func (b *bench) rerun() error {
	var state cell
	tasks, h := b.numbers[0], data.WrapValue(&state)
	recording, err := runtime.Record(func(g *runtime.Group) { graph{g: g, cell: []data.Handle[cell]{h}}.chains(1, tasks) })
	if err != nil {
		return err
	}
	g := b.rt.Group(b.ctx)
	once := func() error {
		runtime.Replay(g, recording)
		return g.Wait()
	}
	return b.repeat(tasks, once, func() uint64 { return state.v })
}

// repeat calls once TIMES times to warm up, and as often again against the clock. It prints the time for each of a call's pieces.
func (b *bench) repeat(pieces int, once func() error, sum func() uint64) error {
	times := b.numbers[1]
	return b.warmThenSample(1, func() (Sample, error) {
		began := time.Now()
		for range times {
			if err := once(); err != nil {
				return Sample{}, err
			}
		}
		each := float64(time.Since(began)) / float64(times) / float64(pieces)
		return Sample{Figures: figures{"ns": each}, Checksum: checksum(sum())}, nil
	})
}

func forkJoin(b *bench) error {
	switch b.word {
	case "fib":
		return b.fib(b.fibInTasks)
	case "loop":
		return b.loop(b.bumpInTasks)
	}
	return b.rerun()
}

func forkJoinInGoroutines(b *bench) error {
	if b.word == "fib" {
		return b.fib(func(n int) (int, error) { return fibInGoroutines(n), nil })
	}
	return b.loop(bumpInGoroutines)
}
