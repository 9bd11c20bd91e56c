package host

import (
	"fmt"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// variable returns an operand that Go will not take for a constant, since it computes with those exactly and refuses some results.
func (f *function) variable(e *ir.Expr) spell.Term {
	if e.Op == ir.Const {
		return call(f.Support("Variable"), f.expr(e))
	}
	return f.term(e)
}

// number prints an operation whose operands are numbers, bools or pointers.
func (f *function) number(e *ir.Expr) spell.Term {
	x, y := e.Args[0], e.Args[len(e.Args)-1]
	switch e.Op {
	case ir.Convert:
		return f.convert(x, e.Type)
	case ir.Neg:
		return spell.Prefix("-", f.variable(x))
	case ir.Complement:
		return spell.Prefix("^", f.variable(x))
	case ir.Not:
		return spell.Prefix("!", f.term(x))
	case ir.Min:
		return call(f.Support("Min"), f.expr(x), f.expr(y))
	case ir.Max:
		return call(f.Support("Max"), f.expr(x), f.expr(y))
	case ir.Real:
		return call(f.Support(fmt.Sprint("Real", x.Type.Bits())), f.expr(x))
	case ir.Imag:
		return call(f.Support(fmt.Sprint("Imag", x.Type.Bits())), f.expr(x))
	case ir.MakeComplex:
		return call(f.Support(fmt.Sprint("Complex", e.Type.Bits())), f.arguments(e.Args)...)
	case ir.NotBelow, ir.Above:
		return spell.Infix(f.unsigned(x), ir.Symbols[e.Op], f.unsigned(y))
	default:
		return f.binary(e, x, y)
	}
}

func (f *function) unsigned(e *ir.Expr) spell.Term {
	if e.Op == ir.Const && e.Int >= 0 {
		return f.beside(e)
	}
	return call("uint", f.variable(e).Text)
}

func (f *function) binary(e, x, y *ir.Expr) spell.Term {
	if e.Op == ir.Mul && e.Type.Kind == ir.Complex {
		return call(e.Type.Name, call(f.Support("Product"), call("complex128", f.expr(x)).Text, call("complex128", f.expr(y)).Text).Text)
	}
	printLeft, printRight := f.beside, f.beside
	switch {
	case (e.Op == ir.Shl || e.Op == ir.Shr) && y.Op == ir.Const && uint64(y.Int) >= uint64(x.Type.Bits()):
		printLeft, printRight = f.term, f.variable // which go vet would take for a mistake
	case e.Op == ir.Shl || e.Op == ir.Shr:
		printLeft = f.variable
	case looksLikeASlip(e):
		printRight = func(y *ir.Expr) spell.Term { return call(f.Support("Variable"), f.expr(y)) }
	case y.Op == ir.Const && (x.Op == ir.Const || (e.Op == ir.Div || e.Op == ir.Rem) && y.Int == 0 && y.Float == 0):
		printRight = f.variable
	}
	symbol := ir.Symbols[e.Op]
	if e.Op == ir.AndNot {
		symbol = "&^"
	}
	result := spell.Infix(printLeft(x), symbol, printRight(y))
	if e.Op == ir.Mul && e.Type.Kind == ir.Float && !f.kernel.FastMath {
		return call(e.Type.Name, result.Text) // the conversion keeps Go from fusing it with an addition
	}
	return result
}

func (f *function) convert(x *ir.Expr, to *ir.Type) spell.Term {
	text := f.variable(x).Text
	if x.Type.Kind != ir.Float || !to.IsInteger() {
		return call(to.Name, text)
	}
	through := "Int32"
	switch {
	case to.Size == 8 && to.Kind == ir.Uint:
		through = "Uint64"
	case to.Size == 8 || to.Size == 4 && to.Kind == ir.Uint:
		through = "Int64"
	}
	return call(to.Name, call(f.Support(through), text).Text)
}
