package lower

import (
	"go/ast"
	"go/token"

	"github.com/starling-go/starling/internal/kernel/gokernel/prelude"
	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// external lowers a call of a function that is outside the user's module.
func (l *lowerer) external(callee *function, e *ast.CallExpr) (results []*ir.Expr) {
	pkg, name := callee.object.Pkg(), callee.object.Name()
	switch path := pkg.Path(); {
	case path == load.Data && callee.receiver != nil && callee.receiver.Type.Kind == ir.Access:
		return []*ir.Expr{l.accessMethod(name, callee.receiver, e)}
	case path == load.Par:
		return []*ir.Expr{l.parFunction(name, e)}
	case path == "math" || path == "math/bits" || path == "math/cmplx":
		return l.library(pkg.Name()+"."+name, callee, e)
	case path == "fmt" || path == "log":
		ir.Refuse(e.Pos(), "a kernel cannot call %s.%s: to debug it, call it from a CPU task with the zero par.Range", pkg.Name(), name)
	case path == "sync/atomic":
		ir.Refuse(e.Pos(), "a kernel cannot call atomic.%s: use par.Add, par.Min, par.Max, par.CompareAndSwap or par.Load", name)
	}
	ir.Refuse(e.Pos(), "a kernel cannot call %s.%s, which is outside your module: write what you need of it there", pkg.Name(), name)
	return nil
}

func (l *lowerer) library(name string, callee *function, e *ast.CallExpr) (results []*ir.Expr) {
	count := callee.signature.Results().Len()
	if !prelude.Defines(prelude.LibraryName(name, 0, count)) {
		ir.Refuse(e.Pos(), "devices have no %s: write it from the functions that they have", name)
	}
	args := l.exprs(e.Args)
	if count > 1 || isRemainder(name) {
		for i, arg := range args {
			args[i] = l.cheap(arg)
		}
	}
	if isDivision := name == "bits.Div" || name == "bits.Div32" || name == "bits.Div64"; isDivision || isRemainder(name) {
		l.check(ir.Test(ir.Equal, args[2], ir.ZeroOf(args[2].Type)), e.Lparen, "integer divide by zero")
		if isDivision {
			l.check(ir.Test(ir.LessEqual, args[2], args[0]), e.Lparen, "integer overflow")
		}
	}
	for i := range count {
		result := ir.New(ir.Library, l.typeOf(callee.signature.Results().At(i).Type(), e.Pos()), args...)
		result.Name, result.Int, result.Results = name, int64(i), count
		results = append(results, l.copyOf(result))
	}
	return results
}

func isRemainder(name string) bool {
	return name == "bits.Rem" || name == "bits.Rem32" || name == "bits.Rem64"
}

func (l *lowerer) accessMethod(name string, access *ir.Expr, e *ast.CallExpr) *ir.Expr {
	if e.Ellipsis.IsValid() {
		ir.Refuse(e.Ellipsis, "the number of a row's indices must be known when generating: pass each by itself")
	}
	args := l.exprs(e.Args)
	access = l.cheap(access)
	elements := ir.SliceOf(access.Type.Elem, access.Type.Region)
	switch name {
	case "Len":
		return l.copyOf(ir.PropertyOf(name, access))
	case "Size", "Origin":
		return l.copyOf(ir.PropertyOf(name, access, args[0]))
	case "Slice":
		gaps := ir.PropertyOf("Gaps", access)
		gaps.Type = ir.BoolType
		l.check(gaps, e.Lparen, "the data has gaps between its rows: use Row, not Slice")
		return l.copyOf(ir.New(ir.Elements, elements, access))
	case "Row":
		return l.copyOf(ir.New(ir.Row, elements, l.rowArguments(access, args, e.Lparen)...))
	case "Value":
		return l.copyOf(ir.New(ir.First, ir.PointerTo(access.Type.Elem, access.Type.Region.OrNil()), access))
	}
	ir.Refuse(e.Pos(), "%s would let a kernel reach other tasks' elements, in the gaps between the rows: use Row", name)
	return nil
}

func (l *lowerer) rowArguments(access *ir.Expr, indices []*ir.Expr, pos token.Pos) []*ir.Expr {
	if len(indices) > 2 {
		ir.Refuse(pos, "data has at most three dimensions: give Row an index for each but the last")
	}
	l.check(ir.Test(ir.NotEqual, ir.PropertyOf("Dims", access), ir.IntConst(len(indices)+1)), pos,
		"Row needs an index for each dimension of the data but the last")
	args := []*ir.Expr{access}
	for dim, index := range indices {
		index = l.cheap(index)
		l.check(ir.Test(ir.NotBelow, index, ir.PropertyOf("Size", access, ir.IntConst(dim))), pos, "row index out of range")
		args = append(args, index)
	}
	return args
}

func (l *lowerer) parFunction(name string, e *ast.CallExpr) *ir.Expr {
	if levelOf(name) != 0 {
		ir.Refuse(e.Pos(), "%s can only be the range of a loop: write for i := range ...%s(...)", name, name)
	}
	args := l.exprs(e.Args)
	result := temporary("old", l.exprType(e))
	if name == "Sum" || name == "Scan" {
		result.Name = "total"
		l.emit(&ir.Fold{Scan: name == "Scan", Slice: stored(args[0], ir.SliceOf(result.Type, new(ir.Region))), Result: result, Pos: e.Pos()})
		return ir.Use(result)
	}
	if args[0] == untypedNil {
		ir.Refuse(e.Pos(), "par.%s would panic: give it the address of an element", name)
	}
	l.emit(&ir.Atomic{Name: name, Pointer: l.notNil(args[0], e.Lparen), Args: args[1:], Result: result, Pos: e.Pos()})
	return ir.Use(result)
}
