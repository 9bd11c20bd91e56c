package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A flow goes through one function's statements in order, and keeps the state.
type flow struct {
	*checker
	function inspector.Cursor
	now      state
	// conditions counts the branches around the current statement, except those that only test an error.
	conditions int
	// quiet is set for a loop's first turn, which only finds out what the next starts with.
	quiet   bool
	targets []*target
	returns []state
}

// A target is a statement that break or continue can leave, with the state at each that does.
type target struct {
	label             string
	isLoop            bool
	breaks, continues []state
}

// follow checks a function, and returns what holds when it has returned.
func (c *checker) follow(function inspector.Cursor) state {
	for at := range function.Preorder((*ast.BranchStmt)(nil)) {
		if at.Node().(*ast.BranchStmt).Tok == token.GOTO {
			return state{}
		}
	}
	f := &flow{checker: c, function: function, now: state{values: map[place][]datum{}}}
	for _, parameter := range c.parametersOf(function) {
		if isHandle(parameter.Type()) && f.canFollow(place{root: parameter}) {
			f.now.values[place{root: parameter}] = []datum{{memory: place{parameter, wrapped}, write: true}}
		}
	}
	body := bodyOf(function).Node().(*ast.BlockStmt)
	f.statements(body.List)
	if !f.now.unreachable {
		f.leave(body.Rbrace, true)
	}
	return joinAll(f.returns)
}

// canFollow reports whether no other function assigns p's variable.
func (f *flow) canFollow(p place) bool {
	v := f.variables[p.root]
	return v != nil && !slices.ContainsFunc(v.assigned, func(at inspector.Cursor) bool {
		_, addressTaken := at.Parent().Node().(*ast.UnaryExpr)
		return addressTaken || functionAround(at) != f.function
	})
}

// certain reports whether a loan may be reported at the current statement.
func (f *flow) certain(l loan) bool { return !f.quiet && (l.assumed == 0 || f.conditions < l.assumed) }

func (f *flow) statements(list []ast.Stmt) {
	for _, s := range list {
		f.statement(s, "")
	}
}

func (f *flow) statement(s ast.Stmt, label string) {
	if f.now.unreachable {
		return
	}
	switch s := s.(type) {
	case *ast.BlockStmt:
		f.statements(s.List)
	case *ast.LabeledStmt:
		f.statement(s.Stmt, s.Label.Name)
	case *ast.IfStmt:
		f.ifStatement(s)
	case *ast.SwitchStmt:
		f.statement(s.Init, "")
		f.evaluate(s.Tag)
		f.clauses(s.Body, label)
	case *ast.TypeSwitchStmt:
		f.statement(s.Init, "")
		f.statement(s.Assign, "")
		f.clauses(s.Body, label)
	case *ast.SelectStmt:
		f.clauses(s.Body, label)
	case *ast.ForStmt:
		f.forStatement(s, label)
	case *ast.RangeStmt:
		f.rangeStatement(s, label)
	case *ast.BranchStmt:
		f.jump(s)
	case *ast.ReturnStmt:
		f.evaluate(s.Results...)
		body := bodyOf(f.function).Node().(*ast.BlockStmt)
		f.leave(s.Pos(), s == body.List[len(body.List)-1])
	default:
		f.simpleStatement(s)
	}
}

func (f *flow) leave(at token.Pos, last bool) {
	f.checkReturn(at, last)
	f.returns = append(f.returns, f.now.clone())
	f.now.unreachable = true
}

func (f *flow) ifStatement(s *ast.IfStmt) {
	f.statement(s.Init, "")
	f.evaluate(s.Cond)
	if !f.testsError(s.Cond) {
		f.conditions++
		defer func() { f.conditions-- }()
	}
	before := f.now.clone()
	f.statement(s.Body, "")
	taken := f.now
	f.now = before
	f.statement(s.Else, "")
	f.now = join(taken, f.now)
}

func (f *flow) testsError(condition ast.Expr) bool {
	comparison, is := ast.Unparen(condition).(*ast.BinaryExpr)
	return is && types.Identical(f.info.TypeOf(comparison.X), types.Universe.Lookup("error").Type())
}

// within runs some statements that break or continue can leave.
func (f *flow) within(t *target, run func()) {
	f.targets = append(f.targets, t)
	run()
	f.targets = f.targets[:len(f.targets)-1]
}

// clauses goes through the body of a switch or a select.
func (f *flow) clauses(body *ast.BlockStmt, label string) {
	t, hasDefault := &target{label: label}, false
	f.conditions++
	for _, clause := range body.List {
		var list []ast.Stmt
		switch clause := clause.(type) {
		case *ast.CaseClause:
			f.evaluate(clause.List...)
			list, hasDefault = clause.Body, hasDefault || clause.List == nil
		case *ast.CommClause:
			f.forgetPlain()
			list, hasDefault = append([]ast.Stmt{clause.Comm}, clause.Body...), true
		}
		before := f.now.clone()
		f.within(t, func() { f.statements(list) })
		t.breaks = append(t.breaks, f.now)
		f.now = before
	}
	f.conditions--
	if !hasDefault {
		t.breaks = append(t.breaks, f.now)
	}
	f.now = joinAll(t.breaks)
}

// jump treats fallthrough as break, which only loses a way into the next clause.
func (f *flow) jump(s *ast.BranchStmt) {
	for _, t := range slices.Backward(f.targets) {
		if s.Label != nil && s.Label.Name != t.label || s.Tok == token.CONTINUE && !t.isLoop {
			continue
		}
		if s.Tok == token.CONTINUE {
			t.continues = append(t.continues, f.now.clone())
		} else {
			t.breaks = append(t.breaks, f.now.clone())
		}
		break
	}
	f.now.unreachable = true
}

func (f *flow) forStatement(s *ast.ForStmt, label string) {
	f.statement(s.Init, "")
	f.evaluate(s.Cond)
	f.loop(label, s.Cond == nil, func() { f.statement(s.Body, "") }, func() {
		if start, is := s.Init.(*ast.AssignStmt); is && start.Tok == token.DEFINE {
			for _, name := range start.Lhs {
				f.now.declare(f.variableOf(name))
			}
		}
		f.statement(s.Post, "")
		f.evaluate(s.Cond)
	})
}

func (f *flow) rangeStatement(s *ast.RangeStmt, label string) {
	f.calls(s.X)
	f.check(f.rangeTouches(s)...)
	f.loop(label, false, func() {
		if _, receives := f.underlying(s.X).(*types.Chan); receives {
			f.forgetPlain()
		}
		f.assign(s.Key, nil)
		f.assign(s.Value, nil)
		f.statement(s.Body, "")
	}, func() {})
}

// loop checks a loop's second turn, which finds what the first has left. An endless loop is left only by a jump.
func (f *flow) loop(label string, endless bool, body, advance func()) {
	before, wasQuiet := f.now.clone(), f.quiet
	var exits []state
	turn := func() {
		t := &target{label: label, isLoop: true}
		f.within(t, body)
		f.now = joinAll(append(t.continues, f.now))
		f.now.assume(before, f.conditions)
		exits = append(exits, t.breaks...)
		if f.now.unreachable {
			return
		}
		advance()
		if !endless {
			exits = append(exits, f.now.clone())
		}
	}
	f.quiet = true
	turn()
	f.quiet = wasQuiet
	if f.now.unreachable {
		f.now = before.clone()
		if !endless {
			exits = append(exits, before)
		}
	}
	if !f.quiet {
		turn()
	}
	f.now = joinAll(exits)
	f.now.assume(before, f.conditions)
}
