package generated

import (
	"math"

	"github.com/starling-go/starling/internal/kernel/gokernel"
)

// Task is one run of a kernel on the cores. With nil or the zero value, each loop runs in one stretch.
type Task gokernel.Task

// Loop is an Each or a Groups loop. Each is a package variable, which learns from run to run.
type Loop struct {
	// Cost is about how many operations a turn has at most, or 0 if that depends on the arguments.
	Cost int

	brief gokernel.BriefRuns
}

// Turns is a stretch of a loop's turns, counted through all its dimensions. It is never empty.
type Turns struct {
	// From is the first, and To follows the last.
	From, To int
	// Shared says that other goroutines may be running other turns, so that updates must be atomic.
	Shared bool
}

// Run calls body for stretches that cover count turns, and returns when they have all ended. captured is the kernel's
// variables that the loop uses. If turns panic with a [Panic], Run panics with that of the first of them.
func Run[C any](t *Task, loop *Loop, count int, captured C, body func(C, Turns)) {
	switch {
	case count < 1:
	case (*gokernel.Task)(t).RunsAtOnce(&loop.brief, loop.Cost, count):
		body(captured, Turns{To: count})
	default:
		runInStretches(t, loop, count, captured, body)
	}
}

// runInStretches is apart from Run, because it moves captured to the heap.
func runInStretches[C any](t *Task, loop *Loop, count int, captured C, body func(C, Turns)) {
	(*gokernel.Task)(t).RunLoop(&loop.brief, loop.Cost, count, func(from, to int, shared bool) {
		body(captured, Turns{from, to, shared})
	})
}

// Count returns the number of turns in a loop of two dimensions.
func Count(rows, columns int) int {
	if rows < 1 || columns < 1 {
		return 0
	}
	if rows > math.MaxInt/columns {
		return math.MaxInt
	}
	return rows * columns
}
