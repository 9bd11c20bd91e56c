package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// copiedBytes is the largest variable that a loop gets a copy of.
const copiedBytes = 256

// runLoop prints an outer loop as a call of generated.Run, with a function that runs a stretch of the turns.
// That takes the kernel's variables in a struct. As a closure, it would cost even the smallest task an allocation.
func (f *function) runLoop(loop *ir.Parallel) {
	turns := f.expr(loop.Counts[0])
	var sizes []*ir.Var
	for _, count := range loop.Counts[1:] {
		size := &ir.Var{Name: "size", Type: ir.IntType}
		f.line("%s := %s", f.nameOf(size), f.expr(count))
		sizes, turns = append(sizes, size), call(f.Support("Count"), turns, f.nameOf(size)).Text
	}
	isIndex := func(v *ir.Var) bool { return slices.Contains(loop.Indices, v) }
	captured := append(slices.DeleteFunc(loop.Body.Free(), isIndex), sizes...)
	cost := costs{}.of(loop.Body)
	body, capturedType, byPointer := f.stretchFunc(loop, captured, sizes)
	var values []string
	for _, v := range captured {
		if byPointer[v] {
			values = append(values, f.expr(ir.AddressOf(ir.Use(v))))
		} else {
			values = append(values, f.expr(ir.Use(v)))
		}
	}
	state := f.declare(f.name+"Loop", func(name string) string {
		return fmt.Sprintf("// This is what %s has learned of %s.\nvar %s = %s{Cost: %d}", f.kernel.Name, body, name, f.Support("Loop"), cost)
	})
	f.line("%s(%s, &%s, %s, %s{%s}, %s)", f.Support("Run"), f.task, state, turns, capturedType, strings.Join(values, ", "), body)
}

// stretchFunc prints the function for a stretch of a loop's turns. sizes are the counts of all dimensions but the first.
func (p *printer) stretchFunc(loop *ir.Parallel, captured, sizes []*ir.Var) (name, capturedType string, byPointer ir.Roots) {
	places, elements := accumulatorsOf(loop)
	written := ir.Written(loop.Body.Reached())
	from, to := &ir.Var{Name: "from", Type: ir.IntType}, &ir.Var{Name: "to", Type: ir.IntType}
	body := p.hoisted(stretchLoops(loop, ir.Use(from), ir.Use(to), sizes))

	f := p.newFunction(body)
	all, turns := f.locals.New("captured"), f.locals.New("turns")
	f.shared = turns + ".Shared"
	f.variables[from], f.variables[to] = turns+".From", turns+".To"
	var fields strings.Builder
	for _, v := range captured {
		t := p.TypeName(v.Type)
		if v == p.kernel.Args || p.addressed[v] || written[v] || v.Type.Size > copiedBytes {
			f.byPointer[v], t = true, "*"+t
		}
		f.captured[v] = true
		fmt.Fprintf(&fields, "%s %s\n", f.nameOf(v), t)
		f.line("%s := %s.%[1]s", f.nameOf(v), all)
		if !f.read[v] && !f.byPointer[v] {
			f.line("_ = %s", f.nameOf(v))
		}
	}
	capturedType = p.declare(p.name+"Variables", func(name string) string { return fmt.Sprintf("type %s struct {\n%s}", name, &fields) })
	var finish []string
	for _, a := range places {
		finish = append(finish, f.accumulatePlace(a))
	}
	for _, a := range elements {
		finish = append(finish, f.accumulateElements(a, turns))
	}
	f.body(body)
	f.lines = append(f.lines, finish...)
	return f.declared(p.name+"Turns", fmt.Sprintf("%s %s, %s %s", all, capturedType, turns, p.Support("Turns")), ""), capturedType, f.byPointer
}

// stretchLoops returns plain loops over the turns from one to before another, which are counted through all dimensions.
func stretchLoops(loop *ir.Parallel, from, to *ir.Expr, sizes []*ir.Var) ir.Body {
	op := func(op ir.Op, x, y *ir.Expr) *ir.Expr { return ir.New(op, ir.IntType, x, y) }
	last := len(loop.Indices) - 1
	columns := &ir.Count{Label: loop.Label, Index: loop.Indices[last], From: from, To: to, Body: loop.Body, NotEmpty: true}
	if last == 0 {
		return ir.Body{columns}
	}
	width, one := ir.Use(sizes[last-1]), ir.IntConst(1)
	rows := &ir.Count{Label: &ir.Label{Name: "rows"}, Index: loop.Indices[0], NotEmpty: true}
	rows.From, rows.To = op(ir.Div, from, width), op(ir.Add, op(ir.Div, op(ir.Sub, to, one), width), one)
	if last == 2 {
		rows.Index = &ir.Var{Name: "row", Type: ir.IntType}
		rows.Body = ir.Body{
			&ir.Declare{Var: loop.Indices[0], Value: op(ir.Div, ir.Use(rows.Index), ir.Use(sizes[0]))},
			&ir.Declare{Var: loop.Indices[1], Value: op(ir.Rem, ir.Use(rows.Index), ir.Use(sizes[0]))},
		}
	}
	start := op(ir.Mul, ir.Use(rows.Index), width)
	columns.From, columns.To = op(ir.Max, op(ir.Sub, from, start), ir.IntConst(0)), op(ir.Min, op(ir.Sub, to, start), width)
	rows.Body = append(rows.Body, columns)
	return ir.Body{rows}
}

// itemLoops returns plain loops for an Items loop.
func (p *printer) itemLoops(loop *ir.Parallel) (loops ir.Body) {
	counts := slices.Clone(loop.Counts)
	for i, count := range counts {
		if len(counts) > 1 && count.Op != ir.Const { // each is evaluated once
			v := &ir.Var{Name: "count", Type: ir.IntType}
			loops, counts[i] = append(loops, &ir.Declare{Var: v, Value: count}), ir.Use(v)
		}
	}
	body, label := loop.Body, loop.Label
	for i, index := range slices.Backward(loop.Indices) {
		body = ir.Body{&ir.Count{Label: label, Index: index, From: ir.IntConst(0), To: counts[i], Body: body, Backwards: p.reversed}}
		label = &ir.Label{Name: "rows"}
	}
	return append(loops, body...)
}
