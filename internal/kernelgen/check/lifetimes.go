package check

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// scope is a body. That of a function with references, which has one call, lies within the body that has the call.
type scope struct{ outer *scope }

func (s *scope) encloses(inner *scope) bool {
	for inner != nil && inner != s {
		inner = inner.outer
	}
	return inner == s
}

type lifetimes struct {
	variables []*ir.Var
	scopes    map[*ir.Var]*scope
	visited   map[*ir.Func]bool
}

// checkLifetimes refuses a variable that can refer to one that ends before it.
func checkLifetimes(k *ir.Kernel) {
	l := &lifetimes{scopes: map[*ir.Var]*scope{}, visited: map[*ir.Func]bool{}}
	l.enter(k.Body, nil, nil)
	for _, holder := range l.variables {
		for _, reference := range holder.Type.References() {
			for _, root := range reference.Region.Roots() {
				if l.outlives(holder, root) {
					ir.Refuse(root.Pos, "a reference to %s outlives it, which needs a heap: declare it further out, or copy its value", root.Description())
				}
			}
		}
	}
}

func (l *lifetimes) outlives(holder, root *ir.Var) bool {
	home := l.scopes[root]
	if home == nil { // data, or a variable in code that cannot run
		return false
	}
	if root.Renewed && home == l.scopes[holder] { // one that is declared later is made anew whenever the root is
		return holder.Carried || slices.Index(l.variables, holder) < slices.Index(l.variables, root)
	}
	return !home.encloses(l.scopes[holder])
}

func (l *lifetimes) enter(body ir.Body, outer *scope, params []*ir.Var) {
	here := &scope{outer}
	l.declare(params, here)
	for _, s := range body {
		parts := s.Parts()
		l.declare(parts.Declares, here)
		for _, inner := range parts.Bodies {
			l.enter(*inner, here, nil)
		}
		if call, is := s.(*ir.Call); is && !l.visited[call.Func] {
			l.visited[call.Func] = true
			l.enter(call.Func.Body, here, call.Func.Params)
		}
	}
}

func (l *lifetimes) declare(variables []*ir.Var, in *scope) {
	l.variables = append(l.variables, variables...)
	for _, v := range variables {
		l.scopes[v] = in
	}
}
