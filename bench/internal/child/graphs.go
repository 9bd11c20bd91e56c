package child

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/trace"
	"github.com/starling-go/starling/worker/cpu"
)

// The sizes, the task body and the patterns are those of peers/graphs.c.
const cells, lanes, width = 1 << 15, 1024, 64

// A cell has a cache line to itself.
type cell struct {
	v uint64
	_ [56]byte
}

func (c *cell) update(in uint64, rounds int) {
	x := c.v*31 + in + 1
	for range rounds {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	c.v = x
}

type (
	reads0 struct {
		Rounds int
		W      data.InOut[cell]
	}
	reads1 struct {
		Rounds int
		W      data.InOut[cell]
		A      data.In[cell]
	}
	reads2 struct {
		Rounds int
		W      data.InOut[cell]
		A, B   data.In[cell]
	}
	reads3 struct {
		Rounds  int
		W       data.InOut[cell]
		A, B, C data.In[cell]
	}
)

var (
	update0 = codelet.New("update0", cpu.Func(func(_ context.Context, t reads0) error {
		t.W.Value().update(0, t.Rounds)
		return nil
	}))
	update1 = codelet.New("update1", cpu.Func(func(_ context.Context, t reads1) error {
		t.W.Value().update(t.A.Value().v, t.Rounds)
		return nil
	}))
	update2 = codelet.New("update2", cpu.Func(func(_ context.Context, t reads2) error {
		t.W.Value().update(t.A.Value().v+t.B.Value().v, t.Rounds)
		return nil
	}))
	update3 = codelet.New("update3", cpu.Func(func(_ context.Context, t reads3) error {
		t.W.Value().update(t.A.Value().v+t.B.Value().v+t.C.Value().v, t.Rounds)
		return nil
	}))
)

// A graph's methods submit a pattern of at most so many tasks, and return how many it had.
type graph struct {
	g       *runtime.Group
	cell    []data.Handle[cell]
	rounds  int
	options []runtime.Option
}

func (p graph) submit(pattern string, tasks int) int {
	switch pattern {
	case "chain":
		return p.chains(1, tasks)
	case "lanes":
		return p.chains(lanes, tasks)
	case "wide":
		return p.chains(10*lanes, tasks)
	case "stencil":
		return p.stencil(tasks)
	}
	return p.cholesky(tasks)
}

func (p graph) chains(count, tasks int) int {
	for done := 0; done < tasks; done += count {
		for _, w := range p.cell[:min(count, tasks-done)] {
			runtime.Submit(p.g, update0, reads0{p.rounds, w.InOut()}, p.options...)
		}
	}
	return tasks
}

func (p graph) stencil(tasks int) int {
	from, to := p.cell[:width], p.cell[width:2*width]
	for range tasks / width {
		for i, w := range to {
			runtime.Submit(p.g, update3, reads3{p.rounds, w.InOut(), from[(i+width-1)%width].In(), from[i].In(), from[(i+1)%width].In()}, p.options...)
		}
		from, to = to, from
	}
	return tasks / width * width
}

// side is how many tiles the cholesky pattern has in each direction.
func side(tasks int) int {
	n := 1
	for (n+1)*(n+2)*(n+3)/6 <= tasks && (n+1)*(n+1) <= cells {
		n++
	}
	return n
}

func (p graph) cholesky(tasks int) int {
	n, c := side(tasks), p.cell
	for k := range n {
		runtime.Submit(p.g, update0, reads0{p.rounds, c[k*n+k].InOut()}, p.options...)
		for i := k + 1; i < n; i++ {
			runtime.Submit(p.g, update1, reads1{p.rounds, c[i*n+k].InOut(), c[k*n+k].In()}, p.options...)
		}
		for i := k + 1; i < n; i++ {
			runtime.Submit(p.g, update1, reads1{p.rounds, c[i*n+i].InOut(), c[i*n+k].In()}, p.options...)
			for j := k + 1; j < i; j++ {
				runtime.Submit(p.g, update2, reads2{p.rounds, c[i*n+j].InOut(), c[i*n+k].In(), c[j*n+k].In()}, p.options...)
			}
		}
	}
	return n * (n + 1) * (n + 2) / 6
}

// graphs times one pattern from its first Submit to the end of Wait, after a quarter-size warm-up.
//
// StarPU registers its handles before the clock starts and unregisters them after it stops.
// The equivalent is owned data, filled before and read after: a wrapped slice would be lent
// and handed back inside the timed region.
func graphs(b *bench) error { return b.timeGraph(variant{}) }

// variant is how a run differs from that of graphs.
type variant struct {
	traceFile string
	// wraps has the cells wrapped, so that lending them and handing them back is timed too.
	wraps   bool
	options []runtime.Option
}

func wrapped(b *bench) error { return b.timeGraph(variant{wraps: true}) }

func prioritized(b *bench) error {
	return b.timeGraph(variant{options: []runtime.Option{runtime.Priority(1)}})
}

// nested is graphs inside a task.
func nested(b *bench) error {
	g := b.rt.Group(b.ctx)
	runtime.Submit(g, codelet.New("outer", cpu.Func(func(ctx context.Context, _ struct{}) error {
		b.ctx = ctx
		return graphs(b)
	})), struct{}{})
	return g.Wait()
}

// underPolicy returns graphs on a runtime that has a policy.
func underPolicy(policy sched.Policy) func(*bench) error {
	return func(b *bench) (err error) {
		b.rt, err = runtime.New(runtime.Config{Policy: policy})
		if err != nil {
			return err
		}
		defer b.rt.Close()
		return graphs(b)
	}
}

// traced is graphs while a trace is recorded. A dropped event fails it, for that would cost less.
func traced(b *bench) error {
	folder, err := os.MkdirTemp("", "starling-bench")
	if err != nil {
		return err
	}
	return errors.Join(b.timeGraph(variant{traceFile: filepath.Join(folder, "trace.json")}), os.RemoveAll(folder))
}

func (b *bench) timeGraph(v variant) error {
	tasks := b.numbers[0]
	if tasks < width {
		return fmt.Errorf("TASKS must be at least %d", width)
	}
	used := lanes
	switch b.word {
	case "wide":
		used = 10 * lanes
	case "cholesky":
		used = side(tasks) * side(tasks)
	}
	p := graph{b.rt.Group(b.ctx), make([]data.Handle[cell], used), b.numbers[1], v.options}
	defer p.g.Close()
	for i := range p.cell {
		if v.wraps {
			p.cell[i] = data.WrapValue(new(cell))
			continue
		}
		p.cell[i] = data.New[cell](1)
		runtime.Fill(p.g, p.cell[i], cell{})
	}
	if v.traceFile != "" {
		if err := errors.Join(p.g.Wait(), b.rt.StartTrace(trace.Options{File: v.traceFile})); err != nil {
			return err
		}
	}
	p.submit(b.word, tasks/4)
	if err := p.g.Wait(); err != nil {
		return err
	}
	cost, err := perTask(p.g, func() int { return p.submit(b.word, tasks) })
	if err = errors.Join(err, b.rt.StopTrace()); err != nil {
		return err
	}
	if warnings := b.rt.Stats().Warnings; len(warnings) > 0 {
		return errors.New(warnings[0])
	}
	sum, got := uint64(0), make([]cell, 1)
	for i, h := range p.cell {
		if err := runtime.Read(p.g, h, got); err != nil {
			return err
		}
		sum += got[0].v * uint64(i+1)
	}
	return b.out.Encode(Sample{Figures: cost, Checksum: checksum(sum)})
}
