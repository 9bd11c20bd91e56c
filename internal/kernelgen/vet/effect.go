package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// simpleStatement follows a statement that has no others in it.
func (f *flow) simpleStatement(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		f.evaluate(s.X)
	case *ast.SendStmt:
		f.evaluate(s.Chan, s.Value)
		f.forgetPlain()
	case *ast.IncDecStmt:
		f.assignAll([]ast.Expr{s.X}, nil)
	case *ast.AssignStmt:
		f.assignAll(s.Lhs, s.Rhs)
	case *ast.DeferStmt:
		f.evaluate(s.Call.Args...)
	case *ast.GoStmt:
		f.evaluate(s.Call.Args...)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if spec, is := spec.(*ast.ValueSpec); is {
				var names []ast.Expr
				for _, name := range spec.Names {
					names = append(names, name)
				}
				f.assignAll(names, spec.Values)
			}
		}
	}
}

func (f *flow) assignAll(targets, values []ast.Expr) {
	f.calls(targets...)
	f.evaluate(values...)
	data := make([][]datum, len(targets))
	if len(values) == len(targets) {
		for i, value := range values {
			data[i] = f.dataIn(value)
		}
	}
	for i, target := range targets {
		// The assignment may also redirect what a handle wraps, as a swap of two slices and their handles does.
		redirected := slices.ContainsFunc(targets, func(other ast.Expr) bool {
			return slices.ContainsFunc(data[i], func(d datum) bool { return f.placeOf(other).redirects(d.memory) })
		})
		if redirected {
			data[i] = nil
		}
		f.assign(target, data[i])
	}
}

// assign notes that target is given a value that names some data.
func (f *flow) assign(target ast.Expr, data []datum) {
	p := f.placeOf(target)
	if !p.known() {
		return
	}
	if name, is := target.(*ast.Ident); is && f.info.Defs[name] != nil {
		f.now.declare(p.root)
	} else {
		f.check(f.store(target))
		f.now.assign(p)
	}
	if data != nil && p.exact() && f.canFollow(p) {
		f.now.values[p] = data
	}
}

// evaluate follows the expressions of one statement as the compiler orders them: first the calls, and then the other reads.
func (f *flow) evaluate(all ...ast.Expr) {
	f.calls(all...)
	for _, e := range all {
		if e != nil {
			f.check(f.loads(e)...)
		}
	}
}

func (f *flow) calls(all ...ast.Expr) {
	for _, e := range all {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncLit:
				return false
			case *ast.UnaryExpr:
				if node.Op == token.ARROW {
					f.forgetPlain()
				}
			case *ast.CallExpr:
				f.calls(node.Fun)
				f.calls(node.Args...)
				f.call(node)
				return false
			}
			return true
		})
	}
}

func (f *flow) call(call *ast.CallExpr) {
	if !f.info.Types[call.Fun].IsType() {
		f.check(f.argumentLoads(call)...)
	}
	if name := f.called(call); name != "" {
		f.callStarling(call, name)
		f.check(f.calleeTouches(call)...)
		return
	}
	s, arguments := f.summaryFor(call)
	for i, argument := range arguments {
		if group := f.variableOf(argument); group != nil && isGroup(group.Type()) && s.Groups[i]&(ends|endsLater) != 0 {
			f.end(group)
		}
	}
	callee := typeutil.Callee(f.info, call)
	if f.mayWait(call, callee) {
		f.forgetPlain()
	}
	f.check(f.calleeTouches(call)...)
	if stops(callee) {
		f.now.unreachable = true
	}
	if _, builtin := callee.(*types.Builtin); builtin || f.info.Types[call.Fun].IsType() {
		return
	}
	f.expose(call)
	if typeutil.StaticCallee(f.info, call) == nil { // it may be a caller's way to wait for the group that it passed
		f.now.forgetLoans(func(l loan) bool { return l.group.Kind() == types.ParamVar })
	}
	if s != nil {
		f.lendAsCallee(call, s, arguments)
	}
}

// stops reports whether a function is one of the standard ones that never return.
func stops(callee types.Object) bool {
	if callee == nil {
		return false
	}
	if callee.Pkg() == nil {
		return callee.Name() == "panic"
	}
	return slices.Contains([]string{"os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln"}, callee.Pkg().Path()+"."+callee.Name())
}

// mayWait reports whether a call could wait for a task by the program's own means, or submit one that others follow.
func (f *flow) mayWait(call *ast.CallExpr, callee types.Object) bool {
	switch callee := callee.(type) {
	case *types.Builtin, *types.TypeName:
		return false
	case *types.Func:
		reads, _ := standardUse(callee)
		return !reads
	}
	return !f.info.Types[call.Fun].IsType()
}

// expose forgets the slices and handles that a callee could replace through its receiver or its pointers.
func (f *flow) expose(call *ast.CallExpr) {
	if method, is := ast.Unparen(call.Fun).(*ast.SelectorExpr); is && f.info.Selections[method] != nil {
		f.now.assign(f.placeOf(method.X))
	}
	for _, argument := range call.Args {
		if _, is := f.underlying(argument).(*types.Pointer); is && !isGroup(f.info.TypeOf(argument)) {
			f.now.assign(f.behind(argument))
		}
	}
}

func (f *flow) end(group *types.Var) {
	f.now.forgetLoans(func(l loan) bool { return l.group == group })
}

// forgetPlain is for where the program may have waited for a task without ending its group.
func (f *flow) forgetPlain() { f.now.forgetLoans(func(l loan) bool { return l.plain != nil }) }

// check reports the function's own touches of memory that a task may be using.
func (f *flow) check(touches ...touch) {
	for _, t := range touches {
		l, found := f.conflict(t)
		switch {
		case !found:
		case l.plain == nil:
			f.report(loansCheck, t.at.Pos(), "this %s %s while it is lent to group %s, whose task on line %d %s it: call %[3]s.Wait() first",
				verb(t.write), l.memory, l.group.Name(), f.line(l.at), verb(l.write))
		default:
			f.report(slicesCheck, t.at.Pos(), "this %s %s while the task on line %d %s it %s, which is not a copy: call %s.Wait() first",
				verb(t.write), t, f.line(l.at), verb(l.write), l.plain.route(), l.group.Name())
		}
	}
}

// conflict returns the latest loan that a touch must wait for.
func (f *flow) conflict(t touch) (loan, bool) {
	for _, l := range slices.Backward(f.now.loans) {
		if l.memory.overlaps(t.place) && (l.write || t.write) && f.certain(l) && (l.plain == nil || l.plain.sweeps || t.sweeps) {
			return l, true
		}
	}
	return loan{}, false
}
