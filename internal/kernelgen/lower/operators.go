package lower

import (
	"go/ast"
	"go/token"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

var (
	arithmetic = map[token.Token]ir.Op{
		token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem,
		token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor, token.AND_NOT: ir.AndNot, token.SHL: ir.Shl, token.SHR: ir.Shr,
	}
	orderings = map[token.Token]ir.Op{token.LSS: ir.Less, token.LEQ: ir.LessEqual, token.GTR: ir.Greater, token.GEQ: ir.GreaterEqual}
	unaries   = map[token.Token]ir.Op{token.SUB: ir.Neg, token.XOR: ir.Complement, token.NOT: ir.Not}
)

func (l *lowerer) unary(e *ast.UnaryExpr) *ir.Expr {
	x := l.expr(e.X)
	switch e.Op {
	case token.ADD:
		return x
	case token.AND:
		return l.address(x, e.Pos())
	default:
		return ir.New(unaries[e.Op], x.Type, x)
	}
}

func (l *lowerer) binary(e *ast.BinaryExpr) *ir.Expr {
	if e.Op == token.LAND || e.Op == token.LOR {
		return l.logical(e.Op == token.LOR, func() *ir.Expr { return l.expr(e.X) }, func() *ir.Expr { return l.expr(e.Y) })
	}
	x := l.expr(e.X)
	y := l.expr(e.Y)
	switch e.Op {
	case token.EQL:
		return l.equal(x, y, e.OpPos)
	case token.NEQ:
		return ir.Test(ir.Not, l.equal(x, y, e.OpPos))
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return ir.Test(orderings[e.Op], x, y)
	default:
		return l.operate(arithmetic[e.Op], x, y, e.OpPos)
	}
}

// logical lowers x && y, or x || y if decisive is true: the value of x that leaves y unevaluated.
func (l *lowerer) logical(decisive bool, x, y func() *ir.Expr) *ir.Expr {
	return l.evaluated(func() *ir.Expr {
		first := x()
		l.flush()
		var second *ir.Expr
		needed := l.body(func() { second = y() })
		op, undecided := ir.AndAlso, first
		if decisive {
			op, undecided = ir.OrElse, ir.Test(ir.Not, first)
		}
		if merged := withoutStatements(needed, second); merged != nil {
			return ir.Test(op, first, merged)
		}
		result := l.declare(temporary("holds", ir.BoolType), ir.BoolConst(decisive))
		l.emit(&ir.If{Cond: undecided, Then: append(needed, &ir.Assign{To: result, Value: second})})
		return result
	})
}

// withoutStatements returns e with the values of the temporaries that a body declares, or nil if the body does more than that.
func withoutStatements(body ir.Body, e *ir.Expr) *ir.Expr {
	if len(ir.Addressed(body.Stmts())) > 0 || len(ir.Addressed(ir.Body{&ir.Check{Fails: e}}.Stmts())) > 0 {
		return nil
	}
	const most = 4 // as each may be named several times
	if len(body) > most {
		return nil
	}
	definitions := ir.Definitions{}
	for _, s := range body {
		declare, is := s.(*ir.Declare)
		if !is || !declare.Var.Temporary || declare.Var.Type.Holds(ir.Array) {
			return nil
		}
		definitions[declare.Var] = declare.Value
	}
	var replace func(*ir.Expr) *ir.Expr
	replace = func(part *ir.Expr) *ir.Expr {
		if value := definitions[part.Var]; value != nil {
			return value.Rewrite(replace)
		}
		return part
	}
	return e.Rewrite(replace)
}

func (l *lowerer) operate(op ir.Op, x, y *ir.Expr, pos token.Pos) *ir.Expr {
	switch {
	case op == ir.Shl || op == ir.Shr:
		if y.Type.Kind == ir.Int {
			y = l.cheap(y)
			l.check(ir.Test(ir.Less, y, ir.ZeroOf(y.Type)), pos, "negative shift amount")
		}
		y = convert(y, ir.Uint64Type)
	case (op == ir.Div || op == ir.Rem) && x.Type.IsInteger():
		y = l.cheap(y)
		l.check(ir.Test(ir.Equal, y, ir.ZeroOf(y.Type)), pos, "integer divide by zero")
	}
	return ir.New(op, x.Type, x, y)
}

// convert converts a number.
func convert(x *ir.Expr, to *ir.Type) *ir.Expr {
	if x.Type.Name == to.Name {
		return x
	}
	return ir.Simplify(ir.New(ir.Convert, to, x))
}

func (l *lowerer) equal(x, y *ir.Expr, pos token.Pos) *ir.Expr {
	if x == untypedNil {
		x, y = y, x
	}
	switch x.Type.Kind {
	case ir.Slice, ir.List:
		ir.Refuse(pos, "a device does not tell a nil slice from an empty one: test its length")
	case ir.Access:
		ir.Refuse(pos, "a kernel cannot compare accesses: pass a field that says whether they are the same")
	case ir.Pointer:
		if y == untypedNil {
			return ir.Test(ir.IsNil, x)
		}
		both := x.Type.Fresh()
		ir.Flow(x.Type, both)
		ir.Flow(y.Type, both)
		return ir.Test(ir.Equal, l.cheap(x), l.cheap(y))
	case ir.Struct:
		if x.Type.Opaque {
			ir.Refuse(pos, "type %s has a field that a kernel cannot see: compare the others one by one", x.Type.Name)
		}
		return l.equalFields(l.inMemory(x, pos), l.inMemory(y, pos), pos)
	case ir.Array:
		return l.equalElements(l.inMemory(x, pos), l.inMemory(y, pos), pos)
	default:
	}
	return ir.Test(ir.Equal, x, y)
}

func (l *lowerer) equalFields(x, y *ir.Expr, pos token.Pos) *ir.Expr {
	all := ir.BoolConst(true)
	for i, field := range x.Type.Fields {
		if field.Name != ir.Padding {
			all = ir.Test(ir.AndAlso, all, l.equal(ir.FieldOf(x, i), ir.FieldOf(y, i), pos))
		}
	}
	return all
}

func (l *lowerer) equalElements(x, y *ir.Expr, pos token.Pos) *ir.Expr {
	all := l.declare(temporary("same", ir.BoolType), ir.BoolConst(true))
	l.forEach(lengthOf(x), func(i *ir.Expr) {
		l.assign(all, ir.Test(ir.AndAlso, all, l.equal(ir.ElementOf(x, i), ir.ElementOf(y, i), pos)), pos)
	})
	return all
}

// forEach adds a loop to what is pending.
func (l *lowerer) forEach(count *ir.Expr, turn func(index *ir.Expr)) *ir.Count {
	loop := &ir.Count{Label: &ir.Label{Name: "each"}, Index: temporary("i", ir.IntType), From: ir.IntConst(0), To: count}
	loop.Body = l.body(func() { turn(ir.Use(loop.Index)) })
	l.pending = append(l.pending, loop)
	return loop
}

// conversion lowers T(x).
func (l *lowerer) conversion(e *ast.CallExpr) *ir.Expr {
	to := l.exprType(e)
	if value := l.frame.info.Types[e.Args[0]].Value; value != nil {
		return l.convertedConstant(e.Args[0], to)
	}
	x := l.expr(e.Args[0])
	switch {
	case x == untypedNil:
		return ir.ZeroOf(to)
	case x.Type.Kind == ir.Slice && to.Kind != ir.Slice:
		return l.sliceAsArray(x, to, e.Lparen)
	case to.IsInteger() || to.Kind == ir.Float || to.Kind == ir.Complex:
		return convert(x, to) // nothing fuses, so a conversion need not force a rounding
	case x.Type.Kind == ir.List && to.Kind != ir.List:
		ir.Refuse(e.Pos(), "a slice of accesses cannot become an array: index it")
	}
	return x
}

// convertedConstant lowers the constant that is converted to a type parameter, which makes it a variable.
func (l *lowerer) convertedConstant(e ast.Expr, to *ir.Type) *ir.Expr {
	if to.Kind == ir.Slice {
		l.exprType(e) // which refuses the string
	}
	return constantOf(l.frame.info.Types[e].Value, to)
}

func (l *lowerer) sliceAsArray(x *ir.Expr, to *ir.Type, pos token.Pos) *ir.Expr {
	length := to.Len
	if to.Kind == ir.Pointer {
		length = to.Elem.Len
	}
	x = l.cheap(x)
	l.check(ir.Test(ir.Less, lengthOf(x), ir.IntConst(length)), pos, "the slice is shorter than the array")
	pointer := ir.New(ir.AsArray, ir.PointerTo(ir.ArrayOf(length, x.Type.Elem), x.Type.Region), x)
	if to.Kind == ir.Pointer {
		return pointer
	}
	return ir.New(ir.Deref, pointer.Type.Elem, pointer)
}
