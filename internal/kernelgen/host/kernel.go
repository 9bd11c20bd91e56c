package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// printer prints one kernel.
type printer struct {
	*File
	kernel *ir.Kernel
	sites  *ir.Sites
	// name starts those of the kernel's own functions.
	name string
	// reversed says that Items loops run backwards.
	reversed bool

	funcs map[*ir.Func]string
	// apart has the functions that are only a loop. Those have been hoisted already.
	apart map[*ir.Func]bool
	// contended has the updates of what several turns of an outer loop share.
	contended map[*ir.Atomic]bool
	addressed ir.Roots
}

// function prints one Go function.
type function struct {
	*printer
	// directive is a line for Go's compiler, or empty.
	directive      string
	lines          []string
	locals, labels spell.Names
	variables      map[*ir.Var]string
	// byPointer has the variables that the function has a pointer to, under their name.
	byPointer ir.Roots
	// captured has those that a loop gets from the kernel.
	captured ir.Roots
	mentions map[*ir.Var]int
	// read has the variables that Go counts as used.
	read    ir.Roots
	targets []*target

	// task is the kernel's generated.Task. shared says whether other goroutines may be running turns.
	task, shared string
	redirects    map[*ir.Atomic]redirect
}

// Print prints a kernel for generated.Kernel's CPU or Reversed, and changes it. It returns the function's name.
func (f *File) Print(k *ir.Kernel, name string, sites *ir.Sites, reversed bool) string {
	p := &printer{
		File: f, kernel: k, sites: sites, name: name, reversed: reversed,
		funcs: map[*ir.Func]string{}, apart: map[*ir.Func]bool{}, contended: map[*ir.Atomic]bool{}, addressed: ir.Addressed(k.Body.Stmts()),
	}
	for _, loop := range k.Body.OuterLoops() {
		own := loop.Body.Declared()
		for s := range ir.Find[*ir.Atomic](loop.Body.Reached()) {
			p.contended[s] = slices.ContainsFunc(s.Pointer.Type.Region.Roots(), func(root *ir.Var) bool { return !own[root] })
		}
	}
	if reversed {
		k.Body = p.watched(k.Body)
	}
	body := p.hoisted(k.Body)
	fn := p.newFunction(body)
	fn.task, fn.byPointer[k.Args] = fn.locals.New("task"), true
	params := fmt.Sprintf("%s *%s, %s *%s", fn.task, f.Support("Task"), fn.nameOf(k.Args), f.TypeName(k.Args.Type))
	fn.body(body)
	return fn.declared(name, params, "")
}

func (p *printer) newFunction(body ir.Body) *function {
	f := &function{
		printer: p, variables: map[*ir.Var]string{}, byPointer: ir.Roots{}, mentions: body.Mentions(), read: ir.Roots{},
		captured: ir.Roots{}, redirects: map[*ir.Atomic]redirect{},
	}
	f.locals.Taken = p.isReserved
	assigned := map[*ir.Var]int{}
	for s := range ir.Find[*ir.Assign](body.Stmts()) {
		assigned[s.To.Var]++
	}
	for v, count := range f.mentions {
		f.read[v] = count > assigned[v]
	}
	return f
}

func (f *function) nameOf(v *ir.Var) string {
	if f.variables[v] == "" {
		name := v.Name
		if strings.HasPrefix(name, prefix) {
			name = "my" + name
		}
		f.variables[v] = f.locals.New(name)
	}
	return f.variables[v]
}

// declared adds the function to the file, and returns its name.
func (f *function) declared(suggested, params, results string) string {
	return f.declare(suggested, func(name string) string {
		return fmt.Sprintf("%sfunc %s(%s) %s {\n%s\n}", f.directive, name, params, results, strings.Join(f.lines, "\n"))
	})
}

// needsShared reports whether a function must be told if other goroutines are running turns.
func (p *printer) needsShared(callee *ir.Func) bool {
	for s := range ir.Find[*ir.Atomic](callee.Body.Reached()) {
		if p.contended[s] {
			return true
		}
	}
	return false
}

// helper prints a function, unless it has been, and returns its name.
func (p *printer) helper(callee *ir.Func) string {
	if p.funcs[callee] != "" {
		return p.funcs[callee]
	}
	body := callee.Body
	if !p.apart[callee] {
		body = p.hoisted(body, callee.Params...)
	}
	f := p.newFunction(body)
	if isWorthACall(body) {
		f.directive = "//go:noinline\n"
	}
	var params, results []string
	if p.needsShared(callee) {
		f.shared = f.locals.New("shared")
		params = append(params, f.shared+" bool")
	}
	for _, param := range callee.Params {
		t := p.TypeName(param.Type)
		if param == p.kernel.Args {
			f.byPointer[param], t = true, "*"+t
		}
		params = append(params, f.nameOf(param)+" "+t)
	}
	for _, t := range callee.Results {
		results = append(results, p.TypeName(t))
	}
	f.body(body)
	if results != nil && !body.Ends() {
		f.line(`panic("unreachable")`)
	}
	p.funcs[callee] = f.declared(callee.Name, strings.Join(params, ", "), "("+strings.Join(results, ", ")+")")
	return p.funcs[callee]
}

func (f *function) call(s *ir.Call) {
	args := f.arguments(s.Args)
	if f.needsShared(s.Func) {
		args = slices.Insert(args, 0, f.shared)
	}
	f.results(s.Results, call(f.helper(s.Func), args...).Text)
}
