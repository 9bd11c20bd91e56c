package child

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

var errWrong = errors.New("the result differs from the serial loop's")

// request does what a server would: it opens a group, lends it data, and waits.
func (b *bench) request(state []cell, rounds int) error {
	g := b.rt.Group(b.ctx)
	defer g.Close()
	for i := range state {
		runtime.Submit(g, update0, reads0{rounds, data.WrapValue(&state[i]).InOut()})
	}
	return g.Wait()
}

func serially(updates, rounds int) (c cell) {
	for range updates {
		c.update(0, rounds)
	}
	return c
}

// groups has 64 goroutines each make requests of 10 independent tasks, one request at a time, on data of its own.
func groups(b *bench) error {
	const clients, tasks = 64, 10
	requests := b.numbers[0]
	rounds := b.numbers[1]
	state := make([][]cell, clients)
	serve := func(requests int) error {
		var all errgroup.Group
		for client := range state {
			all.Go(func() (err error) {
				own := append(make([]cell, 0, tasks), state[client]...)[:tasks]
				state[client] = own
				for i := 0; i < requests && err == nil; i++ {
					err = b.request(own, rounds)
				}
				return err
			})
		}
		return all.Wait()
	}
	if err := serve(requests / 4); err != nil {
		return err
	}
	began := time.Now()
	if err := serve(requests); err != nil {
		return err
	}
	took, want := time.Since(began), serially(requests/4+requests, rounds)
	if slices.ContainsFunc(slices.Concat(state...), func(c cell) bool { return c != want }) {
		return errWrong
	}
	return b.out.Encode(Sample{Figures: figures{"groups_per_ms": clients * float64(requests) / took.Seconds() / 1e3}})
}

// latency gives one empty task in turn to an idle runtime and to a new goroutine, and prints the median waits.
func latency(b *bench) error {
	const idle = 2 * time.Millisecond // long enough for workers and Go's own threads to park
	trials, state := b.numbers[0], make([]cell, 1)
	var task, goroutine []time.Duration
	for range trials {
		time.Sleep(idle)
		began := time.Now()
		if err := b.request(state, 0); err != nil {
			return err
		}
		task = append(task, time.Since(began))

		time.Sleep(idle)
		began = time.Now()
		done := make(chan struct{})
		go func() {
			state[0].update(0, 0)
			close(done)
		}()
		<-done
		goroutine = append(goroutine, time.Since(began))
	}
	if state[0] != serially(2*trials, 0) {
		return errWrong
	}
	slices.Sort(task)
	slices.Sort(goroutine)
	return b.out.Encode(Sample{Figures: figures{
		"task_us": task[trials/2].Seconds() * 1e6, "goroutine_us": goroutine[trials/2].Seconds() * 1e6,
	}})
}
