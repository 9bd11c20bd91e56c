package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A groupUse is everything that may be done with the group in a variable.
type groupUse uint8

const (
	getsTasks groupUse = 1 << iota
	// ends is a Wait or a Close by the variable's own function, where it stands.
	ends
	// endsLater is one that is deferred.
	endsLater
	// escapes means that anything may happen to the group at any time.
	escapes
)

func (c *checker) useOf(group *types.Var) groupUse {
	v := c.variables[group]
	if v == nil || !isGroup(group.Type()) || group.Kind() != types.LocalVar && group.Kind() != types.ParamVar {
		return escapes
	}
	if use, known := c.groups[group]; known {
		return use
	}
	c.groups[group] = escapes // for a recursive call
	var use groupUse
	if group.Kind() == types.LocalVar && !c.startsUnshared(v.declared) {
		use = escapes
	}
	for _, at := range v.uses {
		use |= c.useAt(at, functionAround(v.declared))
	}
	c.groups[group] = use
	return use
}

// startsUnshared reports whether a variable is declared with a new group, or with none.
func (c *checker) startsUnshared(name inspector.Cursor) bool {
	if declaration, is := name.Parent().Node().(*ast.ValueSpec); is && len(declaration.Values) == 0 {
		return true
	}
	return c.opensGroup(valueFor(name))
}

// useAt returns what is done with an expression that is a group, whose variable belongs to the function owner.
func (c *checker) useAt(group, owner inspector.Cursor) groupUse {
	parent := group.Parent()
	switch role(group) {
	case edge.BinaryExpr_X, edge.BinaryExpr_Y, edge.ExprStmt_X:
		return 0
	case edge.AssignStmt_Lhs:
		if c.opensGroup(valueFor(group)) && functionAround(group) == owner {
			return 0
		}
	case edge.SelectorExpr_X:
		if method := parent.Node().(*ast.SelectorExpr).Sel.Name; method == "Err" || method == "Stats" {
			return 0
		}
		if role(parent) == edge.CallExpr_Fun {
			return timed(ends, parent.Parent(), owner)
		}
	case edge.CallExpr_Args:
		call := parent.Node().(*ast.CallExpr)
		if name := c.called(call); submits(name) || name == "runtime.ReplayUntil" {
			return getsTasks
		} else if name != "" {
			return 0
		}
		s, arguments := c.summaryFor(call)
		if i := slices.Index(arguments, group.Node().(ast.Expr)); i >= 0 {
			return timed(s.Groups[i], parent, owner)
		}
	default:
	}
	return escapes
}

// timed turns what a call does with a group into what that means for the function owner.
func timed(use groupUse, call, owner inspector.Cursor) groupUse {
	if use&(ends|endsLater) == 0 {
		return use
	}
	use &^= ends | endsLater
	if around := functionAround(call); around != owner && role(around) == edge.CallExpr_Fun {
		call = around.Parent()
		if role(call) != edge.DeferStmt_Call {
			return escapes
		}
	}
	switch {
	case functionAround(call) != owner || role(call) == edge.GoStmt_Call:
		return escapes
	case role(call) == edge.DeferStmt_Call:
		return use | endsLater
	}
	return use | ends
}

// checkEnded reports a call that opens a group which gets tasks and is never ended.
// A group that is nested in a task need not be, because the task waits for it.
func (c *checker) checkEnded(call inspector.Cursor) {
	if !c.opensGroup(call.Node().(ast.Expr)) || c.mayRunInTask(call) {
		return
	}
	for _, closing := range c.closingsIn(functionAround(call)) {
		if role(closing) != edge.ExprStmt_X && role(closing) != edge.DeferStmt_Call {
			return // the function collects the failures from the runtime's Close
		}
	}
	const harm = "is never waited for or closed, so its tasks' failures are lost and its slices are not handed back"
	if group := c.variableOf(nameFor(call)); group != nil && c.useOf(group) == getsTasks {
		c.report(groupsCheck, call.Node().Pos(), "group %[1]s %[2]s: call %[1]s.Wait(), or defer %[1]s.Close()", group.Name(), harm)
	} else if c.useAt(call, functionAround(call)) == getsTasks {
		c.report(groupsCheck, call.Node().Pos(), "this group %s: keep it in a variable, and call its Wait", harm)
	}
}

// checkReturn reports a return that leaves one of the function's own groups with tasks or loans. last says that it is the function's end.
func (f *flow) checkReturn(at token.Pos, last bool) {
	if f.mayRunInTask(f.function) || !last && f.endsRuntime() {
		return
	}
	for _, l := range f.now.loans {
		own := l.group.Kind() == types.LocalVar && functionAround(f.variables[l.group].declared) == f.function
		if own && f.useOf(l.group)&(ends|endsLater) == ends && f.certain(l) {
			f.report(groupsCheck, at, "the function returns with group %[1]s not waited for since the task on line %[2]d, "+
				"so that task may still run and its slices are not handed back: call %[1]s.Wait() first, or defer %[1]s.Close()", l.group.Name(), f.line(l.at))
		}
	}
}

// endsRuntime reports whether the function is main or closes a runtime. Either ends every group, so it may give up early.
func (f *flow) endsRuntime() bool {
	if declaration, is := f.function.Node().(*ast.FuncDecl); is && declaration.Name.Name == "main" {
		return true
	}
	return len(f.closingsIn(f.function)) > 0
}

// closingsIn returns a function's calls that close a runtime.
func (c *checker) closingsIn(function inspector.Cursor) (calls []inspector.Cursor) {
	for at := range function.Preorder((*ast.CallExpr)(nil)) {
		if closesRuntime(c.called(at.Node().(*ast.CallExpr))) {
			calls = append(calls, at)
		}
	}
	return calls
}

// isRecorded reports whether a function literal is given to runtime.Record, whose group runs nothing and borrows nothing.
func (c *checker) isRecorded(literal inspector.Cursor) bool {
	call, is := literal.Parent().Node().(*ast.CallExpr)
	return is && c.called(call) == "runtime.Record"
}
