package ir

import (
	"go/token"
	"iter"
	"maps"
	"slices"
)

// Write is what one statement stores to.
type Write struct {
	Roots []*Var
	// Operands decide which elements those are.
	Operands []*Expr
	Atomic   bool
	Pos      token.Pos
}

// WriteOf returns what a statement itself writes, apart from the variables that it declares. It has no Roots if that is nothing.
func WriteOf(s Stmt) Write {
	through := func(reference *Expr, pos token.Pos) Write {
		return Write{Roots: reference.Type.Region.Roots(), Operands: []*Expr{reference}, Pos: pos}
	}
	switch s := s.(type) {
	case *Assign:
		return Write{Roots: s.To.Home().Roots(), Operands: s.To.Operands(), Pos: s.Pos}
	case *Copy:
		return through(s.To, s.Pos)
	case *Fold:
		if s.Scan {
			return through(s.Slice, s.Pos)
		}
	case *Atomic:
		if s.Name != "Load" {
			write := through(s.Pointer, s.Pos)
			write.Atomic = true
			return write
		}
	}
	return Write{}
}

// Reads returns the roots whose contents an expression reads.
func (e *Expr) Reads() (roots []*Var) {
	if e == nil {
		return nil
	}
	evaluated := e.Args
	if e.Op == Address || e.Op == Whole {
		evaluated = e.Args[0].Operands()
	} else if home := e.Home(); home != nil {
		roots, evaluated = home.Roots(), e.Operands()
	}
	for _, operand := range evaluated {
		roots = append(roots, operand.Reads()...)
	}
	return roots
}

// ReadsOf returns the roots that a statement itself reads. An Atomic that has no Result does not count as reading what it updates.
func ReadsOf(s Stmt) (roots []*Var) {
	var evaluated []*Expr
	for _, e := range s.Parts().Exprs {
		evaluated = append(evaluated, *e)
	}
	switch s := s.(type) {
	case *Assign:
		evaluated = append(s.To.Operands(), s.Value)
	case *Copy:
		roots = s.From.Type.Region.Roots()
	case *Fold:
		roots = s.Slice.Type.Region.Roots()
	case *Atomic:
		if s.Result != nil {
			roots = s.Pointer.Type.Region.Roots()
		}
	}
	for _, e := range evaluated {
		roots = append(roots, e.Reads()...)
	}
	return roots
}

// Roots is a set of variables and data.
type Roots map[*Var]bool

// Written returns all that some statements write.
func Written(stmts iter.Seq[Stmt]) Roots {
	return collect(stmts, func(s Stmt) []*Var { return WriteOf(s).Roots })
}

// Varying returns all that a body declares or writes.
func (b Body) Varying() Roots {
	varying := Written(b.Reached())
	maps.Copy(varying, b.Declared())
	return varying
}

// IsInvariant reports whether an expression may be evaluated before some code, and keeps that value while the code changes varying.
func IsInvariant(e *Expr, varying Roots) bool {
	return IsHarmless(e) && e.All(func(part *Expr) bool { return !varying[part.Var] })
}

// Read returns all that some statements read.
func Read(stmts iter.Seq[Stmt]) Roots { return collect(stmts, ReadsOf) }

// Addressed returns the variables whose address some statements take.
func Addressed(stmts iter.Seq[Stmt]) Roots {
	addressed := Roots{}
	VisitExprs(stmts, func(e *Expr) {
		if (e.Op == Address || e.Op == Whole) && e.Args[0].Base().Op == Variable {
			addressed[e.Args[0].Base().Var] = true
		}
	})
	return addressed
}

func collect(stmts iter.Seq[Stmt], of func(Stmt) []*Var) Roots {
	all := Roots{}
	for s := range stmts {
		for _, root := range of(s) {
			all[root] = true
		}
	}
	return all
}

// Any reports whether one of the roots passes a test.
func (r Roots) Any(test func(*Var) bool) bool {
	for root := range r {
		if test(root) {
			return true
		}
	}
	return false
}

// MayOverlap reports whether the set may share memory with some roots. Any two accesses may name the same data.
func (r Roots) MayOverlap(roots []*Var) bool {
	return slices.ContainsFunc(roots, func(root *Var) bool { return r[root] || root.IsData() && r.Any((*Var).IsData) })
}
