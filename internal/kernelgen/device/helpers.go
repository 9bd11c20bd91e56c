package device

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// printedFunc is a helper as its callers see it.
type printedFunc struct {
	name      string
	mayPanic  bool
	stackSize int
}

// resultType returns what a function with several results returns, or else its one result or nil.
func resultType(callee *ir.Func) *ir.Type {
	switch len(callee.Results) {
	case 0:
		return nil
	case 1:
		return callee.Results[0]
	}
	all := &ir.Type{Kind: ir.Struct, Name: "results"}
	for i, t := range callee.Results {
		all.Fields = append(all.Fields, ir.Field{Name: fmt.Sprint("r", i), Type: t})
	}
	return all
}

// helper prints a function, unless it has been.
func (p *printer) helper(callee *ir.Func) printedFunc {
	if printed, done := p.funcs[callee]; done {
		return printed
	}
	f, result := p.newFunction(), resultType(callee)
	printed := printedFunc{mayPanic: callee.Body.MayPanic()}
	var params []string
	if printed.mayPanic {
		params = []string{"u32 *fault"}
	}
	for _, param := range callee.Params {
		f.charge(param, param.Type.Size)
		params = append(params, p.typeName(param.Type)+" "+f.nameOf(param))
	}
	resultName := f.returns(result)
	f.body(callee.Body)
	if result != nil && !callee.Body.Ends() {
		f.line("%s", f.abandon())
	}
	printed.stackSize = f.ownBytes + f.calleeBytes
	printed.name = p.define(&p.definitions, "func_"+plain(callee.Name), func(name string) string {
		return f.text(fmt.Sprintf("FUNC %s %s(%s)", resultName, name, cmp.Or(strings.Join(params, ", "), "void")))
	})
	p.funcs[callee] = printed
	return printed
}

// returns sets how a helper ends, and returns the name of its result's type.
func (f *function) returns(result *ir.Type) string {
	f.fault = "*fault"
	f.leave = func(values []*ir.Expr) string {
		switch len(values) {
		case 0:
			return "return;"
		case 1:
			return "return " + f.expr(values[0]) + ";"
		}
		return "return " + f.expr(ir.New(ir.Composite, result, values...)) + ";"
	}
	if result == nil {
		f.abandon = func() string { return f.leave(nil) }
		return "void"
	}
	f.abandon = func() string { return f.leave([]*ir.Expr{ir.Unset(result)}) }
	return f.typeName(result)
}

func (f *function) call(s *ir.Call) {
	callee, args := f.helper(s.Func), f.arguments(s.Args)
	f.calleeBytes = max(f.calleeBytes, callee.stackSize)
	if total := f.ownBytes + f.calleeBytes; total > maxPrivateBytes {
		f.refuseStack(nil, total)
	}
	if callee.mayPanic {
		args = append([]spell.Term{spell.Atom(strings.TrimPrefix("&"+f.fault, "&*"))}, args...)
	}
	switch text := call(callee.name, args...).Text; {
	case len(s.Results) == 0:
		f.line("%s;", text)
	case len(s.Results) == 1:
		f.declare(s.Results[0], text)
	case f.frame[s.Results[0]] != "":
		f.braced("", func() { f.declareResults(s, text) }) // a later launch jumps past this
	default:
		f.declareResults(s, text)
	}
	if callee.mayPanic {
		f.line("if (%s) %s", f.fault, f.abandon())
	}
}

func (f *function) declareResults(s *ir.Call, value string) {
	all, name := resultType(s.Func), f.locals.New("results")
	f.line("%s %s = %s;", f.typeName(all), name, value)
	for i, field := range fieldNames(all) {
		f.declare(s.Results[i], name+"."+field)
	}
}
