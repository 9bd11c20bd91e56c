package host

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Go's compiler keeps an inner loop's counter on the stack if the outer loops' values have filled the registers, which
// can halve its speed. So the copy of a loop that package precheck makes runs in a function of its own, and a helper with a long loop is not inlined.

// isWorthACall reports whether a body has a loop that may take much longer than a call.
func isWorthACall(body ir.Body) bool {
	const leastCost = 60
	cost := costs{}.of(body)
	return body.HasLoop() && (cost == 0 || cost >= leastCost)
}

// setApart gives each such copy in a body its function. params are the variables that it owns besides those that it declares.
func (h *hoister) setApart(body ir.Body, params []*ir.Var) {
	own := body.Declared()
	for _, param := range params {
		own[param] = true
	}
	h.setApartIn(body, own)
}

func (h *hoister) setApartIn(body ir.Body, own map[*ir.Var]bool) {
	for _, s := range body {
		if _, isOuterLoop := s.(*ir.Parallel); isOuterLoop {
			continue
		}
		if choice, is := s.(*ir.If); is && choice.Prechecks && h.canBeApart(choice.Else, own) {
			choice.Else = h.asCall(choice.Else)
			continue
		}
		for _, inner := range s.Parts().Bodies {
			h.setApartIn(*inner, own)
		}
	}
}

// canBeApart reports whether some code can work on copies of its variables, and is worth that.
func (h *hoister) canBeApart(body ir.Body, own map[*ir.Var]bool) bool {
	if !isWorthACall(body) || ir.Has[*ir.Atomic](body.Reached()) || ir.Has[*ir.Return](body.Stmts()) || body.JumpsOut() || body.Ends() {
		return false
	}
	return !slices.ContainsFunc(body.Free(), func(v *ir.Var) bool {
		isShared := h.written[v] && !own[v]
		isAddressed := h.addressed[v] || h.printer.addressed[v]
		isLarge := v.Type.Holds(ir.Array) || v.Type.Size > copiedBytes
		return isShared || isAddressed || isLarge && v != h.kernel.Args
	})
}

// asCall returns a call of a function with that body, and the statements that take over what it has assigned.
func (h *hoister) asCall(body ir.Body) ir.Body {
	callee := &ir.Func{Name: h.name + "InnerLoop", Params: body.Free()}
	call, leave := &ir.Call{Func: callee}, &ir.Return{}
	replacement, written := ir.Body{call}, ir.Written(body.Reached())
	for _, v := range callee.Params {
		if v == h.kernel.Args {
			call.Args = append(call.Args, ir.AddressOf(ir.Use(v)))
			continue
		}
		call.Args = append(call.Args, ir.Use(v))
		if written[v] {
			result := &ir.Var{Name: "result", Type: v.Type}
			callee.Results = append(callee.Results, v.Type)
			call.Results = append(call.Results, result)
			leave.Values = append(leave.Values, ir.Use(v))
			replacement = append(replacement, &ir.Assign{To: ir.Use(v), Value: ir.Use(result)})
		}
	}
	callee.Body = slices.Concat(body, ir.Body{leave})
	h.apart[callee] = true
	return replacement
}
