// Package tidy removes the temporaries, checks and blocks that lowering made and the kernel turns out not to need.
// That is for whoever reads the output, and lets the later passes see constants and plain expressions.
package tidy

import "github.com/starling-go/starling/internal/kernelgen/ir"

// Kernel tidies a kernel and its functions.
func Kernel(k *ir.Kernel) {
	for _, f := range k.Body.Funcs() {
		tidyBody(&f.Body)
	}
	tidyBody(&k.Body)
}

// pass is one round over a function. The facts are from its start, and each step keeps them true or too cautious.
type pass struct {
	// changing has the variables that are assigned to, or whose address is taken.
	changing ir.Roots
	mentions map[*ir.Var]int
	replaced map[*ir.Var]*ir.Expr
	changed  bool
}

func tidyBody(body *ir.Body) {
	simplifyFully(body)
	*body = removeChecks(*body)
	simplifyFully(body)
}

// simplifyFully runs passes until they change nothing.
func simplifyFully(body *ir.Body) {
	for changed := true; changed; {
		simplifying := newPass(*body)
		*body = simplifying.simplify(*body)
		forwarding := newPass(*body)
		*body = forwarding.forward(*body)
		changed = simplifying.changed || forwarding.changed
	}
}

func newPass(body ir.Body) *pass {
	p := &pass{changing: ir.Addressed(body.Stmts()), mentions: body.Mentions(), replaced: map[*ir.Var]*ir.Expr{}}
	for assign := range ir.Find[*ir.Assign](body.Stmts()) {
		if base := assign.To.Base(); base.Op == ir.Variable {
			p.changing[base.Var] = true
		}
	}
	return p
}
