package device

import (
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Checks that follow one another share one branch. On a GPU the branches, and the moves of each check's number, cost
// more than the comparisons. So all their conditions, and the declarations between them, are evaluated before any check fails.

// mostShared bounds the checks with one branch, because each condition is printed twice.
const mostShared = 16

// sharedChecks returns how many statements at the start of a body can be printed together, or 0.
func (f *function) sharedChecks(body ir.Body) (length int) {
	checks := 0
	for i, s := range body {
		if declare, is := s.(*ir.Declare); is && checks > 0 && f.canPrecedeChecks(declare) {
			continue
		}
		check, is := s.(*ir.Check)
		if !is || check.Fails.Op == ir.Const || !ir.IsHarmless(check.Fails) || checks == mostShared {
			break
		}
		checks++
		if checks > 1 {
			length = i + 1
		}
	}
	return length
}

func (f *function) canPrecedeChecks(s *ir.Declare) bool {
	return f.spaceOf(s.Var) == private && !s.Var.Type.Holds(ir.Array) && ir.IsHarmless(s.Value)
}

// checkTogether prints those statements. The fault is that of the first check that fails.
func (f *function) checkTogether(body ir.Body) {
	var conditions, choices []string
	for _, s := range body {
		if check, is := s.(*ir.Check); is {
			condition := "(" + f.expr(check.Fails) + ")"
			conditions = append(conditions, condition)
			choices = append(choices, fmt.Sprintf("%s ? %d : ", condition, f.sites.Index(check.Site)+1))
		} else {
			f.stmt(s)
		}
	}
	f.braced("if ("+strings.Join(conditions, " | ")+")", func() {
		f.line("%s = %s0;", f.fault, strings.Join(choices, ""))
		f.line("%s", f.abandon())
	})
}
