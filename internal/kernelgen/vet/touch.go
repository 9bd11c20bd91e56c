package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// A touch is a read or a write of some memory.
type touch struct {
	place
	at    ast.Expr
	write bool
	// sweeps says that it goes through a slice from the start, and so meets any other touch of that slice.
	sweeps bool
}

func verb(write bool) string {
	if write {
		return "writes"
	}
	return "reads"
}

// loads returns what evaluating e reads, apart from the calls in it.
func (c *checker) loads(e ast.Expr) (all []touch) {
	ast.Inspect(e, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit, *ast.SliceExpr:
			return false
		case *ast.CallExpr:
			return c.info.Types[node.Fun].IsType()
		case *ast.UnaryExpr:
			return node.Op != token.AND
		case *ast.Ident, *ast.StarExpr, *ast.SelectorExpr:
			all = append(all, touch{place: c.placeOf(node.(ast.Expr)), at: node.(ast.Expr)})
			return false
		case *ast.IndexExpr:
			all = append(all, touch{place: c.placeOf(node), at: node})
			all = append(all, c.loads(node.Index)...)
			return false
		}
		return true
	})
	return all
}

func (c *checker) store(e ast.Expr) touch { return touch{place: c.placeOf(e), at: e, write: true} }

// sweep is a touch of each element of e.
func (c *checker) sweep(e ast.Expr, write bool) touch {
	return touch{place: c.elementsOf(e).then(some), at: e, write: write, sweeps: true}
}

// rangeTouches returns what the head of a range loop reads.
func (c *checker) rangeTouches(loop *ast.RangeStmt) []touch {
	if _, counts := c.underlying(loop.X).(*types.Basic); counts {
		return c.loads(loop.X)
	}
	if name, is := loop.Value.(*ast.Ident); loop.Value == nil || is && name.Name == "_" {
		return nil
	}
	return []touch{c.sweep(loop.X, false)}
}

// argumentLoads returns what is read in order to make a call.
func (c *checker) argumentLoads(call *ast.CallExpr) (all []touch) {
	if c.info.Types[call].Value != nil { // such as the length of an array
		return nil
	}
	for _, argument := range call.Args {
		all = append(all, c.loads(argument)...)
	}
	return all
}

// calleeTouches returns what a function is known to do to its arguments' memory.
func (c *checker) calleeTouches(call *ast.CallExpr) (all []touch) {
	sweepSlices := func(writesFirst bool) {
		for i, argument := range call.Args {
			if _, is := c.underlying(argument).(*types.Slice); is {
				all = append(all, c.sweep(argument, writesFirst && i == 0))
			}
		}
	}
	switch callee := typeutil.Callee(c.info, call).(type) {
	case *types.Builtin:
		if callee.Name() == "copy" || callee.Name() == "clear" {
			sweepSlices(true)
		} else if callee.Name() == "append" && call.Ellipsis.IsValid() {
			all = append(all, c.sweep(call.Args[1], false))
		}
	case *types.Func:
		if reads, writes := standardUse(callee); reads {
			sweepSlices(writes)
		}
	}
	switch name := c.called(call); {
	case name == "runtime.Read":
		all = append(all, c.sweep(call.Args[len(call.Args)-1], true))
	case name == "runtime.Write", name == "data.Clone" && len(call.Args) == 1:
		sweepSlices(false)
	case c.info.Types[call.Fun].IsType() && c.underlying(call) == types.Typ[types.String]:
		sweepSlices(false)
	}
	if s, arguments := c.summaryFor(call); s != nil {
		for _, t := range s.Touches {
			argument := arguments[t.Parameter]
			all = append(all, touch{place: c.through(argument, t.Path), at: argument, write: t.Write, sweeps: t.Sweeps})
		}
	}
	return all
}

// standardUse says whether a function of the standard library goes through its slices before it returns, and whether it changes the first.
func standardUse(f *types.Func) (reads, writes bool) {
	if f.Pkg() == nil {
		return false, false
	}
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Name(), prefix) })
	}
	switch f.Pkg().Path() {
	case "fmt", "log", "testing":
		return true, false
	case "slices", "sort":
		writes = startsWith("Sort", "Reverse", "Ints", "Float64s") && !strings.Contains(f.Name(), "Sorted") || f.Name() == "Slice"
		return writes || startsWith("Equal", "Compare", "Contains", "Index", "Min", "Max", "Clone", "IsSorted", "BinarySearch"), writes
	case "bytes", "reflect", "os", "io", "bufio", "net/http", "encoding/binary", "encoding/json":
		return startsWith("Equal", "DeepEqual", "Write", "Marshal", "Encode"), false
	}
	return false, false
}

// touchesIn returns what a function may do through the slices and pointers of its parameters, and of the variables around it.
func (c *checker) touchesIn(function inspector.Cursor) []touch {
	var all []touch
	bodyOf(function).Inspect(nil, func(at inspector.Cursor) bool {
		var found []touch
		switch node := at.Node().(type) {
		case *ast.FuncLit, *ast.GoStmt:
			return false
		case *ast.CallExpr:
			found = c.calleeTouches(node)
		case *ast.RangeStmt:
			found = c.rangeTouches(node)
		case *ast.Ident, *ast.IndexExpr, *ast.StarExpr, *ast.SelectorExpr:
			found = c.touchAt(at)
		}
		for _, t := range found {
			t.sweeps = t.sweeps && !conditional(at)
			t.place = c.unaliased(t.place, function)
			all = append(all, t)
		}
		return true
	})
	var outside []touch
	for _, t := range all {
		redirected := slices.ContainsFunc(all, func(other touch) bool { return other.write && other.redirects(t.place) })
		if t.known() && !redirected && strings.Contains(t.path, indirect) && !bodyOf(function).Contains(c.variables[t.root].declared) {
			outside = append(outside, t)
		}
	}
	return outside
}

// touchAt returns the touch that an expression is, unless it is only a step towards another place.
func (c *checker) touchAt(at inspector.Cursor) []touch {
	e := at.Node().(ast.Expr)
	t := touch{place: c.placeOf(e), at: e}
	switch role(at) {
	case edge.SelectorExpr_X, edge.SelectorExpr_Sel, edge.IndexExpr_X, edge.SliceExpr_X, edge.RangeStmt_X, edge.ParenExpr_X:
		return nil
	case edge.UnaryExpr_X:
		if addressed(at.Parent().Node().(ast.Expr)) != nil {
			return nil
		}
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X:
		if name, is := e.(*ast.Ident); is && c.info.Defs[name] != nil {
			return nil
		}
		t.write = true
	default:
	}
	if element, is := e.(*ast.IndexExpr); is {
		t.sweeps = c.countsFromZero(element.Index)
	}
	return []touch{t}
}

// countsFromZero reports whether e is the counter of a loop that starts at 0.
func (c *checker) countsFromZero(e ast.Expr) bool {
	v := c.variables[c.variableOf(e)]
	if v == nil {
		return false
	}
	if role(v.declared) == edge.RangeStmt_Key {
		switch c.underlying(v.declared.Parent().Node().(*ast.RangeStmt).X).(type) {
		case *types.Basic, *types.Slice, *types.Array:
			return len(v.assigned) == 0
		}
	}
	start := c.info.Types[valueFor(v.declared)].Value
	return role(v.declared.Parent()) == edge.ForStmt_Init && start != nil && start.Kind() == constant.Int && constant.Sign(start) == 0 &&
		len(v.assigned) == 1 && role(v.assigned[0]) == edge.IncDecStmt_X
}

// conditional reports whether a node is in a branch, or in a loop that may skip turns.
func conditional(at inspector.Cursor) bool {
	for function := functionAround(at); at != function; at = at.Parent() {
		switch role(at) {
		case edge.IfStmt_Body, edge.IfStmt_Else, edge.CaseClause_Body, edge.CommClause_Body:
			return true
		case edge.ForStmt_Body, edge.RangeStmt_Body:
			for range at.Preorder((*ast.BranchStmt)(nil)) {
				return true
			}
		default:
		}
	}
	return false
}

// unaliased looks through a function's own names for slices, as in ys := a.Y.
func (c *checker) unaliased(p place, function inspector.Cursor) place {
	for p.known() && strings.HasPrefix(p.path, indirect) {
		v := c.variables[p.root]
		value := valueFor(v.declared)
		if value == nil || len(v.assigned) > 0 || !function.Contains(v.declared) {
			break
		}
		p = c.through(value, p.path)
	}
	return p
}
