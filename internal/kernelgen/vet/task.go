package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// findTasks marks the functions that are, or look like, a codelet's, and all that they mention.
func (c *checker) findTasks() {
	c.inTask = map[ast.Node]bool{}
	for at := range c.root.Preorder((*ast.CallExpr)(nil), (*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		call, isCall := at.Node().(*ast.CallExpr)
		switch {
		case !isCall && c.looksLikeTask(at):
			c.markInTask(at)
		case isCall && c.runsOnCPU(call):
			argument, _ := at.FindNode(call.Args[0])
			c.markInTask(argument)
		}
	}
}

func (c *checker) runsOnCPU(call *ast.CallExpr) bool {
	name := c.called(call)
	return name == "cpu.Func" || name == "cpu.Blocking"
}

// looksLikeTask reports whether a function's last parameters are a context and a struct
// with accesses. A literal that takes a context is a callback, which may be called by anything.
func (c *checker) looksLikeTask(function inspector.Cursor) bool {
	parameters := c.parametersOf(function)
	isContext := func(v *types.Var) bool { return v.Type().String() == "context.Context" }
	if _, literal := function.Node().(*ast.FuncLit); literal {
		return slices.ContainsFunc(parameters, isContext)
	}
	if len(parameters) < 2 || !isContext(parameters[len(parameters)-2]) {
		return false
	}
	arguments := parameters[len(parameters)-1].Type()
	return !isHandle(arguments) && namesData(arguments)
}

func (c *checker) markInTask(code inspector.Cursor) {
	if c.inTask[code.Node()] {
		return
	}
	c.inTask[code.Node()] = true
	for at := range code.Preorder((*ast.Ident)(nil)) {
		switch object := c.info.Uses[at.Node().(*ast.Ident)].(type) {
		case *types.Func:
			if function, here := c.functions[object.Origin()]; here {
				c.markInTask(function)
			}
		case *types.Var:
			if _, isFunction := object.Type().Underlying().(*types.Signature); isFunction && c.variables[object] != nil {
				c.markValues(c.variables[object])
			}
		}
	}
}

func (c *checker) markValues(v *variable) {
	for _, name := range append([]inspector.Cursor{v.declared}, v.assigned...) {
		if value := valueFor(name); value != nil {
			at, _ := name.Parent().FindNode(value)
			c.markInTask(at)
		}
	}
}

func (c *checker) mayRunInTask(at inspector.Cursor) bool {
	for around := range at.Enclosing() {
		if c.inTask[around.Node()] {
			return true
		}
	}
	return false
}

// functionOf returns the CPU function of the codelet e, if this package defines it.
func (c *checker) functionOf(e ast.Expr) (function inspector.Cursor, found bool) {
	definition, name := c.asCall(c.onlyValue(e))
	if name != "codelet.New" {
		return function, false
	}
	for _, implementation := range definition.Args {
		call, _ := c.asCall(c.onlyValue(implementation))
		if call == nil || !c.runsOnCPU(call) {
			continue
		}
		switch run := c.onlyValue(call.Args[0]).(type) {
		case *ast.FuncLit:
			return c.root.FindByPos(run.Pos(), run.End())
		case *ast.Ident:
			declared, _ := c.info.Uses[run].(*types.Func)
			function, found = c.functions[declared]
			return function, found
		}
	}
	return function, false
}

// A plainTouch is a task's touch of a slice that it has no access for.
type plainTouch struct {
	touch
	// field is the one that brings the slice, and is empty if the task's function reaches it by itself.
	field string
	// guarded says that the task synchronises by means of its own.
	guarded bool
}

// plainTouches returns those of the task that Submit is given, in terms of its caller's variables.
func (c *checker) plainTouches(codelet, arguments ast.Expr) (all []plainTouch) {
	function, found := c.functionOf(codelet)
	if !found {
		return nil
	}
	parameters, guarded := c.parametersOf(function), c.synchronises(function.Node())
	for _, t := range c.touchesIn(function) {
		if !strings.Contains(t.path, indirect+some) {
			continue
		}
		plain := plainTouch{touch: t, guarded: guarded}
		if t.root == parameters[1] {
			plain.field = strings.TrimPrefix(t.String(), t.root.Name()+".")
			plain.place = c.through(arguments, t.path)
		}
		if plain.known() {
			all = append(all, plain)
		}
	}
	slices.SortStableFunc(all, func(a, b plainTouch) int { return strings.Compare(verb(b.write), verb(a.write)) }) // a write is the better one to report
	return all
}

// route says how the task gets the slice, and cure what to do instead.
func (t *plainTouch) route() string {
	if t.field == "" {
		return "as a captured slice"
	}
	return "through the plain slice " + t.field
}

func (t *plainTouch) cure() string {
	mode := "data.In"
	if t.write {
		mode = "data.InOut"
	}
	if t.field == "" {
		return "give the signature a " + mode + " for it, from a handle that wraps " + t.String()
	}
	return "make " + t.field + " a " + mode + ", from a handle that wraps " + t.String()
}

// synchronises reports whether some code uses a channel, or package sync or one like it.
func (c *checker) synchronises(code ast.Node) bool {
	for node := range ast.Preorder(code) {
		switch node := node.(type) {
		case *ast.SendStmt, *ast.SelectStmt:
			return true
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				return true
			}
		case *ast.RangeStmt:
			if _, is := c.underlying(node.X).(*types.Chan); is {
				return true
			}
		case *ast.CallExpr:
			if callee := typeutil.Callee(c.info, node); callee != nil && callee.Pkg() != nil && slices.Contains(strings.Split(callee.Pkg().Path(), "/"), "sync") {
				return true
			}
		}
	}
	return false
}

// checkKernelSignature reports a kernel that is to be given a plain slice, because it has no hook to choose its arguments.
func (c *checker) checkKernelSignature(literal *ast.CompositeLit) {
	t := c.info.TypeOf(literal)
	kernel, is := types.Unalias(t).(*types.Named)
	if name := typeName(t); !is || name != "cuda.Kernel" && name != "opencl.Kernel" {
		return
	}
	at, _ := c.root.FindByPos(literal.Pos(), literal.End())
	definition, isArgument := at.Parent().Node().(*ast.CallExpr)
	hasHook := slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool {
		pair, keyed := e.(*ast.KeyValueExpr)
		return !keyed || pair.Key.(*ast.Ident).Name == "Launch"
	})
	fields, isStruct := kernel.TypeArgs().At(0).Underlying().(*types.Struct)
	if !isArgument || c.called(definition) != "codelet.New" || hasHook || !isStruct {
		return
	}
	for field := range fields.Fields() {
		if slice, is := field.Type().Underlying().(*types.Slice); is && !namesData(slice) {
			c.report(slicesCheck, literal.Pos(), "field %[1]s is a plain slice, which no kernel can be given: make it a data.In[%[2]s], or a data.InOut[%[2]s] if the kernel changes it",
				field.Name(), types.TypeString(slice.Elem(), types.RelativeTo(c.pass.Pkg)))
		}
	}
}
