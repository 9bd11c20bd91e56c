package draw

import (
	"fmt"
	"slices"
)

// accumulator is what the turns of one loop update at once. They all do so in
// the same way and nothing reads it meanwhile, so that their order does not matter.
type accumulator struct {
	variable
	// update is Add, Min, Max or Xor, which lib makes from CompareAndSwap.
	update string
}

func (g *generator) drawAccumulator() accumulator {
	t := pick(g, slices.Concat(atomicIntegers, floats)...)
	a := accumulator{variable{typ: t}, pick(g, "Add", "Add", "Add", "Min", "Max")}
	if t.isInteger() && g.oneIn(6) {
		a.update = "Xor"
	}
	return a
}

// accumulatorVariable declares an accumulator, which is not in scope until its loop has ended.
func (g *generator) accumulatorVariable() accumulator {
	a := g.drawAccumulator()
	a.text = g.unique("total")
	if g.oneIn(2) {
		a.typ = arrayOf(pick(g, 2, 5, 8), a.typ)
		g.line("var %s %s", a.text, a.typ)
	} else {
		g.line("%s := %s", a.text, g.summand(a.typ))
	}
	return a
}

func (g *generator) accumulatorArgument() accumulator {
	a := g.drawAccumulator()
	name, t := g.unique("Total"), a.typ
	mode, access := "InOut", "InOut()"
	if a.update != "Xor" && g.oneIn(2) {
		reducer := map[string]string{"Add": "Sum", "Min": "Min", "Max": "Max"}[a.update]
		mode, access = "Reduce", fmt.Sprintf("Reduce(data.%s[%s]())", reducer, t)
	} else if g.oneIn(4) {
		mode, access = "Commute", "Commute()"
	}
	length := pick(g, 1, 1, 3, short)
	g.addArgument(name, fmt.Sprintf("data.%s[%s]", mode, t), fmt.Sprintf("trial.Totals[%s](d, %q, %d).%s", t, name, length, access))
	a.text, a.typ = "a."+name+".Slice()", sliceOf(t)
	if length == 1 {
		a.text, a.typ = "a."+name+".Value()", pointerTo(t)
	}
	return a
}

// summand returns a value that can be added in any order: a float is a small whole number.
func (g *generator) summand(t *typ) expr {
	if t.kind == floatKind {
		return primary("%s(int8(%s) %% 8)", t, g.anyInteger(1))
	}
	return g.value(t, 2)
}

func (g *generator) accumulate() { g.accumulateInto(pick(g, g.accumulators...)) }

func (g *generator) accumulateInto(a accumulator) {
	p := g.descend(a.place(), (*typ).isNumber, 2)
	address := "&" + p.text
	if a.typ.kind == pointerKind {
		address = a.text
	}
	switch a.update {
	case "Xor":
		g.line("lib.Xor(%s, %s)", address, g.value(p.typ, 2))
	case "Add":
		g.line("%s(%s, %s)", pick(g, "par.Add", "par.Add", "par.Add", "lib.Add"), address, g.summand(p.typ))
	default:
		g.line("par.%s(%s, %s)", a.update, address, g.value(p.typ, 2))
	}
}

func isAtomicInteger(t *typ) bool { return slices.ContainsFunc(atomicIntegers, t.is) }

// ownParCall uses package par on memory that no other turn has, so that its results are known.
func (g *generator) ownParCall() bool {
	if s, found := g.sliceThat(isAtomicInteger, true, 1); found && g.oneIn(2) {
		g.hash(fmt.Sprintf("par.%s(%s)", pick(g, "Sum", "Scan"), g.perhapsEmpty(s)), s.typ.elem)
		return true
	}
	p, found := g.place(func(t *typ) bool { return isAtomicInteger(t) || slices.ContainsFunc(floats, t.is) }, true, 1)
	switch {
	case !found:
	case p.typ.isInteger() && g.oneIn(3):
		g.hash(fmt.Sprintf("par.CompareAndSwap(&%s, %s, %s)", p, g.operand(p.typ, 0), g.operand(p.typ, 1)), boolType)
	case g.oneIn(5):
		g.hash(fmt.Sprintf("par.Load(&%s)", p), p.typ)
	default:
		g.hash(fmt.Sprintf("par.%s(&%s, %s)", pick(g, "Add", "Min", "Max"), p, g.operand(p.typ, 1)), p.typ)
	}
	return found
}
