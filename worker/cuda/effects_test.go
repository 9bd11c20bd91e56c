package cuda_test

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/worker/cuda"
)

// outcome is a build that may have failed.
type outcome struct {
	*cuda.Output
	err error
}

// An effect is what a build shows with an option, and does not show without it.
type effect func(t *testing.T, o outcome) bool

// whenBuilt is for effects on the output, so that a failure never passes for one.
func whenBuilt(shows func(*testing.T, *cuda.Output) bool) effect {
	return func(t *testing.T, o outcome) bool {
		t.Helper()
		succeed(t, o.err)
		return shows(t, o.Output)
	}
}

func inPTX(text string) effect {
	return whenBuilt(func(_ *testing.T, o *cuda.Output) bool { return strings.Contains(o.PTX, text) })
}

func inLog(text string) effect {
	return whenBuilt(func(_ *testing.T, o *cuda.Output) bool { return strings.Contains(o.Log, text) })
}

func hasSection(prefix string) effect {
	return whenBuilt(func(t *testing.T, o *cuda.Output) bool { return sections(t, o, prefix) != "" })
}

func registersAtMost(limit int) effect {
	return whenBuilt(func(_ *testing.T, o *cuda.Output) bool {
		return o.Kernels[0].Registers.Known && o.Kernels[0].Registers.Value <= limit
	})
}

func rejects(text string) effect {
	return func(_ *testing.T, o outcome) bool { return o.err != nil && strings.Contains(o.err.Error(), text) }
}

func builds(_ *testing.T, o outcome) bool { return o.err == nil }

func not(e effect) effect { return func(t *testing.T, o outcome) bool { return !e(t, o) } }

// proof shows what options do to a program. With no effect, they must change the machine code.
type proof struct {
	program cuda.Program
	options cuda.Options
	effect  effect
}

// prove builds each program with the proof's options, and then with its own. That
// order also shows that no option stays on for a later build.
func prove(t *testing.T, proofs map[string]proof) {
	t.Helper()
	try := func(t *testing.T, p cuda.Program) (o outcome) {
		t.Helper()
		o.Output, o.err = offline(t, p).Build("")
		return o
	}
	for name, p := range proofs {
		t.Run(name, func(t *testing.T) {
			set, unset := try(t, with(p.program, p.options)), try(t, p.program)
			if set.err == nil && strings.Contains(set.Log, "ignores the options") {
				t.Skip(set.Log)
			}
			if p.effect == nil {
				succeed(t, unset.err)
				p.effect = whenBuilt(func(t *testing.T, o *cuda.Output) bool {
					return sections(t, o, ".text.") != sections(t, unset.Output, ".text.")
				})
			}
			for want, o := range map[bool]outcome{true: set, false: unset} {
				if p.effect(t, o) == want {
					continue
				}
				t.Errorf("when the option is set: %t, its effect shows: %t (%v)", want, !want, o.err)
				if o.Output != nil {
					t.Logf("the log is %q, the first kernel %+v, and the PTX %.2000q", o.Log, o.Kernels[:min(1, len(o.Kernels))], o.PTX)
				}
			}
		})
	}
}
