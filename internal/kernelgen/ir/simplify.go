package ir

import "cmp"

// Simplify computes an operation whose result is known from its arguments' forms. It leaves floats to the compilers.
func Simplify(e *Expr) *Expr {
	if len(e.Args) == 0 || e.Args[0] == nil {
		return e
	}
	if simpler := simplifyForm(e, e.Args[0]); simpler != nil {
		return simpler
	}
	for _, arg := range e.Args {
		if arg == nil || arg.Op != Const || arg.Type.Kind == Float {
			return e
		}
	}
	return cmp.Or(computeIntegers(e, e.Args[0], e.Args[len(e.Args)-1]), e)
}

var opposites = map[Op]Op{Equal: NotEqual, NotEqual: Equal, Less: GreaterEqual, GreaterEqual: Less, Greater: LessEqual, LessEqual: Greater}

func simplifyForm(e, x *Expr) *Expr {
	y := e.Args[len(e.Args)-1]
	switch e.Op {
	case Deref:
		if x.Op == Address {
			return x.Args[0]
		}
	case Select:
		if x.Op == Composite {
			return x.Args[e.Int] // which is nil for a zero
		}
	case Len, Cap:
		if x.Op == Whole {
			return IntConst(x.Args[0].Type.Len)
		}
	case Convert:
		if x.Type.Name == e.Type.Name && x.Type.Kind != Float {
			return x
		}
	case Not:
		return negate(x)
	case AndAlso, OrElse:
		return simplifyLogic(e.Op == OrElse, x, y)
	case NotBelow, Above:
		return simplifyBound(e.Op, x, y)
	default:
	}
	return nil
}

func negate(x *Expr) *Expr {
	if x.Op == Not {
		return x.Args[0]
	}
	if opposite, is := opposites[x.Op]; is && x.Args[0].Type.IsInteger() {
		return Test(opposite, x.Args...)
	}
	return nil
}

// simplifyLogic is for an operation that has the value decisive as soon as one side has.
func simplifyLogic(decisive bool, x, y *Expr) *Expr {
	if y.Op == Const {
		x, y = y, x
	}
	switch {
	case x.Op != Const:
		return nil
	case x.IsConst(1) == decisive:
		return x
	}
	return y
}

// simplifyBound fails every negative constant, which Go would not compile as an index.
func simplifyBound(op Op, x, limit *Expr) *Expr {
	switch {
	case x.Op == Const && x.Int < 0:
		return BoolConst(true)
	case op == Above && (x.IsConst(0) || x.Key() == limit.Key()):
		return BoolConst(false)
	}
	return nil
}

func computeIntegers(e, x, y *Expr) *Expr {
	order := cmp.Compare(uint64(x.Int), uint64(y.Int))
	if x.Type.Kind == Int && e.Op != NotBelow && e.Op != Above {
		order = cmp.Compare(x.Int, y.Int)
	}
	truths := map[Op]bool{
		Not: x.Int == 0, Equal: order == 0, NotEqual: order != 0, Less: order < 0, LessEqual: order <= 0,
		Greater: order > 0, Above: order > 0, GreaterEqual: order >= 0, NotBelow: order >= 0,
	}
	if truth, is := truths[e.Op]; is {
		return BoolConst(truth)
	}
	if !e.Type.IsInteger() {
		return nil
	}
	if e.Op == Min && order <= 0 || e.Op == Max && order >= 0 {
		return x
	}
	value, known := arithmetic(e.Op, uint64(x.Int), uint64(y.Int))
	if x.Type.Kind == Int && (e.Op == Div || e.Op == Rem || e.Op == Shr) {
		return computeSigned(e, x.Int, y.Int)
	}
	if !known {
		return nil
	}
	return Integer(e.Type, int64(value))
}

func computeSigned(e *Expr, x, y int64) *Expr {
	switch {
	case e.Op == Shr:
		return Integer(e.Type, x>>uint64(y))
	case y == 0:
		return nil // its check has failed
	case e.Op == Div:
		return Integer(e.Type, x/y)
	}
	return Integer(e.Type, x%y)
}

func arithmetic(op Op, x, y uint64) (value uint64, known bool) {
	results := map[Op]uint64{
		Add: x + y, Sub: x - y, Mul: x * y, And: x & y, Or: x | y, Xor: x ^ y, AndNot: x &^ y,
		Shl: x << y, Shr: x >> y, Neg: -x, Complement: ^x, Convert: x, Min: y, Max: y,
	}
	if y != 0 {
		results[Div], results[Rem] = x/y, x%y
	}
	value, known = results[op]
	return value, known
}
