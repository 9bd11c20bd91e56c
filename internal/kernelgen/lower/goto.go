package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A list of statements that has targets of goto is cut before each. A goto forwards leaves a block that ends at its
// label. One backwards starts a loop around the list again, which first leaves the block that a variable names:
//
//	for { second: { first: { if next == 1 { break first }; ...; A }; B }; C; break }

// gotoTarget is a label in a list that is being lowered.
type gotoTarget struct {
	number int
	// block ends at the label. again and next are nil unless some goto in the list goes backwards.
	block, again *ir.Label
	next         *ir.Expr
	parallel     int
}

// labelAt is a label that some goto names, and the index of its statement.
type labelAt struct {
	object types.Object
	index  int
}

func (l *lowerer) stmts(list []ast.Stmt) {
	labels, repeated := l.gotoLabels(list)
	if len(labels) == 0 {
		l.plainStmts(list)
		return
	}
	shared := gotoTarget{parallel: l.nest.parallel}
	backwards := len(repeated) > 0
	if backwards {
		shared.again, shared.next = &ir.Label{Name: "again"}, l.declare(temporary("next", ir.IntType), ir.IntConst(0))
	}
	var body ir.Body
	for i, label := range labels {
		t := shared
		t.number, t.block = i+1, &ir.Label{Name: label.object.Name()}
		l.frame.gotos[label.object] = t
		if backwards {
			body = append(body, &ir.If{Cond: ir.Test(ir.Equal, t.next, ir.IntConst(t.number)), Then: ir.Body{&ir.Jump{Label: t.block}}})
		}
	}
	from := 0
	for _, label := range labels {
		body = append(body, l.stretch(list[from:label.index], repeated)...)
		body, from = ir.Body{&ir.Block{Label: l.frame.gotos[label.object].block, Body: body}}, label.index
	}
	body = append(body, l.stretch(list[from:], repeated)...)
	if backwards {
		body = ir.Body{&ir.Loop{Label: shared.again, Cond: ir.BoolConst(true), Body: append(body, &ir.Jump{Label: shared.again})}}
	}
	l.flush()
	l.out = append(l.out, body...)
}

func (l *lowerer) plainStmts(list []ast.Stmt) {
	for _, s := range list {
		l.stmt(s, nil)
	}
}

// gotoLabels returns a list's own labels that some goto names, and the statements that a goto backwards can repeat.
func (l *lowerer) gotoLabels(list []ast.Stmt) (labels []labelAt, repeated map[ast.Stmt]bool) {
	repeated = map[ast.Stmt]bool{}
	for i, s := range list {
		for labelled, is := s.(*ast.LabeledStmt); is; labelled, is = labelled.Stmt.(*ast.LabeledStmt) {
			object, named := l.frame.info.Defs[labelled.Label], false
			for node := range ast.Preorder(l.frame.syntax) {
				if jump, is := node.(*ast.BranchStmt); is && jump.Tok == token.GOTO && l.frame.info.Uses[jump.Label] == object {
					named = true
					for _, later := range list[i:] {
						if later.Pos() <= jump.Pos() {
							repeated[later] = true
						}
					}
				}
			}
			if named {
				labels = append(labels, labelAt{object, i})
			}
		}
	}
	return labels, repeated
}

// stretch lowers the statements between two labels. Later stretches may use its variables, so they are declared before them all.
func (l *lowerer) stretch(list []ast.Stmt, repeated map[ast.Stmt]bool) (body ir.Body) {
	inLoop := l.nest.inLoop
	for _, source := range list {
		l.nest.inLoop = inLoop || repeated[source]
		for _, s := range l.body(func() { l.stmt(source, nil) }) {
			if declare, is := s.(*ir.Declare); is {
				declare.Var.Renewed = declare.Var.Renewed || repeated[source]
				l.emit(&ir.Declare{Var: declare.Var, Value: ir.Unset(declare.Var.Type)})
				s = &ir.Assign{To: ir.Use(declare.Var), Value: declare.Value, Pos: declare.Var.Pos}
			}
			body = append(body, s)
		}
	}
	l.nest.inLoop = inLoop
	return body
}

func (l *lowerer) gotoStmt(s *ast.BranchStmt) {
	object := l.frame.info.Uses[s.Label]
	t := l.frame.gotos[object]
	if s.Pos() < object.Pos() {
		l.jump(ir.Jump{Label: t.block}, t.parallel, s)
		return
	}
	l.assign(t.next, ir.IntConst(t.number), s.Pos())
	l.jump(ir.Jump{Label: t.again, Next: true}, t.parallel, s)
}
