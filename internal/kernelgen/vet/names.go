package vet

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A variable is where the package mentions one.
type variable struct {
	declared inspector.Cursor
	// uses leaves out the declaration. assigned is those of them that assign it or take its address.
	uses, assigned []inspector.Cursor
}

func (c *checker) indexNames() {
	c.functions = map[*types.Func]inspector.Cursor{}
	c.variables = map[*types.Var]*variable{}
	for at := range c.root.Preorder((*ast.Ident)(nil)) {
		switch object := c.info.Defs[at.Node().(*ast.Ident)].(type) {
		case *types.Func:
			if declaration, is := at.Parent().Node().(*ast.FuncDecl); is && declaration.Body != nil {
				c.functions[object] = at.Parent()
			}
		case *types.Var:
			if !object.IsField() {
				c.variables[object] = &variable{declared: at}
			}
		}
	}
	for at := range c.root.Preorder((*ast.Ident)(nil)) {
		object, _ := c.info.Uses[at.Node().(*ast.Ident)].(*types.Var)
		v := c.variables[object]
		if v == nil {
			continue
		}
		v.uses = append(v.uses, at)
		if c.assigns(at) {
			v.assigned = append(v.assigned, at)
		}
	}
}

func (c *checker) assigns(name inspector.Cursor) bool {
	switch role(name) {
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return true
	case edge.UnaryExpr_X:
		call, is := name.Parent().Parent().Node().(*ast.CallExpr)
		return addressed(name.Parent().Node().(ast.Expr)) != nil && (!is || c.called(call) != "data.WrapValue")
	default:
		return false
	}
}

// variableOf returns the variable that e names, if it is one of this package's, or else nil.
func (c *checker) variableOf(e ast.Expr) *types.Var {
	name, is := ast.Unparen(e).(*ast.Ident)
	if !is {
		return nil
	}
	if v, _ := c.info.ObjectOf(name).(*types.Var); c.variables[v] != nil {
		return v
	}
	return nil
}

// onlyValue returns the value of the variable that e names, if that is given once and never changed. Otherwise it returns e.
func (c *checker) onlyValue(e ast.Expr) ast.Expr {
	if v := c.variables[c.variableOf(e)]; v != nil && len(v.assigned) == 0 {
		if value := valueFor(v.declared); value != nil {
			return ast.Unparen(value)
		}
	}
	return ast.Unparen(e)
}

// valueFor returns the expression that a name is given where it stands, or nil.
func valueFor(name inspector.Cursor) ast.Expr {
	kind, i := name.ParentEdge()
	switch parent := name.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Lhs && len(parent.Lhs) == len(parent.Rhs) {
			return parent.Rhs[i]
		}
	case *ast.ValueSpec:
		if kind == edge.ValueSpec_Names && len(parent.Names) == len(parent.Values) {
			return parent.Values[i]
		}
	}
	return nil
}

// nameFor is the inverse of valueFor.
func nameFor(value inspector.Cursor) ast.Expr {
	kind, i := value.ParentEdge()
	switch kind {
	case edge.AssignStmt_Rhs:
		return value.Parent().Node().(*ast.AssignStmt).Lhs[i]
	case edge.ValueSpec_Values:
		return value.Parent().Node().(*ast.ValueSpec).Names[i]
	default:
		return nil
	}
}

// role returns which part of its parent a node is.
func role(at inspector.Cursor) edge.Kind {
	kind, _ := at.ParentEdge()
	return kind
}

// functionAround returns the innermost function that a node is in, or else the root.
func functionAround(at inspector.Cursor) inspector.Cursor {
	for function := range at.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return function
	}
	return at.Inspector().Root()
}

func bodyOf(function inspector.Cursor) inspector.Cursor {
	if _, declared := function.Node().(*ast.FuncDecl); declared {
		return function.ChildAt(edge.FuncDecl_Body, -1)
	}
	return function.ChildAt(edge.FuncLit_Body, -1)
}

// parametersOf returns a function's receiver, if it has one, and its parameters.
func (c *checker) parametersOf(function inspector.Cursor) (all []*types.Var) {
	var signature *types.Signature
	switch node := function.Node().(type) {
	case *ast.FuncDecl:
		signature = c.info.Defs[node.Name].Type().(*types.Signature)
	case *ast.FuncLit:
		signature = c.info.TypeOf(node).(*types.Signature)
	}
	if signature.Recv() != nil {
		all = append(all, signature.Recv())
	}
	for parameter := range signature.Params().Variables() {
		all = append(all, parameter)
	}
	return all
}
