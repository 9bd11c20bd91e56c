package lower

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// builtin lowers a call of a built-in function. It returns nil if that has no result.
func (l *lowerer) builtin(e *ast.CallExpr) *ir.Expr {
	name := types.ExprString(ast.Unparen(e.Fun))
	switch name {
	case "len", "cap":
		x := l.expr(e.Args[0])
		if name == "cap" && (x.Type.Kind == ir.Slice || x.Type.Kind == ir.List) {
			return ir.New(ir.Cap, ir.IntType, x)
		}
		return lengthOf(x)
	case "min", "max":
		return l.extreme(name, e)
	case "real":
		return ir.New(ir.Real, l.exprType(e), l.expr(e.Args[0]))
	case "imag":
		return ir.New(ir.Imag, l.exprType(e), l.expr(e.Args[0]))
	case "complex":
		return ir.New(ir.MakeComplex, l.exprType(e), l.exprs(e.Args)...)
	case "copy":
		return l.copyElements(e)
	case "clear":
		slice := l.copyOf(l.expr(e.Args[0]))
		loop := l.forEach(lengthOf(slice), func(i *ir.Expr) { l.assign(ir.ElementOf(slice, i), ir.ZeroOf(slice.Type.Elem), e.Pos()) })
		loop.Independent = true
		return nil
	case "new":
		return l.newVariable(e)
	case "make":
		return l.makeSlice(e)
	case "panic":
		l.check(ir.BoolConst(true), e.Lparen, l.panicText(e.Args[0]))
		return nil
	case "unsafe.Sizeof":
		return ir.Integer(l.exprType(e), sizes.Sizeof(l.goType(e.Args[0])))
	case "append":
		ir.Refuse(e.Pos(), "append needs a heap: store at an index, which par.Add can hand out")
	case "print", "println":
		ir.Refuse(e.Pos(), "a kernel cannot print: to debug it, call it from a CPU task with the zero par.Range")
	}
	ir.Refuse(e.Pos(), "a kernel cannot use %s: do without it", name)
	return nil
}

func (l *lowerer) extreme(name string, e *ast.CallExpr) *ir.Expr {
	if l.frame.info == l.Used[0].Package.TypesInfo && !slices.Contains(l.Builtins, name) {
		l.Builtins = append(l.Builtins, name)
	}
	op := map[string]ir.Op{"min": ir.Min, "max": ir.Max}[name]
	values := l.exprs(e.Args)
	result := values[0]
	for _, value := range values[1:] {
		result = ir.New(op, result.Type, result, value)
	}
	return result
}

func (l *lowerer) copyElements(e *ast.CallExpr) *ir.Expr {
	args := l.exprs(e.Args)
	to := l.cheap(args[0])
	from := l.cheap(args[1])
	if to.Type.Kind == ir.List {
		ir.Refuse(e.Pos(), "a slice of accesses cannot be changed: copy its element to a variable")
	}
	ir.Flow(from.Type.Elem, to.Type.Elem)
	count := l.copyOf(ir.New(ir.Min, ir.IntType, lengthOf(to), lengthOf(from)))
	l.emit(&ir.Copy{To: to, From: from, Count: count, Pos: e.Pos()})
	return count
}

func (l *lowerer) newVariable(e *ast.CallExpr) *ir.Expr {
	v := temporary("made", l.exprType(e).Elem)
	v.Pos = e.Pos()
	if l.frame.info.Types[e.Args[0]].IsType() {
		return ir.AddressOf(l.declare(v, ir.ZeroOf(v.Type)))
	}
	return ir.AddressOf(l.declare(v, l.expr(e.Args[0])))
}

func (l *lowerer) makeSlice(e *ast.CallExpr) *ir.Expr {
	t := l.exprType(e)
	known := l.frame.info.Types[e.Args[len(e.Args)-1]].Value
	if known == nil {
		ir.Refuse(e.Pos(), "make needs a heap unless its size is a constant: slice an array, or use a data.Scratch")
	}
	capacity := constantOf(known, ir.IntType)
	length := l.cheap(convert(l.expr(e.Args[1]), ir.IntType))
	l.check(ir.Test(ir.Above, length, capacity), e.Lparen, "len out of range")
	if capacity.IsConst(0) {
		return ir.ZeroOf(t)
	}
	all := l.whole(ir.ZeroOf(ir.ArrayOf(int(capacity.Int), t.Elem)), e.Pos())
	return ir.New(ir.Reslice, all.Type, all, ir.IntConst(0), length, capacity)
}

func (l *lowerer) panicText(e ast.Expr) string {
	value := l.frame.info.Types[e].Value
	switch {
	case value == nil:
		ir.Refuse(e.Pos(), `a device can panic only with a constant: write panic("text")`)
	case value.Kind() == constant.String:
		return constant.StringVal(value)
	}
	return value.String()
}
