package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// levelOf returns the level of the loops over one of package par's functions, or 0.
func levelOf(name string) ir.Level {
	return map[string]ir.Level{"Each": ir.Each, "Groups": ir.Groups, "Items": ir.Items}[strings.TrimRight(name, "23")]
}

func (l *lowerer) parallelLoop(s *ast.RangeStmt, name types.Object) {
	loop := &ir.Parallel{Label: labelFor(name, "turns"), Pos: s.Pos()}
	call, isCall := ast.Unparen(s.X).(*ast.CallExpr)
	if isCall {
		if callee := l.function(call.Fun); callee.object != nil && callee.object.Pkg().Path() == load.Par {
			loop.Level = levelOf(callee.object.Name())
		}
	}
	if loop.Level == 0 {
		ir.Refuse(s.X.Pos(), "a kernel can range over no function but those of package par, called in the loop's own line: range over an integer or a slice")
	}
	l.checkNesting(loop.Level, s.Pos())
	if s.Tok == token.ASSIGN {
		ir.Refuse(s.TokPos, "all the turns of the parallel loop would write these variables: declare them with :=")
	}
	loop.Counts = l.exprs(call.Args)
	for _, name := range []string{"z", "y", "x"}[3-len(loop.Counts):] {
		loop.Indices = append(loop.Indices, temporary(name, ir.IntType))
	}
	outside := l.nest
	l.nest.level = loop.Level
	l.nest.parallel++
	loop.Body = l.within(target{name: name, onContinue: ir.Jump{Label: loop.Label, Next: true}}, func() {
		l.startTurn(s, l.turnOf(s, loop.Indices))
		l.stmts(s.Body.List)
	})
	l.nest = outside
	l.emit(loop)
}

// turnOf returns the values that a parallel loop yields.
func (l *lowerer) turnOf(s *ast.RangeStmt, indices []*ir.Var) (values []*ir.Expr) {
	for _, index := range indices {
		values = append(values, ir.Use(index))
	}
	if len(values) < 3 {
		return values
	}
	if s.Key == nil || isBlank(s.Key) {
		return nil
	}
	return []*ir.Expr{ir.New(ir.Composite, l.exprType(s.Key), values...)}
}

func (l *lowerer) checkNesting(level ir.Level, pos token.Pos) {
	switch outer := l.nest.level; {
	case level == ir.Items && outer == ir.Items:
		ir.Refuse(pos, "a loop over work-items cannot be inside another: use par.Items2, or an ordinary loop")
	case level == ir.Items && outer != ir.Groups:
		ir.Refuse(pos, "work-items belong to a group: put this loop inside one over r.Groups")
	case level == ir.Items:
	case outer == ir.Each:
		ir.Refuse(pos, "this parallel loop is inside one over r.Each: use r.Each2 for both, or an ordinary loop")
	case outer != 0:
		ir.Refuse(pos, "this parallel loop is inside a group: use par.Items, or an ordinary loop")
	case l.nest.inLoop:
		ir.Refuse(pos, "a loop over r cannot be repeated within a kernel: swap the two loops, or submit a task for each turn of the outer one")
	}
}
