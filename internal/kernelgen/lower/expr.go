package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// The texts of panics.
const (
	badIndex  = "index out of range"
	badBounds = "slice bounds out of range"
	badNil    = "nil pointer dereference"
)

// expr lowers an expression that has one value. The result is a place if Go's is.
func (l *lowerer) expr(e ast.Expr) *ir.Expr {
	switch known := l.frame.info.Types[e]; {
	case known.IsNil():
		return untypedNil
	case known.Value != nil:
		return constantOf(known.Value, l.exprType(e))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident:
		if v := l.frame.variable(l.frame.info.ObjectOf(e)); v != nil {
			return ir.Use(v)
		}
	case *ast.SelectorExpr:
		if selection := l.frame.info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			value, _ := l.follow(l.expr(e.X), l.goType(e.X), selection.Index(), e.X.End())
			return value
		}
	case *ast.IndexExpr:
		if !isFunction(l.goType(e)) {
			return l.index(l.indexed(e.X), l.expr(e.Index), e.Lbrack)
		}
	case *ast.SliceExpr:
		return l.evaluated(func() *ir.Expr { return l.slice(e) })
	case *ast.StarExpr:
		return l.deref(l.expr(e.X), e.Star)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.CallExpr:
		return l.call(e)[0]
	case *ast.TypeAssertExpr:
		return l.assertion(e)
	}
	l.exprType(e) // which refuses a function
	ir.Refuse(e.Pos(), "a kernel cannot use this expression")
	return nil
}

// exprs lowers a list of expressions, or one call that has several results.
func (l *lowerer) exprs(list []ast.Expr) (values []*ir.Expr) {
	if len(list) == 1 {
		if _, several := l.frame.info.TypeOf(list[0]).(*types.Tuple); several {
			call, is := ast.Unparen(list[0]).(*ast.CallExpr)
			if !is {
				ir.Refuse(list[0].Pos(), "a kernel cannot use the form with a second result: use a type switch")
			}
			return l.call(call)
		}
	}
	for _, e := range list {
		values = append(values, l.expr(e))
	}
	return values
}

func constantOf(value constant.Value, t *ir.Type) *ir.Expr {
	switch t.Kind {
	case ir.Bool:
		return ir.BoolConst(constant.BoolVal(value))
	case ir.Int:
		n, _ := constant.Int64Val(constant.ToInt(value))
		return ir.Integer(t, n)
	case ir.Uint:
		n, _ := constant.Uint64Val(constant.ToInt(value))
		return ir.Integer(t, int64(n))
	case ir.Float:
		f, _ := constant.Float64Val(constant.ToFloat(value))
		if t.Size == 4 {
			narrow, _ := constant.Float32Val(constant.ToFloat(value))
			f = float64(narrow)
		}
		return &ir.Expr{Op: ir.Const, Type: t, Float: f + 0} // a constant that underflows has no sign
	default:
		return ir.New(ir.MakeComplex, t, constantOf(constant.Real(value), partOf(t)), constantOf(constant.Imag(value), partOf(t)))
	}
}

// partOf returns the type of a complex number's parts.
func partOf(t *ir.Type) *ir.Type {
	if t.Size == 8 {
		return basicType(types.Typ[types.Float32], token.NoPos)
	}
	return basicType(types.Typ[types.Float64], token.NoPos)
}

// follow returns the field of x at the end of a path through embedded fields, and its type. It stops at an access.
func (l *lowerer) follow(x *ir.Expr, t types.Type, path []int, pos token.Pos) (*ir.Expr, types.Type) {
	for _, step := range path {
		if pointer, is := t.Underlying().(*types.Pointer); is {
			x, t = l.deref(x, pos), pointer.Elem()
		}
		if x.Type.Kind == ir.Access {
			break
		}
		field := t.Underlying().(*types.Struct).Field(step)
		t = field.Type()
		if index := fieldIndex(x.Type, field.Name()); index >= 0 {
			x = ir.FieldOf(x, index)
		} else {
			x = l.inMemory(ir.ZeroOf(l.typeOf(t, pos)), pos)
		}
	}
	return x, t
}

func (l *lowerer) deref(pointer *ir.Expr, pos token.Pos) *ir.Expr {
	return ir.Simplify(ir.New(ir.Deref, pointer.Type.Elem, l.notNil(pointer, pos)))
}

func (l *lowerer) notNil(pointer *ir.Expr, pos token.Pos) *ir.Expr {
	if pointer.Op != ir.Address {
		pointer = l.cheap(pointer)
		l.check(ir.Test(ir.IsNil, pointer), pos, badNil)
	}
	return pointer
}

// indexed lowers what is about to be indexed. A constant string becomes a table.
func (l *lowerer) indexed(e ast.Expr) *ir.Expr {
	value := l.frame.info.Types[e].Value
	if value == nil || constant.StringVal(value) == "" {
		return l.expr(e)
	}
	text := constant.StringVal(value)
	table := ir.New(ir.Composite, ir.ArrayOf(len(text), ir.ByteType))
	for i := range len(text) {
		table.Args = append(table.Args, ir.Integer(ir.ByteType, int64(text[i])))
	}
	return l.declare(temporary("text", table.Type), table)
}

// index returns an element of an array, of one that x points to, of a slice or of a list.
func (l *lowerer) index(x, index *ir.Expr, pos token.Pos) *ir.Expr {
	switch x.Type.Kind {
	case ir.Pointer:
		x = l.deref(x, pos)
	case ir.Array:
		x = l.inMemory(x, pos)
	default:
		x = l.cheap(x)
	}
	index = l.cheap(convert(index, ir.IntType))
	l.check(ir.Test(ir.NotBelow, index, lengthOf(x)), pos, badIndex)
	return ir.ElementOf(x, index)
}

func lengthOf(x *ir.Expr) *ir.Expr {
	switch x.Type.Kind {
	case ir.Array:
		return ir.IntConst(x.Type.Len)
	case ir.Pointer:
		return ir.IntConst(x.Type.Elem.Len)
	default:
		return ir.New(ir.Len, ir.IntType, x)
	}
}

func (l *lowerer) slice(e *ast.SliceExpr) *ir.Expr {
	x := l.expr(e.X)
	var bounds [3]*ir.Expr
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			bounds[i] = l.cheap(convert(l.expr(bound), ir.IntType))
		}
	}
	if x.Type.Kind == ir.Pointer {
		x = l.deref(x, e.Lbrack)
	}
	if x.Type.Kind == ir.Array {
		x = l.whole(x, e.Pos())
	}
	if bounds == [3]*ir.Expr{} {
		return x
	}
	if x.Op != ir.Whole {
		x = l.cheap(x)
	}
	capacity := ir.New(ir.Cap, ir.IntType, x)
	for i, otherwise := range []*ir.Expr{ir.IntConst(0), lengthOf(x), capacity} {
		if bounds[i] == nil {
			bounds[i] = otherwise
		}
	}
	l.check(ir.Test(ir.Above, bounds[2], capacity), e.Lbrack, badBounds)
	if e.High != nil {
		l.check(ir.Test(ir.Above, bounds[1], bounds[2]), e.Lbrack, badBounds)
	}
	l.check(ir.Test(ir.Above, bounds[0], bounds[1]), e.Lbrack, badBounds)
	return ir.New(ir.Reslice, x.Type, x, bounds[0], bounds[1], bounds[2])
}

func (l *lowerer) whole(array *ir.Expr, pos token.Pos) *ir.Expr {
	if array.Type.Holds(ir.Access) {
		ir.Refuse(pos, "only a field of the arguments can be a slice of accesses: use an array of them")
	}
	return ir.WholeOf(l.addressable(array, pos))
}

func (l *lowerer) address(place *ir.Expr, pos token.Pos) *ir.Expr {
	return ir.AddressOf(l.addressable(place, pos))
}

func (l *lowerer) addressable(place *ir.Expr, pos token.Pos) *ir.Expr {
	if inList(place) {
		ir.Refuse(pos, "an element of a slice of accesses has no address on a device: copy it to a variable")
	}
	return l.inMemory(place, pos)
}

// assertion lowers any(x).(T), whose outcome is known in each instance of a generic function.
func (l *lowerer) assertion(e *ast.TypeAssertExpr) *ir.Expr {
	x := l.boxed(e.X)
	value := l.expr(x)
	if !types.Identical(l.goType(x), l.goType(e.Type)) {
		l.check(ir.BoolConst(true), e.Lparen, "interface conversion")
		return ir.ZeroOf(l.exprType(e.Type))
	}
	return value
}

// boxed returns the x of any(x).
func (l *lowerer) boxed(e ast.Expr) ast.Expr {
	call, is := ast.Unparen(e).(*ast.CallExpr)
	if !is || !l.frame.info.Types[call.Fun].IsType() {
		ir.Refuse(e.Pos(), "a kernel cannot keep a value in an interface: ask for a value's type as any(x).(type)")
	}
	return call.Args[0]
}
