package groups

import (
	"context"
	"errors"
	"log"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernelgen/vet/testdata/library"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

var (
	ctx context.Context
	rt  *runtime.Runtime
	h   data.Handle[float32]
)

func load() error { return nil }

func forgotten() {
	g := rt.Group(ctx) // want `groups: group g is never waited for or closed, .*: call g.Wait\(\), or defer g.Close\(\)`
	runtime.Submit(g, library.Axpy, library.Args{})
}

func onlyRead(got []float32) error {
	n, job := 1, rt.Group(ctx) // want `group job is never waited for`
	runtime.Fill(job, h, float32(n))
	log.Print(job.Stats(), job.Err())
	return runtime.Read(job, h, got)
}

func inACluster(c *cluster.Cluster) {
	var g = c.Group(ctx) // want `group g is never waited for`
	runtime.Fill(g, h, 0)
}

func unnamed() {
	runtime.Fill(rt.Group(ctx), h, 0) // want `this group is never waited for or closed, .*: keep it in a variable`
}

func throughHelpers() {
	g := rt.Group(ctx) // want `group g is never waited for`
	twice := func() { add(g) }
	twice()
}

func add(g *runtime.Group) { library.Add(g, h, h) }

func submitsAfterWait() error {
	g := rt.Group(ctx)
	add(g)
	if err := g.Wait(); err != nil {
		return err
	}
	runtime.Fill(g, h, 0)
	return nil // want `groups: the function returns with group g not waited for since the task on line 60, .*: call g.Wait\(\) first, or defer g.Close\(\)`
}

func returnsEarly(n int) error {
	g := rt.Group(ctx)
	for range n {
		if err := load(); err != nil {
			return err // want `returns with group g not waited for`
		}
		add(g)
	}
	return g.Wait()
}

func fallsOffTheEnd() {
	g := rt.Group(ctx)
	_ = g.Wait()
	runtime.Fill(g, h, 0)
} // want `returns with group g not waited for`

// The rest is correct.

func deferred() error {
	g := rt.Group(ctx)
	defer g.Close()
	add(g)
	if err := load(); err != nil {
		return err
	}
	return g.Wait()
}

func deferredInAClosure() (err error) {
	g := rt.Group(ctx)
	defer func() { err = errors.Join(err, g.Wait()) }()
	add(g)
	return load()
}

func failsBeforeAnyTask() error {
	g := rt.Group(ctx)
	if err := load(); err != nil {
		return err
	}
	add(g)
	return library.Finish(g)
}

func closesOnEachWayOut() error {
	g := rt.Group(ctx)
	add(g)
	if err := load(); err != nil {
		g.Close()
		return err
	}
	if err := load(); err != nil {
		log.Fatal(err)
		return err
	}
	return g.Wait()
}

func waitsOnlyIfItSubmitted(jobs []int, wanted bool) error {
	g := rt.Group(ctx)
	for range jobs {
		add(g)
	}
	if len(jobs) == 0 {
		return nil
	}
	if wanted {
		add(g)
	}
	if len(jobs) > 0 {
		return g.Wait()
	}
	return nil
}

func waitsAtTheLastTurn(n int) {
	g := rt.Group(ctx)
	for i := range n {
		add(g)
		if i == n-1 {
			_ = g.Wait()
		}
	}
}

func ownsItsRuntime() error {
	own, _ := runtime.New(runtime.Config{})
	defer own.Close()
	g := own.Group(ctx)
	add(g)
	if err := load(); err != nil {
		return err
	}
	return g.Wait()
}

func leavesItToTheRuntime() error {
	add(rt.Group(ctx))
	return rt.Close()
}

func inACallback(asTask func(func(context.Context))) {
	asTask(func(ctx context.Context) { add(rt.Group(ctx)) })
}

type job struct{ g *runtime.Group }

func handsItOn(t *testing.T, groups chan *runtime.Group, use func(*runtime.Group)) (*runtime.Group, job) {
	a, b, c, d, e, f, g := rt.Group(ctx), rt.Group(ctx), rt.Group(ctx), rt.Group(ctx), rt.Group(ctx), rt.Group(ctx), rt.Group(ctx)
	add(a)
	add(b)
	add(c)
	add(d)
	add(e)
	add(f)
	add(g)
	t.Cleanup(a.Close)
	groups <- b
	use(c)
	library.Keep(d)
	go func() { _ = e.Wait() }()
	return f, job{g}
}

func namedResult() (g *runtime.Group) {
	g = rt.Group(ctx)
	add(g)
	return
}

func notItsOwn(j job) {
	g := j.g
	add(g)
}

func recursive(g *runtime.Group, n int) {
	if n == 0 {
		_ = g.Wait()
		return
	}
	add(g)
	recursive(g, n-1)
}

func throughRecursion() { recursive(rt.Group(ctx), 3) }

func givenNoTasks(got []float32) error { return runtime.Read(rt.Group(ctx), h, got) }

// A task waits for the groups that are nested in it.
var nested = codelet.New("nested", cpu.Func(func(ctx context.Context, _ int) error {
	g := rt.Group(ctx)
	add(g)
	split(ctx)
	return nil
}))

func split(ctx context.Context) {
	g := rt.Group(ctx)
	add(g)
}

func TaskOfAnotherPackage(ctx context.Context, _ library.Args) error {
	add(rt.Group(ctx))
	return nil
}
