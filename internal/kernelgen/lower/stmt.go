package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// stmt lowers a statement, which may have a label. Variables have names of their own in the output, so Go's blocks need none there.
func (l *lowerer) stmt(s ast.Stmt, label types.Object) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		l.stmts(s.List)
	case *ast.LabeledStmt:
		l.stmt(s.Stmt, l.frame.info.Defs[s.Label])
	case *ast.ExprStmt:
		call, is := ast.Unparen(s.X).(*ast.CallExpr)
		if !is {
			ir.Refuse(s.Pos(), "a kernel cannot use a channel: write to the task's data")
		}
		l.call(call)
	case *ast.DeclStmt:
		l.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		l.assignment(s)
	case *ast.IncDecStmt:
		l.increment(s)
	case *ast.IfStmt:
		l.ifStmt(s)
	case *ast.ForStmt:
		l.forStmt(s, label)
	case *ast.RangeStmt:
		l.rangeStmt(s, label)
	case *ast.SwitchStmt:
		l.switchStmt(s, label)
	case *ast.TypeSwitchStmt:
		l.typeSwitch(s, label)
	case *ast.BranchStmt:
		l.branch(s)
	case *ast.ReturnStmt:
		l.returnStmt(s)
	case *ast.GoStmt:
		ir.Refuse(s.Pos(), "a kernel cannot start a goroutine: use a loop over r.Each")
	case *ast.DeferStmt:
		ir.Refuse(s.Pos(), "a kernel cannot defer a call: make it before each return")
	default:
		ir.Refuse(s.Pos(), "a kernel cannot use a channel: write to the task's data")
	}
	l.flush()
}

func (l *lowerer) ifStmt(s *ast.IfStmt) {
	l.stmt(s.Init, nil)
	choice := &ir.If{Cond: l.expr(s.Cond)}
	choice.Then = l.body(func() { l.stmts(s.Body.List) })
	choice.Else = l.body(func() { l.stmt(s.Else, nil) })
	l.emit(choice)
}

// target is a loop or a switch that break and continue can name.
type target struct {
	// name is nil unless the statement has a label.
	name types.Object
	// onContinue has no Label for a switch. onBreak has none for a parallel loop.
	onBreak, onContinue ir.Jump
	// parallel is the nest's count within the statement.
	parallel int
}

// within returns what lower writes inside a target.
func (l *lowerer) within(t target, lower func()) ir.Body {
	outside := l.nest
	t.parallel = l.nest.parallel
	l.nest.inLoop = l.nest.inLoop || t.onContinue.Label != nil
	l.frame.targets = append(l.frame.targets, t)
	body := l.body(lower)
	l.frame.targets = l.frame.targets[:len(l.frame.targets)-1]
	l.nest = outside
	return body
}

func (l *lowerer) branch(s *ast.BranchStmt) {
	switch s.Tok {
	case token.FALLTHROUGH: // the switch sees to it
		return
	case token.GOTO:
		l.gotoStmt(s)
		return
	default:
	}
	for i := len(l.frame.targets) - 1; ; i-- {
		t := l.frame.targets[i]
		if s.Label != nil && t.name != l.frame.info.Uses[s.Label] || s.Tok == token.CONTINUE && t.onContinue.Label == nil {
			continue
		}
		jump := t.onBreak
		if s.Tok == token.CONTINUE {
			jump = t.onContinue
		}
		l.jump(jump, t.parallel, s)
		return
	}
}

// jump emits a jump to a place where the nest has some count of parallel loops.
func (l *lowerer) jump(jump ir.Jump, parallel int, s *ast.BranchStmt) {
	if jump.Label == nil || parallel < l.nest.parallel {
		ir.Refuse(s.Pos(), "this %s would stop other turns of the parallel loop, which may have run: end only this turn, with continue", s.Tok)
	}
	l.emit(&jump)
}

func labelFor(name types.Object, otherwise string) *ir.Label {
	if name != nil {
		return &ir.Label{Name: name.Name()}
	}
	return &ir.Label{Name: otherwise}
}
