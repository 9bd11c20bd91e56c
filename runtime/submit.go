package runtime

import (
	"unsafe"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Task names a submitted task, for [After]. The zero value names none.
type Task struct{ engine engine.Task }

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
		o := &options[i]
		o.apply(&s.Options)
		if o.kind == afterOption {
			s.After(o.after)
		}
	}
	return Task{s.Commit()}
}

// submitStep gives a step its options, and submits it.
func submitStep(g *Group, step *engine.Step, options []Option) Task {
	for i := range options {
		o := &options[i]
		o.apply(&step.Options)
		switch o.kind {
		case afterOption:
			step.After = append(step.After, o.after)
		case rankOption:
			step.Rank, step.HasRank = int(o.number), true
		default:
		}
	}
	return Task{g.open().Submit(step)}
}

// Option adjusts one submission. The zero value changes nothing.
type Option struct {
	_      [0]func()
	kind   optionKind
	number int64
	text   string
	after  engine.Task
}

type optionKind uint8

const (
	noOption optionKind = iota
	priorityOption
	deviceOption
	labelOption
	afterOption
	flopsOption
	rankOption
)

// Priority makes a ready task go before those of lower priority that wait for
// the same device. The default is 0, and it may be negative.
func Priority(priority int) Option {
	return Option{kind: priorityOption, number: int64(priority)}
}

// On restricts a task to a back end ("cpu", "opencl" or "cuda") or to one device,
// such as "cuda0". The empty string leaves the choice to the runtime.
func On(device string) Option { return Option{kind: deviceOption, text: device} }

// OnRank runs a task on one rank, and not on the owner of what it writes. Only a cluster's group heeds it.
func OnRank(rank int) Option { return Option{kind: rankOption, number: int64(rank)} }

// Flops hints at how much arithmetic a task does. Its run time is then learned by
// that and not by its bytes, and until it is, guessed from other codelets with a
// hint. A count below 1, or NaN, is no hint.
func Flops(n float64) Option {
	if n >= 1 {
		return Option{kind: flopsOption, number: int64(min(n, 1<<62))}
	}
	return Option{}
}

// Label names a task in errors and traces.
func Label(label string) Option { return Option{kind: labelOption, text: label} }

// After makes a task follow an earlier one of the same group, for an effect
// that no access shows, and fail without running if that one fails. Give it
// once for each predecessor.
func After(task Task) Option { return Option{kind: afterOption, after: task.engine} }

func selectorIn(options []Option) (selector string) {
	for i := range options {
		if options[i].kind == deviceOption {
			selector = options[i].text
		}
	}
	return selector
}

// apply sets what a draft and a step have in common.
func (o *Option) apply(to *engine.Options) {
	switch o.kind {
	case priorityOption:
		to.Priority = o.number
	case flopsOption:
		to.Flops = o.number
	case labelOption:
		to.Label = o.text
	default:
	}
}
