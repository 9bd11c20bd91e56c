package draw

import (
	"fmt"
	"go/token"
	"slices"
)

// statements writes up to n statements, and at least one.
func (g *generator) statements(n int) {
	g.statement()
	for ; n > 1 && g.fuel > 0; n-- {
		g.statement()
	}
}

// block writes the inside of a block whose context has been set up.
func (g *generator) block(n int) {
	g.statements(n)
	g.hashLocals()
}

// always makes a choice of something that cannot fail.
func always(write func()) func() bool {
	return func() bool {
		write()
		return true
	}
}

func (g *generator) statement() {
	g.fuel--
	compound := g.fuel > 0 && g.depth < 7
	choose(g, []choice[bool]{
		{12, always(g.declaration)},
		{8, always(g.hashValue)},
		{14, g.assignment},
		{3, g.tupleAssignment},
		{2, g.referenceAssignment},
		{3, g.copyOrClear},
		{4, g.changingCall},
		{1, always(g.orderOfEvaluation)},
		{1, g.ownParCall},
		{when(len(g.accumulators) > 0, 8), always(g.accumulate)},
		{when(len(g.exits) > 0, 8), always(g.jump)},
		{when(g.leave != nil, 1), always(g.leaveEarly)},
		{when(g.hazards > 0, 6), always(g.hazard)},
		{when(compound, 6), always(g.ifStatement)},
		{when(compound, 3), always(g.switchStatement)},
		{when(compound && g.loops < 2, 8), g.loop},
		{when(compound, 1), always(g.forwardGoto)},
		{when(g.group != nil && g.fuel > -4, 20), always(g.itemsLoop)},
		{when(g.group != nil, 8), g.groupStatement},
	})
}

func (g *generator) hashValue() {
	t := g.number()
	if g.oneIn(8) {
		t = boolType
	}
	g.hash(g.value(t, 3).text, t)
}

// declaration declares something, and changes nothing.
func (g *generator) declaration() {
	choose(g, []choice[bool]{
		{12, always(g.declareValue)},
		{2, always(g.declareResults)},
		{5, always(g.declareReference)},
		{1, g.declareHeldReference},
		{when(g.nesting < 2 && g.fuel > 0, 2), always(g.declareFunction)},
	})
}

func (g *generator) declareValue() {
	name, t := g.newName(), g.valueType()
	switch form := g.below(10); {
	case form == 0:
		g.line("var %s %s", name, t)
	case form == 1:
		g.line("var %s %s = %s", name, t, g.operand(t, 2))
	case form == 2 && t.isNumber() && !t.parameter:
		constant := g.unique("c")
		g.line("const %s %s = %s", constant, t, g.constant(t))
		g.line("%s := %s", name, constant)
	default:
		g.line("%s := %s", name, g.value(t, 3))
	}
	g.declare(variable{text: name, typ: t})
}

// declareResults takes several results, of which some may be dropped or go to variables that exist.
func (g *generator) declareResults() {
	call, results := g.severalResults()
	var names []string
	var declared []variable
	for i, t := range results {
		name := g.unique("v")
		old, found := g.find(func(v variable) bool {
			return v.depth == g.depth && v.typ.is(t) && !v.readOnly && !v.ranges && v.home == g.here()
		})
		switch {
		case i > 0 && g.oneIn(6):
			name = "_"
		case i > 0 && found && !slices.Contains(names, old.text) && token.IsIdentifier(old.text):
			name = old.text
		default:
			declared = append(declared, variable{text: name, typ: t})
		}
		names = append(names, name)
	}
	g.line("%s := %s", commas(names), call)
	for _, v := range declared {
		g.declare(v)
	}
}

func (g *generator) declareReference() {
	t := pick(g, sliceOf, pointerTo)(g.valueType())
	if s, found := g.anySlice(false, 0); found && g.oneIn(2) {
		t = s.typ
	}
	name, target := g.newName(), g.reference(t, g.oneIn(2))
	g.line("%s := %s", name, target)
	g.declare(variable{text: name, typ: t, readOnly: target.readOnly, home: target.home})
}

// declareHeldReference puts slices in a struct or an array.
func (g *generator) declareHeldReference() bool {
	s, found := g.anySlice(false, 1)
	if !found {
		return false
	}
	name := g.unique("w")
	held := variable{text: name + ".Items", typ: s.typ, readOnly: s.readOnly, home: s.home}
	if g.oneIn(2) {
		g.line("%s := lib.Window[%s]{Items: %s}", name, s.typ.elem, s)
		g.line("%s.Advance(%s)", name, g.simpleInt())
	} else {
		g.line("%s := [2]%s{%s, %s}", name, s.typ, s, g.reslice(s.text))
		held.text = fmt.Sprintf("%s[%s&1]", name, g.anchor)
	}
	g.declare(held)
	return true
}

// isCopied reports whether a type is small enough to be assigned.
func isCopied(t *typ) bool { return t.length <= short }

func (g *generator) assignment() bool {
	p, found := g.place(isCopied, true, 2)
	switch {
	case !found:
		return false
	case !p.typ.isNumber() || g.oneIn(3):
		g.line("%s = %s", p, g.operand(p.typ, 3))
	case g.oneIn(6):
		g.line("%s%s", p, pick(g, "++", "--"))
	default:
		op, y := g.operation(p.typ, 2)
		g.line("%s %s= %s", p, op, y)
	}
	return true
}

func (g *generator) tupleAssignment() bool {
	first, found := g.place(isCopied, true, 1)
	if !found {
		return false
	}
	if second, _ := g.place(first.typ.is, true, 1); g.oneIn(2) {
		g.line("%s, %s = %[2]s, %[1]s", first, second)
		return true
	}
	left, right := []expr{first.expr}, []expr{g.operand(first.typ, 1)}
	for range g.between(1, 2) {
		p, _ := g.place(isCopied, true, 0)
		left, right = append(left, p.expr), append(right, g.operand(p.typ, 1))
	}
	g.line("%s = %s", commas(left), commas(right))
	return true
}

// referenceAssignment points a slice or a pointer elsewhere, where the language allows that.
func (g *generator) referenceAssignment() bool {
	v, found := g.find(func(v variable) bool { return v.typ.isReference() && !v.fixed })
	if !found {
		return false
	}
	if to := g.reference(v.typ, !v.readOnly); to.home.space == v.home.space && to.home.shared == v.home.shared && to.home.depth <= v.home.depth {
		if g.oneIn(3) {
			to.expr = primary("lib.Either(%s, %s, %s)", g.coin(0), v, to)
		}
		g.line("%s = %s", v, to)
		return true
	}
	if v.typ.kind == sliceKind {
		g.line("%s = %s", v, g.reslice(v.text))
	}
	return v.typ.kind == sliceKind
}

func (g *generator) copyOrClear() bool {
	to, found := g.anySlice(true, 1)
	switch {
	case !found:
	case g.oneIn(4):
		g.line("clear(%s)", g.perhapsEmpty(to))
	case g.oneIn(3): // they overlap
		g.line(pick(g, "copy(%[1]s[1:], %[1]s)", "copy(%[1]s, %[1]s[1:])"), to)
	default:
		g.hash(fmt.Sprintf("copy(%s, %s)", g.perhapsEmpty(to), g.reference(to.typ, false)), intType)
	}
	return found
}

// orderOfEvaluation mixes reads of a variable with calls that change it. Go leaves
// some of these open, but the language promises gc's order, in which calls come first.
func (g *generator) orderOfEvaluation() {
	n, list := g.unique("n"), g.unique("list")
	g.line("%s, %s := %s, [4]uint32{1, 2, 3, 4}", n, list, g.value(uint32Type, 1))
	g.line(pick(g,
		"%[2]s[0] = %[1]s + lib.Next(&%[1]s)",
		"%[2]s[0] = lib.Next(&%[1]s) - %[1]s*lib.Next(&%[1]s)",
		"%[1]s += lib.Next(&%[1]s) + %[2]s[1]",
		"%[2]s[%[1]s&3] = lib.Next(&%[1]s)",
		"%[2]s[lib.Next(&%[1]s)&3] += lib.Next(&%[1]s)",
		"%[2]s[lib.Next(&%[1]s)&3]++",
		"%[1]s, %[2]s[%[1]s&3] = %[1]s+1, %[1]s",
		"%[2]s[0], %[2]s[1] = %[1]s, lib.Next(&%[1]s)",
		"%[2]s = [4]uint32{%[2]s[3], %[2]s[0], lib.Next(&%[1]s), %[2]s[2]}",
		"%[2]s[0] = lib.Either(true, %[1]s, lib.Next(&%[1]s))",
		"for _, %[2]s[%[1]s&3] = range %[2]s {\n%[1]s++\n}",
	), n, list)
	g.declare(variable{text: n, typ: uint32Type})
	g.declare(variable{text: list, typ: arrayOf(4, uint32Type)})
}
