package vet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

const module = "github.com/starling-go/starling/"

// usesStarling reports whether p imports one of Starling's packages, directly or not.
func usesStarling(p *types.Package, seen map[*types.Package]bool) bool {
	if seen[p] {
		return false
	}
	seen[p] = true
	return slices.ContainsFunc(p.Imports(), func(imported *types.Package) bool {
		return strings.HasPrefix(imported.Path(), module) || usesStarling(imported, seen)
	})
}

// apiName names an object of Starling's public packages, as "runtime.Submit" or "data.Handle". It is empty for any other.
func apiName(object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	folder, ours := strings.CutPrefix(object.Pkg().Path(), module)
	if !ours || !slices.Contains([]string{"cluster", "codelet", "data", "ops", "runtime", "worker/cpu", "worker/cuda", "worker/opencl"}, folder) {
		return ""
	}
	return object.Pkg().Name() + "." + object.Name()
}

// typeName is apiName for a type, or a pointer to one.
func typeName(t types.Type) string {
	if pointer, is := types.Unalias(t).(*types.Pointer); is {
		t = pointer.Elem()
	}
	if named, is := types.Unalias(t).(*types.Named); is {
		return apiName(named.Obj())
	}
	return ""
}

// called is apiName for what a call calls. A method is named as in "runtime.Group.Wait".
func (c *checker) called(call *ast.CallExpr) string {
	callee := typeutil.StaticCallee(c.info, call)
	if callee == nil {
		return ""
	}
	name := apiName(callee)
	if name == "" || callee.Signature().Recv() == nil {
		return name
	}
	return typeName(callee.Signature().Recv().Type()) + "." + callee.Name()
}

// asCall returns e and what it calls, if it is a call of Starling.
func (c *checker) asCall(e ast.Expr) (*ast.CallExpr, string) {
	if call, is := ast.Unparen(e).(*ast.CallExpr); is {
		return call, c.called(call)
	}
	return nil, ""
}

func (c *checker) opensGroup(e ast.Expr) bool {
	_, name := c.asCall(e)
	return name == "runtime.Runtime.Group" || name == "cluster.Cluster.Group"
}

// submits reports whether a function gives the group that is its first argument some work, and returns at once.
func submits(name string) bool {
	return strings.HasPrefix(name, "ops.") || slices.Contains([]string{"runtime.Submit", "runtime.Fill", "runtime.Copy", "runtime.Replay"}, name)
}

// outputsOf returns how many handles Fill, Copy or a function of package ops writes. They come first, and it only reads the rest.
func outputsOf(name string) int {
	if slices.Contains([]string{"ops.Filter", "ops.FilterBy", "ops.Max", "ops.Min", "ops.SortByKey", "ops.TopK"}, name) {
		return 2
	}
	return 1
}

func closesRuntime(name string) bool {
	return name == "runtime.Runtime.Close" || name == "cluster.Cluster.Close"
}

func isGroup(t types.Type) bool { return typeName(t) == "runtime.Group" }

func isHandle(t types.Type) bool { return typeName(t) == "data.Handle" || typeName(t) == "data.Grid" }

func isAccess(t types.Type) bool {
	return slices.Contains([]string{"data.In", "data.Out", "data.InOut", "data.Commute", "data.Reduce", "data.Scratch"}, typeName(t))
}

// namesData reports whether a value of type t may hold a handle or an access.
func namesData(t types.Type) bool { return reachesData(t, map[types.Type]bool{}) }

func reachesData(t types.Type, seen map[types.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	if _, unknown := t.(*types.TypeParam); unknown || isHandle(t) || isAccess(t) {
		return true
	}
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return reachesData(t.Elem(), seen)
	case *types.Array:
		return reachesData(t.Elem(), seen)
	case *types.Struct:
		for field := range t.Fields() {
			if reachesData(field.Type(), seen) {
				return true
			}
		}
	}
	return false
}
