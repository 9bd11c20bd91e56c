package device

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/kernel/gokernel/prelude"
	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

func cast(to string, x spell.Term) spell.Term {
	return spell.Term{Text: "(" + to + ")" + x.At(spell.Unary), Binding: spell.Unary}
}

func call(name string, args ...spell.Term) spell.Term {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.Text
	}
	return spell.Atom(name + "(" + strings.Join(texts, ", ") + ")")
}

func literal(text string) spell.Term {
	if strings.HasPrefix(text, "-") {
		return spell.Term{Text: text, Binding: spell.Unary}
	}
	return spell.Atom(text)
}

// constant prints a small integer as an int, which C converts to the type of whatever it meets.
func (f *function) constant(e *ir.Expr) spell.Term {
	switch {
	case e.Type.Kind == ir.Float:
		return floatConstant(e)
	case e.Int >= 0 && e.Int <= math.MaxInt32:
		return literal(fmt.Sprint(e.Int))
	case e.Type.Kind == ir.Int && e.Int < 0 && e.Int > math.MinInt32:
		return cast(f.typeName(e.Type), literal(fmt.Sprint(e.Int)))
	}
	return cast(f.typeName(e.Type), literal(fmt.Sprintf("%#x", uint64(e.Int))))
}

func floatConstant(e *ir.Expr) spell.Term {
	text := strconv.FormatFloat(e.Float, 'g', -1, e.Type.Bits())
	if wide, _ := strconv.ParseFloat(text, 64); e.Type.Size == 4 && float64(float32(wide)) != e.Float {
		text = strconv.FormatFloat(e.Float, 'x', -1, 32) // in case a compiler rounds twice
	}
	if !strings.ContainsAny(text, ".ep") {
		text += ".0"
	}
	if e.Type.Size == 4 {
		text += "f"
	}
	return literal(text)
}

// signed returns an operand in the C type that has its sign.
func (f *function) signed(e *ir.Expr) spell.Term {
	switch {
	case e.Type.Kind != ir.Int:
		return f.term(e)
	case e.Op == ir.Const && e.Int > math.MinInt32 && e.Int <= math.MaxInt32:
		return literal(fmt.Sprint(e.Int))
	}
	return cast(numberName(e.Type), f.term(e))
}

// number prints an operation whose operands are numbers or bools.
func (f *function) number(e *ir.Expr) spell.Term {
	x, y := e.Args[0], e.Args[len(e.Args)-1]
	switch {
	case e.Op == ir.Convert:
		return f.convert(x, e.Type)
	case e.Op == ir.Min:
		return call("go_min_"+numberName(e.Type), f.term(x), f.term(y))
	case e.Op == ir.Max:
		return call("go_max_"+numberName(e.Type), f.term(x), f.term(y))
	case x.Type.Kind == ir.Complex:
		return f.complexNumber(e)
	case e.Op == ir.Not:
		return spell.Prefix("!", f.term(x))
	case e.Op == ir.Less || e.Op == ir.LessEqual || e.Op == ir.Greater || e.Op == ir.GreaterEqual:
		return spell.Infix(f.signed(x), ir.Symbols[e.Op], f.signed(y))
	case e.Type.IsInteger():
		return f.integer(e, x, y)
	case e.Op == ir.Neg:
		return spell.Prefix("-", f.term(x))
	case e.Op == ir.Div && f.kernel.FastMath && isNarrowed(y) && y.Name == "math.Sqrt":
		return spell.Infix(f.term(x), "*", call("GO_F32(rsqrt)", f.term(y.Args[0])))
	case e.Op == ir.Div && e.Type.Size == 4 && !f.kernel.FastMath:
		return call("GO_DIVIDE32", f.term(x), f.term(y))
	}
	return spell.Infix(f.term(x), ir.Symbols[e.Op], f.term(y))
}

func (f *function) integer(e, x, y *ir.Expr) spell.Term {
	name, isSigned := f.typeName(e.Type), e.Type.Kind == ir.Int
	var result spell.Term
	switch op := e.Op; {
	case op == ir.Shl && (y.Op != ir.Const || uint64(y.Int) >= uint64(e.Type.Bits())):
		return call("go_shl_"+name, f.term(x), f.term(y))
	case op == ir.Shr && (y.Op != ir.Const || uint64(y.Int) >= uint64(e.Type.Bits())):
		return call("go_shr_"+numberName(e.Type), f.term(x), f.term(y))
	case isSigned && (op == ir.Div || op == ir.Rem) && (y.Op != ir.Const || y.Int == -1):
		return call(map[ir.Op]string{ir.Div: "go_div_", ir.Rem: "go_rem_"}[op]+numberName(e.Type), f.term(x), f.term(y))
	case isSigned && (op == ir.Div || op == ir.Rem):
		return cast(name, spell.Infix(f.signed(x), ir.Symbols[op], f.signed(y)))
	case isSigned && op == ir.Shr:
		return cast(name, spell.Infix(f.signed(x), ">>", f.term(y)))
	case op == ir.Neg:
		result = spell.Prefix("-", f.term(x))
	case op == ir.Complement:
		result = spell.Prefix("~", f.term(x))
	case op == ir.AndNot:
		result = spell.Infix(f.term(x), "&", spell.Prefix("~", f.term(y)))
	case op == ir.Mul && e.Type.Size == 2: // as ints, the product could overflow
		result = spell.Infix(cast("u32", f.term(x)), "*", f.term(y))
	default:
		result = spell.Infix(f.term(x), ir.Symbols[op], f.term(y))
	}
	if e.Type.Size < 4 { // C has computed with ints
		return call("GO_CUT_"+name, result)
	}
	return result
}

func (f *function) convert(x *ir.Expr, to *ir.Type) spell.Term {
	from, name := x.Type, f.typeName(to)
	switch {
	case from.Kind == ir.Complex:
		return call(fmt.Sprintf("go_%s_of_%s", name, numberName(from)), f.arguments([]*ir.Expr{x})...)
	case from.Kind == ir.Float && to.IsInteger():
		return cast(name, call(fmt.Sprintf("go_%s_of_%s", integerFromFloat(to), numberName(from)), f.term(x)))
	case from.IsInteger() && to.IsInteger() && from.Size == to.Size:
		return f.term(x)
	case to.IsInteger() && to.Size < min(4, from.Size):
		return call("GO_CUT_"+name, f.term(x))
	case to.IsInteger() && to.Size < from.Size:
		return cast(name, f.term(x))
	}
	return cast(name, f.signed(x))
}

// integerFromFloat returns the type through which a float becomes an integer.
func integerFromFloat(to *ir.Type) string {
	switch {
	case to.Size == 8:
		return numberName(to)
	case to.Size == 4 && to.Kind == ir.Uint:
		return "i64"
	}
	return "i32"
}

func (f *function) complexNumber(e *ir.Expr) spell.Term {
	suffix := "_" + numberName(e.Args[0].Type)
	switch e.Op {
	case ir.Real:
		return spell.Atom(f.primary(e.Args[0]) + ".re")
	case ir.Imag:
		return spell.Atom(f.primary(e.Args[0]) + ".im")
	case ir.NotEqual:
		return spell.Prefix("!", call("go_equal"+suffix, f.arguments(e.Args)...))
	default:
		names := map[ir.Op]string{ir.Add: "go_add", ir.Sub: "go_sub", ir.Mul: "go_mul", ir.Div: "go_div", ir.Neg: "go_neg", ir.Equal: "go_equal"}
		return call(names[e.Op]+suffix, f.arguments(e.Args)...)
	}
}

func (f *function) library(e *ir.Expr) spell.Term {
	if !isNarrowed(e) {
		return call(prelude.LibraryName(e.Name, int(e.Int), e.Results), f.arguments(e.Args)...)
	}
	args := f.terms(e.Args)
	for i, arg := range args {
		args[i].Text = arg.At(spell.Primary) // OpenCL's functions may be macros
	}
	if !slices.Contains([]string{"math.Sqrt", "math.Abs", "math.FMA", "math.Min", "math.Max", "math.Copysign"}, e.Name) { // which are instructions
		for i, arg := range args {
			args[i] = call("GO_HIDE", arg)
		}
	}
	return call("GO_F32("+singleNames[e.Name]+")", args...)
}
