package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

// failBelow returns a task that is levels above the leaves of a tree. Each task passes its nested group's error through wrap.
func failBelow(levels, children int, leaf func() error, wrap func(level int, err error) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if levels == 0 {
			return leaf()
		}
		g := runtime.Nested(ctx)
		for range children {
			do(g, failBelow(levels-1, children, leaf, wrap))
		}
		return wrap(levels, g.Wait())
	}
}

func asItIs(_ int, err error) error { return err }

// discreetError wraps an error without quoting it.
type discreetError struct{ error }

func (discreetError) Error() string   { return "try later" }
func (e discreetError) Unwrap() error { return e.error }

func TestNestedFailuresLeadWithTheirCause(t *testing.T) {
	leaf := func() error { return errBroken }
	cause := `starling: codelet "step", on cpu: ` + errBroken.Error()
	for want, task := range map[string]func(context.Context) error{
		cause + ` (passed up to codelet "step", task "top")`:                               failBelow(1, 1, leaf, asItIs),
		cause + ` (passed up 300 levels to codelet "step", task "top")`:                    failBelow(300, 1, leaf, asItIs),
		cause + ` (243 times; the first passed up 5 levels to codelet "step", task "top")`: failBelow(5, 3, leaf, asItIs),
		cause + ` (passed up 50 levels to codelet "step", task "top"; level 1; level 2; level 50)`: failBelow(50, 1, leaf, func(level int, err error) error {
			return fmt.Errorf("level %d: %w", level, err)
		}),
		`starling: codelet "step", task "top", on cpu: try later`: failBelow(1, 1, leaf, func(_ int, err error) error { return discreetError{err} }),
	} {
		g := open(t, runtime.Config{})
		do(g, task, runtime.Label("top"))
		err := g.Wait()
		failWith(t, err, errBroken)
		equal(t, "the text", err.Error(), want)
		outermost, _ := errors.AsType[*runtime.TaskError](err)
		equal(t, "the outermost task", outermost.Label, "top")
		_, found := errors.AsType[*runtime.TaskError](outermost.Err)
		equal(t, "whether it leads to the next", found, true)
	}
}

func TestATreeOfFailuresListsSixteen(t *testing.T) {
	g := open(t, runtime.Config{})
	var leaves atomic.Int32
	do(g, failBelow(7, 2, func() error { return fmt.Errorf("leaf %d: %w", leaves.Add(1), errBroken) }, asItIs))
	err := g.Wait()
	failWith(t, err, errBroken, "and 112 more failures")
	equal(t, "the lines", strings.Count(err.Error(), "\n")+1, 17)
}

func TestNestedPanicsShowOneStack(t *testing.T) {
	g := open(t, runtime.Config{})
	do(g, failBelow(3, 2, func() error { return panicInHere(t.Context()) }, asItIs))
	err := g.Wait()
	failWith(t, err, errBroken, "(8 times; ")
	equal(t, "the stacks", strings.Count(err.Error(), "panicInHere"), 1)
}

// countingError counts the calls of its methods.
type countingError struct{ calls *atomic.Int32 }

func (e countingError) Error() string { e.calls.Add(1); return "counted" }
func (e countingError) Unwrap() error { e.calls.Add(1); return nil }

func TestALevelOfATracedFailureDoesNotVisitThoseBelow(t *testing.T) {
	calls := func(levels int) int32 {
		g := open(t, runtime.Config{Trace: trace.Options{File: filepath.Join(t.TempDir(), "run.json")}})
		var count atomic.Int32
		do(g, failBelow(levels, 1, func() error { return countingError{&count} }, asItIs))
		failWith(t, g.Wait(), nil, "counted")
		return count.Load()
	}
	equal(t, "the calls of the cause's methods", calls(200), calls(2))
}

func TestIdenticalCausesAreCounted(t *testing.T) {
	g := open(t, runtime.Config{})
	for range 100 {
		do(g, func(context.Context) error { return nil }, runtime.On("cuda"))
	}
	do(g, func(context.Context) error { return errBroken })
	err := g.Wait()
	failWith(t, err, runtime.ErrNoDevice, "(100 times)")
	failWith(t, err, errBroken, errBroken.Error())
	equal(t, "the causes listed", strings.Count(err.Error(), "starling: "), 2)
}
