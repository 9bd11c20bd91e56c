package precheck

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// No test beforehand can vouch for an index that is itself loaded, as in x[columns[j]]. In a streaming loop such a check
// becomes a way out of its turn alone, and notes that it has failed. The first that did so panics once the loop has ended.

// mostPostponedTurns keeps a loop that only a panic would have ended from running for ever.
const mostPostponedTurns = 1 << 20

// canPostpone reports whether s is a loop that has such checks. It must write no data, since other turns could see what it did after its failure.
func (n *nest) canPostpone(s ir.Stmt) bool {
	all := ir.Body{s}
	if !ir.IsStreaming(s) || !all.MayPanic() || all.WritesData() {
		return false
	}
	_, turns, isCounted := n.counterOf(s)
	return isCounted && !isCertain(risksOfPostponing(turns))
}

func risksOfPostponing(turns span) []*ir.Expr {
	return turns.risking(test(ir.NotBelow, compute(ir.Sub, turns.high, turns.low), ir.IntConst(mostPostponedTurns))).risks
}

// postponed returns a body in which each loop that can makes its checks afterwards.
func (n *nest) postponed(body ir.Body) (changed ir.Body) {
	for _, s := range body {
		if n.canPostpone(s) {
			changed = append(changed, n.postpone(s)...)
			continue
		}
		for _, inner := range s.Parts().Bodies {
			*inner = n.postponed(*inner)
		}
		changed = append(changed, s)
	}
	return changed
}

func (n *nest) postpone(loop ir.Stmt) ir.Body {
	_, turns, _ := n.counterOf(loop)
	n.risks = append(n.risks, risksOfPostponing(turns)...)

	p := &postponer{first: &ir.Var{Name: "firstFailed", Type: ir.Int32Type}, turn: &ir.Label{Name: "turn"}}
	body := loop.Parts().Bodies[0]
	turn, step := *body, ir.Body(nil)
	if _, hasStep := loop.(*ir.Loop); hasStep {
		turn, step = turn[:len(turn)-1], turn[len(turn)-1:]
		step.Rewrite(n.resolve) // since the turn's variables end with its block
	}
	*body = append(ir.Body{&ir.Block{Label: p.turn, Body: p.body(turn)}}, step...)
	return slices.Concat(ir.Body{&ir.Declare{Var: p.first, Value: ir.ZeroOf(p.first.Type)}, loop}, p.checks)
}

type postponer struct {
	// first is the number of the check that failed first, counted from 1.
	first  *ir.Var
	turn   *ir.Label
	checks ir.Body
}

func (p *postponer) body(body ir.Body) (changed ir.Body) {
	for _, s := range body {
		for _, inner := range s.Parts().Bodies {
			*inner = p.body(*inner)
		}
		if check, is := s.(*ir.Check); is {
			s = p.note(check)
		}
		changed = append(changed, s)
	}
	return changed
}

func (p *postponer) note(check *ir.Check) ir.Stmt {
	first, number := ir.Use(p.first), ir.Integer(p.first.Type, int64(len(p.checks)+1))
	p.checks = append(p.checks, &ir.Check{Fails: ir.Test(ir.Equal, first, number), Site: check.Site})
	noteIfFirst := &ir.If{Cond: ir.Test(ir.Equal, first, ir.ZeroOf(first.Type)), Then: ir.Body{&ir.Assign{To: first, Value: number}}}
	return &ir.If{Cond: check.Fails, Then: ir.Body{noteIfFirst, &ir.Jump{Label: p.turn}}}
}
