package lower

import (
	"go/token"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Go leaves open whether a variable is read before or after a call in the same statement. A kernel means what
// the gc compiler makes of it, which runs a statement's calls first, from left to right, and then the rest.
// Slicing, the built-in functions and the logical operators count as calls.
//
// So the checks of an expression are held in l.pending, and come out just before the statement that uses
// it. A call has a pending list of its own, for its arguments, and comes out at once.

// emit writes what is pending, and then a statement.
func (l *lowerer) emit(s ir.Stmt) {
	l.flush()
	l.out = append(l.out, s)
}

func (l *lowerer) flush() {
	l.out = append(l.out, l.pending...)
	l.pending = nil
}

// asCall runs lower with an empty pending list, and leaves the statement's own list pending.
func (l *lowerer) asCall(lower func()) {
	held := l.pending
	l.pending = nil
	lower()
	l.flush()
	l.pending = held
}

// evaluated returns the value that an expression has now, ahead of the rest of the statement.
func (l *lowerer) evaluated(lower func() *ir.Expr) (value *ir.Expr) {
	l.asCall(func() { value = l.copyOf(lower()) })
	return value
}

// body returns what lower writes.
func (l *lowerer) body(lower func()) ir.Body {
	out, pending := l.out, l.pending
	l.out, l.pending = nil, nil
	lower()
	l.flush()
	body := l.out
	l.out, l.pending = out, pending
	return body
}

func (l *lowerer) check(fails *ir.Expr, pos token.Pos, text string) {
	l.pending = append(l.pending, &ir.Check{Fails: fails, Site: ir.Site{Pos: pos, Text: text}})
}

func temporary(name string, t *ir.Type) *ir.Var {
	return &ir.Var{Name: name, Type: t.Fresh(), Temporary: true}
}

// declare makes a variable with a value, once what is pending has run.
func (l *lowerer) declare(v *ir.Var, value *ir.Expr) *ir.Expr {
	l.pending = append(l.pending, &ir.Declare{Var: v, Value: stored(value, v.Type)})
	return ir.Use(v)
}

// copyOf returns a value that nothing later can change.
func (l *lowerer) copyOf(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Const || e == untypedNil {
		return e
	}
	return l.declare(temporary("t", e.Type), e)
}

// cheap returns e in a form that may be repeated.
func (l *lowerer) cheap(e *ir.Expr) *ir.Expr {
	const most = 4
	size := 0
	isCheap := e.All(func(part *ir.Expr) bool {
		switch part.Op {
		case ir.Select:
			return true
		case ir.Const, ir.Variable, ir.Add, ir.Sub, ir.Convert, ir.Len, ir.Cap, ir.First:
			size++
			return size <= most
		default:
			return false
		}
	})
	if isCheap {
		return e
	}
	return l.copyOf(e)
}

// inMemory returns e as a place, which is a copy if e is none.
func (l *lowerer) inMemory(e *ir.Expr, pos token.Pos) *ir.Expr {
	if e.Home() != nil {
		return e
	}
	v := temporary("t", e.Type)
	v.Pos = pos
	return l.declare(v, e)
}

func (l *lowerer) assign(to, value *ir.Expr, pos token.Pos) {
	if inList(to) {
		ir.Refuse(pos, "a slice of accesses cannot be changed: copy its element to a variable")
	}
	l.emit(&ir.Assign{To: to, Value: stored(value, to.Type), Pos: pos})
}

func inList(place *ir.Expr) bool {
	base := place.Base()
	return base.Op == ir.Index && base.Args[0].Type.Kind == ir.List
}

// untypedNil stands for nil until it is stored.
var untypedNil = &ir.Expr{Op: ir.Zero}

// stored returns a value that is about to go to a place of some type, and notes what that may then refer to.
func stored(value *ir.Expr, to *ir.Type) *ir.Expr {
	if value == untypedNil {
		value = ir.ZeroOf(to)
	}
	ir.Flow(value.Type, to)
	return value
}
