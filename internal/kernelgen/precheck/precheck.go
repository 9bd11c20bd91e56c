// Package precheck makes a plain loop's checks once, before its first turn.
//
// A check is a way out of a loop, so a GPU's compiler neither unrolls a loop that has one nor overlaps its loads. A loop therefore becomes
//
//	if some turn may fail a check {
//		the loop as it was
//	} else {
//		a copy without those checks
//	}
//
// The test is a list of risks, each of which is a condition under which the copy could differ from the original. A risk may be true
// when no turn would panic, since the original then runs and decides that itself.
package precheck

import (
	"maps"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/tidy"
)

// ForCores changes the loops of a tidy kernel and of its functions, and leaves it tidy.
func ForCores(k *ir.Kernel) { pass{}.kernel(k) }

// ForDevices is ForCores, and also gives each copy the forms that only a GPU gains by.
func ForDevices(k *ir.Kernel) { pass{onDevice: true}.kernel(k) }

type pass struct {
	onDevice bool
	// shared is what other turns of the enclosing parallel loops may write meanwhile.
	shared ir.Roots
}

func (p pass) kernel(k *ir.Kernel) {
	for _, f := range k.Body.Funcs() {
		f.Body = p.body(withConditions(f.Body))
	}
	k.Body = p.body(withConditions(k.Body))
	tidy.Kernel(k)
}

func (p pass) body(body ir.Body) (changed ir.Body) {
	for _, s := range body {
		if both := p.bothVersions(s); both != nil {
			changed = append(changed, both...)
			continue
		}
		for _, inner := range s.Parts().Bodies {
			*inner = p.within(s).body(*inner)
		}
		changed = append(changed, s)
	}
	return changed
}

// within returns the pass for a statement's bodies.
func (p pass) within(s ir.Stmt) pass {
	loop, isParallel := s.(*ir.Parallel)
	if !isParallel {
		return p
	}
	shared, own := ir.Written(loop.Body.Reached()), loop.Body.Declared()
	maps.DeleteFunc(shared, func(root *ir.Var, _ bool) bool { return own[root] || root.IsData() })
	maps.Copy(shared, p.shared)
	p.shared = shared
	return p
}

// bothVersions returns what takes a statement's place, or nil if it stays.
func (p pass) bothVersions(s ir.Stmt) ir.Body {
	n := p.unchecked(s)
	if n == nil || !p.gains(n) {
		return nil
	}
	fast := ir.Body{n.loop}
	if p.onDevice {
		n.visit(n.loop, n.narrowClamps)
		fast = n.postponed(fast)
	} else {
		n.risks = slices.Insert(n.risks, 0, n.riskOfFewTurns())
	}
	risks := withoutRepeats(n.risks)
	if isCertain(risks) || sizeOf(risks) > mostTestParts {
		return nil
	}
	risky := &ir.Var{Name: "mayPanic", Type: ir.BoolType}
	body := slices.Concat(n.before, ir.Body{&ir.Declare{Var: risky, Value: ir.BoolConst(false)}})
	for _, risk := range risks {
		body = append(body, &ir.Assign{To: ir.Use(risky), Value: ir.Test(ir.OrElse, ir.Use(risky), risk)})
	}
	return append(body, &ir.If{Cond: ir.Use(risky), Then: ir.Body{s}, Else: fast, Prechecks: true})
}

// unchecked returns a loop's copy without the checks that can be made beforehand, or nil if s is no loop with a check.
func (p pass) unchecked(s ir.Stmt) *nest {
	if !isPlainLoop(s) || !(ir.Body{s}).MayPanic() {
		return nil
	}
	loop := copyOf(s)
	if loop == nil {
		return nil
	}
	n := newNest(loop, p.shared)
	n.pinLimit()
	n.removeBorderTests()
	n.visit(loop, n.removeChecks)
	return n
}

// gains reports whether a copy is worth having. One test for a whole nest is the cheapest.
// But if an inner loop's own test would cover more, the inner loops get theirs instead.
func (p pass) gains(n *nest) bool {
	for inner := range n.loop.Parts().Bodies[0].Stmts() {
		if own := p.unchecked(inner); own != nil && own.removed > 0 {
			return false
		}
	}
	if p.onDevice {
		return n.removed > 0 || n.canPostpone(n.loop)
	}
	return n.removed > 0 && isCostlyOnCores(*n.loop.Parts().Bodies[0])
}

// isPlainLoop reports whether s is a loop that one work-item runs by itself.
func isPlainLoop(s ir.Stmt) bool {
	switch s.(type) {
	case *ir.Loop, *ir.Count:
		all := ir.Body{s}.Stmts()
		return !ir.Has[*ir.Parallel](all) && !ir.Has[*ir.Fold](all)
	}
	return false
}

func withoutRepeats(risks []*ir.Expr) []*ir.Expr {
	seen := map[string]bool{}
	return slices.DeleteFunc(risks, func(risk *ir.Expr) bool {
		key := risk.Key()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat || risk.IsConst(0)
	})
}

// mostTestParts bounds a test, each of whose risks spells out all the definitions that its index rests on.
const mostTestParts = 1000

func sizeOf(exprs []*ir.Expr) (parts int) {
	for _, e := range exprs {
		e.Visit(func(*ir.Expr) { parts++ })
	}
	return parts
}
