package device

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// function prints one C function.
type function struct {
	*printer
	lines []string
	// outermost has the declarations that must be at the function's start.
	outermost []string
	locals    spell.Names
	variables map[*ir.Var]string
	targets   []*target

	// A Check that fails stores its number in fault, and then runs what abandon returns.
	fault   string
	abandon func() string
	// leave returns the statement for a Return.
	leave func(values []*ir.Expr) string
	// parallel prints an Each or a Groups loop.
	parallel func(*ir.Parallel)

	// accumulated has the variable that stands in for the target of an update.
	accumulated map[*ir.Atomic]string
	// group is that of the Groups loop in hand, or nil.
	group *group
	// unsettled says that some work-item may still be reading memory which the group's next write could change.
	unsettled bool
	// leading is the section in hand that only the first work-item runs, or nil.
	leading *leading

	ownBytes, calleeBytes int
}

// printedFunc is a helper as its callers see it.
type printedFunc struct {
	name      string
	mayPanic  bool
	stackSize int
}

func (p *printer) newFunction() *function {
	return &function{printer: p, variables: map[*ir.Var]string{}, accumulated: map[*ir.Atomic]string{}}
}

func (f *function) line(format string, values ...any) {
	f.lines = append(f.lines, fmt.Sprintf(format, values...))
}

// captured returns the lines that print adds.
func (f *function) captured(print func()) []string {
	before := f.lines
	f.lines = nil
	print()
	lines := f.lines
	f.lines = before
	return lines
}

func (f *function) indented(lines []string) {
	for _, line := range lines {
		f.lines = append(f.lines, "\t"+line)
	}
}

// braced prints a statement with a header, which may be empty, and a body.
func (f *function) braced(header string, print func()) {
	f.line("%s", strings.TrimSpace(header+" {"))
	f.indented(f.captured(print))
	f.line("}")
}

func (f *function) text(header string) string {
	body := append(f.outermost, f.lines...)
	return "\n" + header + " {\n\t" + strings.Join(body, "\n\t") + "\n}\n"
}

// label is a C label, which is printed only if something jumps to it.
type label struct{ suggested, name string }

func (f *function) goTo(l *label) string {
	if l.name == "" {
		l.name = f.locals.New(l.suggested)
	}
	return "goto " + l.name + ";"
}

// upTo prints some code, and after it a label. C++ lets no jump pass a declaration, so the code then gets braces.
func (f *function) upTo(l *label, print func()) {
	lines := f.captured(print)
	if l.name == "" {
		f.lines = append(f.lines, lines...)
		return
	}
	f.braced("", func() { f.lines = lines })
	f.line("%s:;", l.name)
}

func (f *function) nameOf(v *ir.Var) string {
	if f.variables[v] == "" && f.frame[v] != "" {
		return "frame->" + f.frame[v]
	}
	if f.variables[v] == "" {
		f.variables[v] = f.locals.New(plain(v.Name) + "_")
	}
	return f.variables[v]
}

// declare prints what gives a new variable its value.
func (f *function) declare(v *ir.Var, value string) {
	if f.spaceOf(v) != private {
		f.line("%s = %s;", f.nameOf(v), value)
		return
	}
	f.charge(v, v.Type.Size)
	f.line("%s %s = %s;", f.typeName(v.Type), f.nameOf(v), value)
}

// maxPrivateBytes bounds a work-item's arrays. A driver for the host's CPU may keep those of a whole group on one thread's stack.
const maxPrivateBytes = 16 << 10

func (f *function) charge(v *ir.Var, bytes int) {
	if !v.Type.Holds(ir.Array) {
		return
	}
	f.ownBytes += bytes
	if total := f.ownBytes + f.calleeBytes; total > maxPrivateBytes {
		f.refuseStack(v, total)
	}
}

func (f *function) refuseStack(v *ir.Var, total int) {
	pos := f.kernel.Pos
	if v != nil && v.Pos.IsValid() {
		pos = v.Pos
	}
	ir.Refuse(pos, "a work-item's own arrays take %d bytes, and a device allows %d: use a group's variable, or a data.Scratch", total, maxPrivateBytes)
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
	callee, args := f.helper(s.Func), f.terms(s.Args)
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
