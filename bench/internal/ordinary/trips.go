package ordinary

import (
	"golang.org/x/sync/errgroup"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// launchAndRead waits for each kernel's result before it submits the next.
func launchAndRead(t *trial, n []int) {
	x, y := filled(n[0], 1), filled(n[0], 0)
	got, launches := make([]float32, n[0]), 0
	t.timed(n[1], func(g *runtime.Group) {
		for range n[1] {
			t.add(g, axpy, x, y)
			launches++
			t.check(runtime.Read(g, y, got))
			t.check(allEqual(got[:1], launches))
		}
	})
	t.check(allEqual(got, launches))
	free(t, x)
	free(t, y)
}

// requests has clients that each open one group after another. A group uploads a slice, runs a kernel and downloads.
func requests(t *trial, n []int) {
	clients, each := n[1], n[2]
	x, ys := filled(n[0], 1), make([][]float32, clients)
	for i := range ys {
		ys[i] = make([]float32, n[0])
	}
	serve := func(y []float32) error {
		for range each {
			g := t.rt.Group(t.ctx)
			t.add(g, axpy, x, data.Wrap(y))
			if err := g.Wait(); err != nil {
				return err
			}
		}
		return nil
	}
	t.timed(clients*each, func(*runtime.Group) {
		var all errgroup.Group
		for _, y := range ys {
			all.Go(func() error { return serve(y) })
		}
		t.check(all.Wait())
	})
	for _, y := range ys {
		t.check(allEqual(y, rounds*each))
	}
	free(t, x)
}
