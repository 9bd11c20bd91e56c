package engine

import "github.com/starling-go/starling/internal/kernel/spec"

// Option is the underlying type of runtime.Option, which documents each kind.
type Option struct {
	_      [0]func()
	kind   OptionKind
	number int64
	text   string
	after  Task
}

// OptionKind says what an Option sets.
type OptionKind uint8

// The kinds. The zero value sets nothing.
const (
	PriorityOption OptionKind = iota + 1
	FlopsOption
	RankOption
	DeviceOption
	LabelOption
	AfterOption
	BehindOption
)

// WithNumber returns an option for a priority, a count of flops or a rank.
func (k OptionKind) WithNumber(number int64) Option { return Option{kind: k, number: number} }

// WithText returns an option for a device or a label.
func (k OptionKind) WithText(text string) Option { return Option{kind: k, text: text} }

// WithTask returns an option for a predecessor.
func (k OptionKind) WithTask(task Task) Option { return Option{kind: k, after: task} }

// Selector returns the devices that a task may use after the option, given those before it.
func (o *Option) Selector(before string) string {
	if o.kind == DeviceOption {
		return o.text
	}
	return before
}

func (o *Option) predecessor() Predecessor {
	return Predecessor{Task: o.after, OrderOnly: o.kind == BehindOption}
}

// apply sets what a draft and a step have in common.
func (o *Option) apply(to *Options) {
	switch o.kind {
	case PriorityOption:
		to.Priority = o.number
	case FlopsOption:
		to.Flops = o.number
	case LabelOption:
		to.Label = o.text
	default:
	}
}

// Apply gives the draft an option. Begin has had the selector.
func (s *Submission) Apply(o *Option) {
	o.apply(&s.Options)
	if o.kind == AfterOption || o.kind == BehindOption {
		s.After(o.predecessor())
	}
}

// Apply gives the step an option. It has its selector already.
func (s *Step) Apply(o *Option) {
	o.apply(&s.Options)
	switch o.kind {
	case AfterOption, BehindOption:
		s.After = append(s.After, o.predecessor())
	case RankOption:
		s.Rank, s.HasRank = int(o.number), true
	default:
	}
}

// KeepsToCores reports whether a codelet's task with some selector is sure to run on the CPU.
func (g *Group) KeepsToCores(c *spec.Codelet, selector string) bool {
	if selector != "" || !g.Live() {
		return selector == cpuName
	}
	return !g.rt.placer.Plan(c, selector).Offloads
}
