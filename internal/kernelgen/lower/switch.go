package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// switchStmt makes a chain of ifs. A clause that falls through gets a copy of the next one's body.
func (l *lowerer) switchStmt(s *ast.SwitchStmt, name types.Object) {
	l.stmt(s.Init, nil)
	var tag *ir.Expr
	if s.Tag != nil {
		tag = l.copyOf(l.expr(s.Tag))
	}
	l.breakable(name, func() { l.clauses(s.Body.List, 0, tag) })
}

func (l *lowerer) breakable(name types.Object, lower func()) {
	block := &ir.Block{Label: labelFor(name, "cases")}
	block.Body = l.within(target{name: name, onBreak: ir.Jump{Label: block.Label}}, lower)
	l.emit(block)
}

// clauses tests those from an index on, and then runs the default. tag is nil if the cases are conditions.
func (l *lowerer) clauses(all []ast.Stmt, from int, tag *ir.Expr) {
	for i := from; i < len(all); i++ {
		if cases := all[i].(*ast.CaseClause).List; cases != nil {
			choice := &ir.If{Cond: l.matches(cases, tag)}
			choice.Then = l.body(func() { l.clauseBodies(all[i:]) })
			choice.Else = l.body(func() { l.clauses(all, i+1, tag) })
			l.emit(choice)
			return
		}
	}
	for i, clause := range all {
		if clause.(*ast.CaseClause).List == nil {
			l.clauseBodies(all[i:])
		}
	}
}

func (l *lowerer) matches(cases []ast.Expr, tag *ir.Expr) *ir.Expr {
	if last := len(cases) - 1; last > 0 {
		return l.logical(true, func() *ir.Expr { return l.matches(cases[:last], tag) }, func() *ir.Expr { return l.matches(cases[last:], tag) })
	}
	if tag == nil {
		return l.expr(cases[0])
	}
	return l.equal(tag, l.expr(cases[0]), cases[0].Pos())
}

// clauseBodies lowers the first clause's body, and those that it falls through to.
func (l *lowerer) clauseBodies(clauses []ast.Stmt) {
	for _, clause := range clauses {
		body := clause.(*ast.CaseClause).Body
		l.stmts(body)
		if !fallsThrough(body) {
			return
		}
	}
}

func fallsThrough(body []ast.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	switch last := body[len(body)-1].(type) {
	case *ast.EmptyStmt:
		return fallsThrough(body[:len(body)-1])
	case *ast.LabeledStmt:
		return fallsThrough([]ast.Stmt{last.Stmt})
	case *ast.BranchStmt:
		return last.Tok == token.FALLTHROUGH
	}
	return false
}

// typeSwitch lowers a switch on any(x).(type), in which each instance of a generic function has one clause.
func (l *lowerer) typeSwitch(s *ast.TypeSwitchStmt, name types.Object) {
	l.stmt(s.Init, nil)
	var asked ast.Expr
	if named, is := s.Assign.(*ast.AssignStmt); is {
		asked = named.Rhs[0]
	} else {
		asked = s.Assign.(*ast.ExprStmt).X
	}
	x := l.boxed(ast.Unparen(asked).(*ast.TypeAssertExpr).X)
	value := l.expr(x)
	clause := l.clauseFor(l.goType(x), s.Body.List)
	if clause == nil {
		return
	}
	if object := l.frame.info.Implicits[clause]; object != nil && !types.IsInterface(l.substitute(object.Type())) {
		l.bind(object, value)
	}
	l.breakable(name, func() { l.stmts(clause.Body) })
}

func (l *lowerer) clauseFor(t types.Type, clauses []ast.Stmt) (otherwise *ast.CaseClause) {
	for _, s := range clauses {
		clause := s.(*ast.CaseClause)
		if clause.List == nil {
			otherwise = clause
		}
		for _, e := range clause.List {
			if _, isLiteral := ast.Unparen(e).(*ast.InterfaceType); isLiteral {
				ir.Refuse(e.Pos(), "a case cannot spell out an interface: declare it as a type, and name that")
			}
			if listed := l.goType(e); types.Identical(t, listed) || types.IsInterface(listed) && types.AssignableTo(t, listed) {
				return clause
			}
		}
	}
	return otherwise
}
