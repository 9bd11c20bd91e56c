package runtime

import (
	"unsafe"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Task names a submitted task. The zero value names none, and counts as one that has succeeded.
type Task struct{ engine engine.Task }

// Done returns a channel that is closed once the task has run, failed or been skipped. That is no later
// than the group's Wait returns. The slices that the task wrote stay lent until then: use [Read] to get them sooner.
func (t Task) Done() <-chan struct{} { return t.engine.Done() }

// Err returns nil until Done is closed, and then why the task failed, or nil if it succeeded. A task that was
// skipped has the failure that it was skipped for. Wait still reports the failure too.
func (t Task) Err() error { return t.engine.Err() }

// Submit adds a call of c to the group. It runs once the earlier tasks that use
// its data in a conflicting way have, whichever group they are in.
//
// Submit copies args and returns at once, unless the group's window is full or a
// driver has yet to load. Whatever is wrong with the task, Wait reports.
func Submit[A any](g *Group, c *codelet.Codelet[A], args A, options ...Option) Task {
	definition := (*spec.Typed[A])(c).Codelet()
	if !g.open().Live() {
		return submitStep(g, engine.CallStep(definition, selectorIn(options), unsafe.Pointer(new(args))), options)
	}
	var s engine.Submission
	*(*A)(s.Begin(g.open(), definition, selectorIn(options))) = args
	return commit(&s, options)
}

// commit gives a draft its options, and submits it.
func commit(s *engine.Submission, options []Option) Task {
	for i := range options {
		s.Apply((*engine.Option)(&options[i]))
	}
	return Task{s.Commit()}
}

// submitStep gives a step its options, and submits it.
func submitStep(g *Group, step *engine.Step, options []Option) Task {
	for i := range options {
		step.Apply((*engine.Option)(&options[i]))
	}
	return Task{g.open().Submit(step)}
}

// Option adjusts one submission. The zero value changes nothing.
type Option engine.Option

// Priority makes a ready task go before those of lower priority that wait for
// the same device. The default is 0, and it may be negative.
func Priority(priority int) Option {
	return Option(engine.PriorityOption.WithNumber(int64(priority)))
}

// On restricts a task to a back end ("cpu", "opencl" or "cuda") or to one device,
// such as "cuda0". The empty string leaves the choice to the runtime.
func On(device string) Option { return Option(engine.DeviceOption.WithText(device)) }

// OnRank runs a task on one rank, and not on the owner of what it writes. Only a cluster's group heeds it.
func OnRank(rank int) Option { return Option(engine.RankOption.WithNumber(int64(rank))) }

// Flops hints at how much arithmetic a task does. Its run time is then learned by
// that and not by its bytes, and until it is, guessed from other codelets with a
// hint. A count below 1, or NaN, is no hint.
func Flops(n float64) Option {
	if n >= 1 {
		return Option(engine.FlopsOption.WithNumber(int64(min(n, 1<<62))))
	}
	return Option{}
}

// Label names a task in errors and traces.
func Label(label string) Option { return Option(engine.LabelOption.WithText(label)) }

// After makes a task follow an earlier one of the same group, for an effect
// that no access shows, and fail without running if that one fails. Give it
// once for each predecessor.
func After(task Task) Option { return Option(engine.AfterOption.WithTask(task.engine)) }

// Behind is [After] for order alone: the task runs even if the earlier one fails or is skipped.
// It keeps a stream's writes in order, and lets them go on past a bad item. While the task
// runs, the earlier one's [Task.Err] is final.
func Behind(task Task) Option { return Option(engine.BehindOption.WithTask(task.engine)) }

func selectorIn(options []Option) (selector string) {
	for i := range options {
		selector = (*engine.Option)(&options[i]).Selector(selector)
	}
	return selector
}
