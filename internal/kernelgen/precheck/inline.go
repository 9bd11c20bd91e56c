package precheck

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// mostIndexOperations bounds a helper that is taken to compute an index.
const mostIndexOperations = 20

// isWorthInlining reports whether a helper has checks, as at(m, y, x) has, or may make an index. One with a loop gets a test of its own instead.
func isWorthInlining(callee *ir.Func) bool {
	makesIndex := slices.ContainsFunc(callee.Results, (*ir.Type).IsInteger) && callee.Body.Operations() <= mostIndexOperations
	return !callee.Body.HasLoop() && (makesIndex || callee.Body.MayPanic())
}

// inlined returns the statements of a helper, or else the call itself.
func (c *copier) inlined(call *ir.Call) ir.Body {
	callee := call.Func
	if !isWorthInlining(callee) || !canCopy(callee.Body, callee.Params) {
		return ir.Body{call}
	}
	inner := newCopier(c.made)
	var body ir.Body
	for i, param := range callee.Params {
		body = append(body, &ir.Declare{Var: inner.declare(param), Value: call.Args[i]})
	}
	if returnsOnlyAtEnd(callee.Body) {
		inner.leave = func(values []*ir.Expr) ir.Body { return declareResults(call, values) }
		return append(body, inner.body(callee.Body)...)
	}
	var zeros []*ir.Expr
	for _, result := range call.Results {
		zeros = append(zeros, ir.Unset(result.Type))
	}
	label := &ir.Label{Name: "call"}
	inner.leave = func(values []*ir.Expr) ir.Body { return append(assignResults(call, values), &ir.Jump{Label: label}) }
	block := &ir.Block{Label: label, Body: inner.body(callee.Body)}
	return slices.Concat(body, declareResults(call, zeros), ir.Body{block})
}

func returnsOnlyAtEnd(body ir.Body) bool {
	returns := slices.Collect(ir.Find[*ir.Return](body.Stmts()))
	return len(returns) == 1 && body[len(body)-1] == returns[0]
}

func declareResults(call *ir.Call, values []*ir.Expr) (body ir.Body) {
	for i, result := range call.Results {
		body = append(body, &ir.Declare{Var: result, Value: values[i]})
	}
	return body
}

func assignResults(call *ir.Call, values []*ir.Expr) (body ir.Body) {
	for i, result := range call.Results {
		body = append(body, &ir.Assign{To: ir.Use(result), Value: values[i]})
	}
	return body
}
