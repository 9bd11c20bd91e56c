// Package vet finds mistakes in programs that use Starling, for "go vet". docs/vet.md lists them.
//
// A report must be right, so whatever the analysis cannot follow makes it forget what it knew, and say nothing.
package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// The checks that share one analysis. Each is the name of an analyser, and so of a flag.
const (
	groupsCheck = "groups"
	loansCheck  = "loans"
	slicesCheck = "slices"
)

// Analyzers are all the checks.
var Analyzers = []*analysis.Analyzer{
	reporter(groupsCheck, "report groups that are left with no Wait or Close"),
	reporter(loansCheck, "report wrapped slices that are used before Wait"),
	reporter(slicesCheck, "report plain slices that tasks use where they need an access"),
	kernels,
}

// mistakes makes those checks, and returns its findings with the check as their category.
var mistakes = &analysis.Analyzer{
	Name:       "mistakes",
	Doc:        "follow Starling's groups and handles through each function",
	Requires:   []*analysis.Analyzer{inspect.Analyzer},
	FactTypes:  []analysis.Fact{new(summary)},
	ResultType: reflect.TypeFor[[]analysis.Diagnostic](),
	Run:        func(pass *analysis.Pass) (any, error) { return findMistakes(pass), nil },
}

func reporter(check, doc string) *analysis.Analyzer {
	run := func(pass *analysis.Pass) (any, error) {
		for _, finding := range pass.ResultOf[mistakes].([]analysis.Diagnostic) {
			if finding.Category == check {
				pass.Report(finding)
			}
		}
		return nil, nil
	}
	return &analysis.Analyzer{Name: check, Doc: doc, Requires: []*analysis.Analyzer{mistakes}, Run: run}
}

// A checker analyses one package.
type checker struct {
	pass *analysis.Pass
	info *types.Info
	root inspector.Cursor

	functions map[*types.Func]inspector.Cursor
	variables map[*types.Var]*variable
	summaries map[*types.Func]*summary
	groups    map[*types.Var]groupUse
	// inTask has the functions that may run in a task.
	inTask map[ast.Node]bool

	findings []analysis.Diagnostic
}

func findMistakes(pass *analysis.Pass) []analysis.Diagnostic {
	if !usesStarling(pass.Pkg, map[*types.Package]bool{}) {
		return nil
	}
	c := &checker{
		pass: pass, info: pass.TypesInfo, root: pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root(),
		summaries: map[*types.Func]*summary{}, groups: map[*types.Var]groupUse{},
	}
	c.indexNames()
	c.findTasks()
	for at := range c.root.Preorder() {
		switch node := at.Node().(type) {
		case *ast.FuncDecl:
			c.exportSummary(c.info.Defs[node.Name].(*types.Func))
		case *ast.FuncLit:
			if !c.isRecorded(at) {
				c.follow(at)
			}
		case *ast.CallExpr:
			c.checkEnded(at)
		case *ast.CompositeLit:
			c.checkKernelSignature(node)
		}
	}
	slices.SortStableFunc(c.findings, func(a, b analysis.Diagnostic) int { return int(a.Pos - b.Pos) })
	return c.findings
}

// report keeps the first finding at each position.
func (c *checker) report(check string, at token.Pos, format string, args ...any) {
	if !slices.ContainsFunc(c.findings, func(d analysis.Diagnostic) bool { return d.Pos == at }) {
		c.findings = append(c.findings, analysis.Diagnostic{Category: check, Pos: at, Message: fmt.Sprintf(format, args...)})
	}
}

func (c *checker) line(at token.Pos) int { return c.pass.Fset.Position(at).Line }
