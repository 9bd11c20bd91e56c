package ir

import (
	"iter"
	"slices"
)

// Stmts yields the statements of a body, and those nested in them.
func (b Body) Stmts() iter.Seq[Stmt] {
	return func(yield func(Stmt) bool) { b.walk(yield) }
}

func (b Body) walk(yield func(Stmt) bool) bool {
	for _, s := range b {
		if !yield(s) {
			return false
		}
		for _, inner := range s.Parts().Bodies {
			if !inner.walk(yield) {
				return false
			}
		}
	}
	return true
}

// Funcs returns the functions that a body calls, however indirectly. Each follows those that it calls.
func (b Body) Funcs() (funcs []*Func) {
	seen := map[*Func]bool{}
	var add func(Body)
	add = func(b Body) {
		for call := range Find[*Call](b.Stmts()) {
			if !seen[call.Func] {
				seen[call.Func] = true
				add(call.Func.Body)
				funcs = append(funcs, call.Func)
			}
		}
	}
	add(b)
	return funcs
}

// Reached is Stmts, followed by the statements of all the Funcs.
func (b Body) Reached() iter.Seq[Stmt] {
	return func(yield func(Stmt) bool) {
		if !b.walk(yield) {
			return
		}
		for _, f := range b.Funcs() {
			if !f.Body.walk(yield) {
				return
			}
		}
	}
}

// Find yields the statements of one type.
func Find[S Stmt](stmts iter.Seq[Stmt]) iter.Seq[S] {
	return func(yield func(S) bool) {
		for s := range stmts {
			if found, is := s.(S); is && !yield(found) {
				return
			}
		}
	}
}

// Has reports whether there is a statement of one type.
func Has[S Stmt](stmts iter.Seq[Stmt]) bool {
	for range Find[S](stmts) {
		return true
	}
	return false
}

// VisitExprs calls f for every part of every expression in some statements.
func VisitExprs(stmts iter.Seq[Stmt], f func(*Expr)) {
	for s := range stmts {
		for _, e := range s.Parts().Exprs {
			(*e).Visit(f)
		}
	}
}

// Rewrite rewrites every expression of a body.
func (b Body) Rewrite(f func(*Expr) *Expr) {
	for s := range b.Stmts() {
		for _, e := range s.Parts().Exprs {
			*e = (*e).Rewrite(f)
		}
	}
}

// Declared returns the variables that a body and its Funcs declare.
func (b Body) Declared() map[*Var]bool {
	declared := map[*Var]bool{}
	for s := range b.Reached() {
		for _, v := range s.Parts().Declares {
			declared[v] = true
		}
		if call, is := s.(*Call); is {
			for _, param := range call.Func.Params {
				declared[param] = true
			}
		}
	}
	return declared
}

// Free returns the variables that a body names and does not declare, in the order of their first use.
func (b Body) Free() (free []*Var) {
	known := b.Declared()
	VisitExprs(b.Stmts(), func(e *Expr) {
		if e.Op == Variable && !known[e.Var] {
			known[e.Var] = true
			free = append(free, e.Var)
		}
	})
	return free
}

// MayPanic reports whether running the body can fail a Check.
func (b Body) MayPanic() bool { return Has[*Check](b.Reached()) }

// HasLoop reports whether the body or one of its Funcs has a plain loop.
func (b Body) HasLoop() bool { return Has[*Loop](b.Reached()) || Has[*Count](b.Reached()) }

// Leaves reports whether the body has a jump that leaves the statement with a label.
func (b Body) Leaves(label *Label) bool {
	for jump := range Find[*Jump](b.Stmts()) {
		if jump.Label == label && !jump.Next {
			return true
		}
	}
	return false
}

// JumpsOut reports whether the body has a jump to a statement outside it.
func (b Body) JumpsOut() bool {
	inside := map[*Label]bool{}
	for s := range b.Stmts() {
		if jump, is := s.(*Jump); is && !inside[jump.Label] {
			return true
		}
		inside[LabelOf(s)] = true
	}
	return false
}

// Ends reports whether control never reaches the end of the body, by rules that are no cleverer than Go's.
func (b Body) Ends() bool { return slices.ContainsFunc(b, ends) }

func ends(s Stmt) bool {
	switch s := s.(type) {
	case *Jump, *Return:
		return true
	case *Check:
		return s.Fails.IsConst(1)
	case *If:
		return s.Then.Ends() && s.Else.Ends()
	case *Loop:
		return s.Cond.IsConst(1) && !s.Body.Leaves(s.Label)
	default:
		return false
	}
}

// LabelOf returns a statement's label, or nil.
func LabelOf(s Stmt) *Label {
	switch s := s.(type) {
	case *Block:
		return s.Label
	case *Loop:
		return s.Label
	case *Count:
		return s.Label
	case *Parallel:
		return s.Label
	default:
		return nil
	}
}

// OuterLoops returns the Each and Groups loops of a kernel's body, in order.
func (b Body) OuterLoops() (loops []*Parallel) {
	for loop := range Find[*Parallel](b.Stmts()) {
		if loop.Level != Items {
			loops = append(loops, loop)
		}
	}
	return loops
}

// Mentions counts how often a body names each variable, apart from declaring it.
func (b Body) Mentions() map[*Var]int {
	mentions := map[*Var]int{}
	VisitExprs(b.Stmts(), func(e *Expr) {
		if e.Op == Variable {
			mentions[e.Var]++
		}
	})
	return mentions
}

// IsNeverEmpty reports whether the loop is known to have a turn.
func (s *Count) IsNeverEmpty() bool {
	return s.NotEmpty || s.From.IsConst(0) && s.To.Op == Const && s.To.Int > 0
}

// ConditionOf returns the condition on which a loop goes on, if s does nothing but leave it otherwise, or else nil.
func ConditionOf(loop *Label, s Stmt) *Expr {
	test, is := s.(*If)
	if !is || len(test.Else) > 0 || len(test.Then) == 0 {
		return nil
	}
	jump, is := test.Then[0].(*Jump)
	if !is || *jump != (Jump{Label: loop}) {
		return nil
	}
	return Simplify(Test(Not, test.Cond))
}
