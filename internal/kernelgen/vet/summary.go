package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A summary is what a function does with its parameters, counted from its receiver if it has one.
// It is a fact, so that other packages' calls are followed too.
type summary struct {
	// Groups has an element for each parameter.
	Groups []groupUse
	// Touches may happen in a call.
	Touches []reach
	// Loans stand when a call returns.
	Loans []standingLoan
}

// AFact makes a summary a fact.
func (*summary) AFact() {}

// A reach is a touch, or a loan, of the memory that a path leads to from a parameter.
type reach struct {
	Parameter     int
	Path          string
	Write, Sweeps bool
}

// A standingLoan is a loan to the group that is a parameter. With no Path, it only says that the group has tasks.
type standingLoan struct {
	Group int
	Of    reach
}

func (c *checker) exportSummary(f *types.Func) {
	s := c.summaryOf(f)
	if s != nil && f.Exported() && (len(s.Touches) > 0 || slices.ContainsFunc(s.Groups, func(u groupUse) bool { return u&escapes == 0 })) {
		c.pass.ExportObjectFact(f, s)
	}
}

// summaryOf checks a function of this package if it has not been checked yet. It returns nil if it knows nothing, as in a recursive call.
func (c *checker) summaryOf(f *types.Func) *summary {
	if f.Pkg() != c.pass.Pkg {
		if s := new(summary); f.Pkg() != nil && apiName(f) == "" && c.pass.ImportObjectFact(f, s) {
			return s
		}
		return nil
	}
	function, hasBody := c.functions[f]
	if s, begun := c.summaries[f]; begun || !hasBody {
		return s
	}
	c.summaries[f] = nil

	s, parameters := new(summary), c.parametersOf(function)
	for _, parameter := range parameters {
		s.Groups = append(s.Groups, c.useOf(parameter))
	}
	unchanged := func(v *types.Var) int {
		if c.variables[v] == nil || len(c.variables[v].assigned) > 0 {
			return -1
		}
		return slices.Index(parameters, v)
	}
	for _, t := range c.touchesIn(function) {
		r := reach{Parameter: unchanged(t.root), Path: t.path, Write: t.write, Sweeps: t.sweeps}
		if r.Parameter >= 0 && !slices.Contains(s.Touches, r) {
			s.Touches = append(s.Touches, r)
		}
	}
	for _, l := range c.follow(function).loans {
		group, lender := unchanged(l.group), unchanged(l.memory.root)
		switch {
		case group < 0 || s.Groups[group]&endsLater != 0 || l.plain != nil:
		case !l.memory.known():
			s.Loans = append(s.Loans, standingLoan{Group: group})
		case lender >= 0 && (place{root: l.memory.root}).redirects(l.memory):
			s.Loans = append(s.Loans, standingLoan{group, reach{Parameter: lender, Path: l.memory.path, Write: l.write}})
		}
	}
	c.summaries[f] = s
	return s
}

// summaryFor returns the summary of what a call calls, or nil, and an argument for each of its parameters.
func (c *checker) summaryFor(call *ast.CallExpr) (*summary, []ast.Expr) {
	callee := typeutil.StaticCallee(c.info, call)
	if callee == nil {
		return nil, nil
	}
	s := c.summaryOf(callee.Origin())
	if s == nil {
		return nil, nil
	}
	arguments := slices.Clone(call.Args)
	if method, is := ast.Unparen(call.Fun).(*ast.SelectorExpr); is && c.info.Selections[method] != nil {
		if selection := c.info.Selections[method]; selection.Kind() == types.MethodVal {
			arguments = slices.Insert(arguments, 0, receiverOf(method.X, selection))
		}
	}
	if callee.Signature().Variadic() && !call.Ellipsis.IsValid() && len(arguments) >= len(s.Groups)-1 {
		arguments = append(arguments[:len(s.Groups)-1], new(ast.BadExpr))
	}
	if len(arguments) != len(s.Groups) {
		return nil, nil
	}
	return s, arguments
}

// receiverOf returns an expression for what a method that is selected from x receives.
func receiverOf(x ast.Expr, selection *types.Selection) ast.Expr {
	_, takesPointer := selection.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
	_, givenPointer := selection.Recv().Underlying().(*types.Pointer)
	switch {
	case len(selection.Index()) > 1:
		return new(ast.BadExpr)
	case takesPointer && !givenPointer:
		return &ast.UnaryExpr{OpPos: x.Pos(), Op: token.AND, X: x}
	case givenPointer && !takesPointer:
		return &ast.StarExpr{Star: x.Pos(), X: x}
	}
	return x
}
