package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

func (l *lowerer) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		variables := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range variables.Names {
			names = append(names, name)
			if object := l.frame.info.Defs[name]; len(variables.Values) == 0 {
				l.bind(object, ir.ZeroOf(l.typeOf(object.Type(), name.Pos())))
			}
		}
		if len(variables.Values) > 0 {
			l.assignAll(names, variables.Values)
		}
	}
}

func (l *lowerer) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		l.assignAll(s.Lhs, s.Rhs)
		return
	}
	place := l.expr(s.Lhs[0])
	operator := s.Tok - token.ADD_ASSIGN + token.ADD
	l.assign(place, l.operate(arithmetic[operator], place, l.expr(s.Rhs[0]), s.TokPos), s.Pos())
}

func (l *lowerer) increment(s *ast.IncDecStmt) {
	place, op := l.expr(s.X), ir.Add
	if s.Tok == token.DEC {
		op = ir.Sub
	}
	l.assign(place, ir.New(op, place.Type, place, constantOf(constant.MakeInt64(1), place.Type)), s.Pos())
}

// assignAll has Go's two phases. The operands on the left and the values are found first, and then each store has its checks.
func (l *lowerer) assignAll(left, right []ast.Expr) {
	if len(left) == len(right) {
		left, right = l.bindFunctions(left, right)
	}
	keep := l.copyOf
	if len(left) == 1 {
		keep = func(e *ir.Expr) *ir.Expr { return e }
	}
	var stores []func(*ir.Expr)
	for _, e := range left {
		stores = append(stores, l.store(e, keep))
	}
	values := l.exprs(right)
	for i, value := range values {
		values[i] = keep(value)
	}
	for i, store := range stores {
		store(values[i])
	}
}

// bindFunctions notes the new variables that are functions, and returns the rest of an assignment.
func (l *lowerer) bindFunctions(left, right []ast.Expr) (otherLeft, otherRight []ast.Expr) {
	for i, e := range left {
		name, is := e.(*ast.Ident)
		if is && l.frame.info.Defs[name] != nil && isFunction(l.goType(right[i])) {
			l.frame.funcs[l.frame.info.Defs[name]] = l.functionValue(right[i])
		} else {
			otherLeft, otherRight = append(otherLeft, e), append(otherRight, right[i])
		}
	}
	return otherLeft, otherRight
}

// store lowers the operands of what is assigned to or declared, and returns the function that lowers the rest.
func (l *lowerer) store(e ast.Expr, keep func(*ir.Expr) *ir.Expr) func(value *ir.Expr) {
	if name, is := ast.Unparen(e).(*ast.Ident); is {
		if name.Name == "_" {
			return func(*ir.Expr) {}
		}
		if object := l.frame.info.Defs[name]; object != nil {
			return func(value *ir.Expr) { l.bind(object, value) }
		}
	}
	place := l.place(e, keep)
	return func(value *ir.Expr) { l.assign(place(), value, e.Pos()) }
}

// place lowers a place's operands, and returns the function that checks them.
func (l *lowerer) place(e ast.Expr, keep func(*ir.Expr) *ir.Expr) func() *ir.Expr {
	// container is an array or a struct, or a reference whose value is an operand.
	container := func(x ast.Expr) func() *ir.Expr {
		if l.exprType(x).Region == nil {
			return l.place(x, keep)
		}
		reference := keep(l.expr(x))
		return func() *ir.Expr { return reference }
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		x := container(e.X)
		index := keep(l.expr(e.Index))
		return func() *ir.Expr { return l.index(x(), index, e.Lbrack) }
	case *ast.StarExpr:
		x := container(e.X)
		return func() *ir.Expr { return l.deref(x(), e.Star) }
	case *ast.SelectorExpr:
		return l.fieldPlace(e, container(e.X), keep)
	}
	whole := l.expr(e)
	return func() *ir.Expr { return whole }
}

// fieldPlace is place for a field. An embedded pointer on the way to it is an operand too.
func (l *lowerer) fieldPlace(e *ast.SelectorExpr, x func() *ir.Expr, keep func(*ir.Expr) *ir.Expr) func() *ir.Expr {
	t, path := l.goType(e.X), l.frame.info.Selections[e].Index()
	if steps := stepsToLastPointer(t, path); steps > 0 {
		var pointer *ir.Expr
		pointer, t = l.follow(x(), t, path[:steps], e.X.End())
		pointer = keep(pointer)
		x, path = func() *ir.Expr { return pointer }, path[steps:]
	}
	return func() *ir.Expr {
		field, _ := l.follow(x(), t, path, e.X.End())
		return field
	}
}

// stepsToLastPointer returns how many steps of a path through embedded fields lead to the last pointer that it follows.
func stepsToLastPointer(t types.Type, path []int) (steps int) {
	for i, step := range path {
		if pointer, is := t.Underlying().(*types.Pointer); is {
			t, steps = pointer.Elem(), i
		}
		t = t.Underlying().(*types.Struct).Field(step).Type()
	}
	return steps
}
