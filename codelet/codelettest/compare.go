package codelettest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/runtime"
)

// Tolerance is how far two floats may differ: by Absolute, or by Relative times the larger of their magnitudes.
// The zero value allows no difference. A NaN equals only a NaN, and values other than floats must always be equal.
// A uint16 is a float if a kernel takes it as a half or a bfloat16.
type Tolerance struct {
	_                  struct{}
	Absolute, Relative float64
}

// Compare runs one task of c on every implementation that this machine can run, under runtime.Config.Check, and compares what
// each writes with the result of the first: the CPU's, if there is one. A task that fails, a difference, or a float
// in an Out that no one wrote fails the test. It returns a line for each implementation that it had to skip, and one that says
// "nothing was compared" if fewer than two could run.
//
// Each task gets its own copy of the data, so that of args does not change. Data that a task reads must come from
// data.Wrap, or from a data.Clone that no runtime has used.
func Compare[A any](tb testing.TB, c *codelet.Codelet[A], args A, tolerance Tolerance) (skipped []string) {
	tb.Helper()
	definition := (*spec.Typed[A])(c).Codelet()
	err := c.Err()
	if err == nil && !(tolerance.Absolute >= 0 && tolerance.Relative >= 0) {
		err = fmt.Errorf("starling: the tolerance is %v and %v: neither may be negative or NaN", tolerance.Absolute, tolerance.Relative)
	}
	if err == nil {
		_, _, err = withOwnData(definition, args)
	}
	if err != nil {
		tb.Error(err)
		return nil
	}

	r := report{tb: tb, codelet: c.Name()}
	var reference *result
	var ran []string
	formats := sync.OnceValue(func() map[access.Identity]format { return formatsOf(definition, args) })
	try := func(name, on string, single *codelet.Codelet[A]) {
		tb.Helper()
		outputs, err := run(tb.Context(), single, args, on)
		got := &result{name, outputs}
		if err == nil {
			err = got.findUnwritten()
		}
		if err == nil && reference != nil {
			err = got.compare(reference, tolerance, formats)
		} else if err == nil {
			reference = got
		}
		if skipped := r.note(name, err); !skipped {
			ran = append(ran, name)
		}
	}
	for i, fn := range definition.Funcs {
		try(numbered("the CPU function", i, len(definition.Funcs)), device.CPU, alone[A](c.Name(), fn, nil))
	}
	for _, impl := range definition.Kernels {
		name := nameOf(definition, impl)
		places, err := placesOf(impl.Backend)
		r.note(name, err)
		for _, p := range places {
			if err := p.refusal(impl); err != nil {
				r.note(name+" on "+p.name, err)
			} else {
				try(name+" on "+p.name, p.name, alone[A](c.Name(), nil, impl))
			}
		}
	}
	if len(ran) == 0 {
		r.note("nothing was compared", skipf("no implementation can run here"))
	} else if len(ran) == 1 {
		r.note("nothing was compared", skipf("only %s can run here, so a wrong result would pass: give the codelet a second implementation that can, such as a CPU function", ran[0]))
	}
	return r.skipped
}

// run runs one task on copies of its data, and returns those that it may have written.
func run[A any](ctx context.Context, c *codelet.Codelet[A], args A, on string) ([]output, error) {
	own, outputs, err := withOwnData((*spec.Typed[A])(c).Codelet(), args)
	if err != nil {
		return nil, err
	}
	return outputs, withRuntime(func(rt *runtime.Runtime) error {
		g := rt.Group(ctx)
		runtime.Submit(g, c, own, runtime.On(on))
		err := g.Wait()
		if failure, is := errors.AsType[*runtime.TaskError](err); is && failure.Stack == "" { // the report names the codelet and the device
			return failure.Err
		}
		return err
	})
}
