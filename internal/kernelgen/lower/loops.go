package lower

import (
	"go/ast"
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

func (l *lowerer) forStmt(s *ast.ForStmt, name types.Object) {
	l.stmt(s.Init, nil)
	if init, is := s.Init.(*ast.AssignStmt); is {
		for _, e := range init.Lhs {
			if declared, is := e.(*ast.Ident); is && l.frame.vars[l.frame.info.Defs[declared]] != nil {
				v := l.frame.vars[l.frame.info.Defs[declared]]
				v.Renewed, v.Carried = true, true
			}
		}
	}
	loop := &ir.Loop{Label: labelFor(name, "loop"), Cond: ir.BoolConst(true)}
	turn := &ir.Block{Label: &ir.Label{Name: "turn"}}
	t := target{name: name, onBreak: ir.Jump{Label: loop.Label}, onContinue: ir.Jump{Label: turn.Label}}
	if s.Post == nil {
		t.onContinue = ir.Jump{Label: loop.Label, Next: true}
	}
	loop.Body = l.within(t, func() {
		if s.Cond != nil {
			l.emit(&ir.If{Cond: ir.Test(ir.Not, l.expr(s.Cond)), Then: ir.Body{&ir.Jump{Label: loop.Label}}})
		}
		turn.Body = l.body(func() { l.stmts(s.Body.List) })
		l.emit(turn)
		l.stmt(s.Post, nil)
	})
	l.emit(loop)
}

func (l *lowerer) rangeStmt(s *ast.RangeStmt, name types.Object) {
	if isFunction(l.goType(s.X)) {
		l.parallelLoop(s, name)
		return
	}
	wantsValue := s.Value != nil && !isBlank(s.Value)
	count, x := l.ranged(s, wantsValue)
	loop := &ir.Count{Label: labelFor(name, "loop"), Index: temporary("i", count.Type), From: ir.ZeroOf(count.Type), To: count}
	t := target{name: name, onBreak: ir.Jump{Label: loop.Label}, onContinue: ir.Jump{Label: loop.Label, Next: true}}
	loop.Body = l.within(t, func() {
		values := []*ir.Expr{ir.Use(loop.Index)}
		if wantsValue {
			if x.Type.Kind == ir.Pointer {
				x = l.deref(x, s.Range)
			}
			values = append(values, ir.ElementOf(x, values[0]))
		}
		l.startTurn(s, values)
		l.stmts(s.Body.List)
	})
	l.emit(loop)
}

func isBlank(e ast.Expr) bool {
	name, is := e.(*ast.Ident)
	return is && name.Name == "_"
}

// ranged returns a loop's count, and a copy of what has its values.
func (l *lowerer) ranged(s *ast.RangeStmt, wantsValue bool) (count, x *ir.Expr) {
	t := l.exprType(s.X)
	switch {
	case t.IsInteger():
		return l.expr(s.X), nil
	case !wantsValue && t.Kind != ir.Slice && t.Kind != ir.List && !l.hasCall(s.X):
		return lengthOf(ir.ZeroOf(t)), nil // Go does not evaluate it
	}
	x = l.copyOf(l.expr(s.X))
	return lengthOf(x), x
}

// hasCall reports whether e has a call whose result is no constant.
func (l *lowerer) hasCall(e ast.Expr) (found bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		call, is := node.(*ast.CallExpr)
		if is && l.frame.info.Types[call].Value != nil {
			return false
		}
		found = found || is && !l.frame.info.Types[call.Fun].IsType()
		return true
	})
	return found
}

// startTurn gives a range loop's variables their values.
func (l *lowerer) startTurn(s *ast.RangeStmt, values []*ir.Expr) {
	var stores []func(*ir.Expr)
	for _, e := range []ast.Expr{s.Key, s.Value}[:len(values)] {
		if e != nil {
			stores = append(stores, l.store(e, l.copyOf))
		}
	}
	for i := range stores {
		values[i] = l.copyOf(values[i])
	}
	for i, store := range stores {
		store(values[i])
	}
}
