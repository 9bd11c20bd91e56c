package draw

import (
	"fmt"
	"slices"
)

// exit is a loop or a switch. It has a label once a jump has asked for one.
type exit struct {
	isLoop bool
	label  string
}

// breakable draws a statement that break may leave.
func (g *generator) breakable(isLoop bool, draw func()) {
	e, first := &exit{isLoop: isLoop}, len(*g.lines)
	g.nested(func() {
		g.exits = append(slices.Clone(g.exits), e)
		if isLoop {
			g.loops++
		}
		draw()
	})
	if e.label != "" {
		*g.lines = slices.Insert(*g.lines, first, e.label+":")
	}
	g.line("}")
}

func (g *generator) newLabel() string { return g.unique(pick(g, "L", "next", "done", "end_")) }

func (g *generator) jump() {
	at := g.below(len(g.exits))
	e, inner := g.exits[at], g.exits[at+1:]
	word, needsLabel := "break", len(inner) > 0
	if e.isLoop && g.oneIn(2) {
		word, needsLabel = "continue", slices.ContainsFunc(inner, func(e *exit) bool { return e.isLoop })
	}
	if needsLabel || g.oneIn(5) {
		if e.label == "" {
			e.label = g.newLabel()
		}
		word += " " + e.label
	}
	g.line("if %s {\n%s\n}", g.condition(2), word)
}

func (g *generator) leaveEarly() {
	g.line("if %s {", binary(g.coin(1), "&&", g.condition(1)))
	g.leave()
	g.line("}")
}

// initialiser sometimes returns the statement that starts an if or a switch, and declares its variable.
func (g *generator) initialiser() string {
	if !g.oneIn(4) {
		return ""
	}
	name, t := g.newName(), g.number()
	text := fmt.Sprintf("%s := %s; ", name, g.value(t, 2))
	g.declare(variable{text: name, typ: t})
	return text
}

func (g *generator) branch() { g.nested(func() { g.block(g.between(1, 3)) }) }

func (g *generator) ifStatement() {
	g.nested(func() {
		g.line("if %s%s {", g.initialiser(), g.condition(2))
		g.hashLocals()
		g.branch()
		if g.oneIn(4) {
			g.line("} else if %s {", g.condition(2))
			g.branch()
		}
		if g.oneIn(3) {
			g.line("} else {")
			g.branch()
		}
		g.line("}")
	})
}

func (g *generator) switchStatement() {
	g.breakable(false, func() {
		start, t, constants := g.initialiser(), g.integer(), g.random.Perm(8)
		var tag expr
		var label func() string
		switch g.below(4) {
		case 0:
			label = func() string { return g.condition(2).text }
		case 1:
			tag = binary(g.value(t, 1), "&", primary("3"))
			label = func() string { return binary(g.value(t, 1), "&", primary("3")).text }
		default:
			tag = binary(g.value(t, 2), pick(g, "&", "%"), primary("7"))
			label = func() string {
				constants = constants[1:]
				return fmt.Sprint(constants[0])
			}
		}
		g.line("switch %s%s {", start, tag)
		clauses := g.between(1, 3)
		defaultAt := g.below(clauses + 1)
		for i := range clauses {
			switch {
			case i == defaultAt:
				g.line("default:")
			case g.oneIn(2):
				g.line("case %s, %s:", label(), label())
			default:
				g.line("case %s:", label())
			}
			g.hashLocals()
			g.nested(func() { g.block(g.between(1, 2)) })
			if i < clauses-1 && g.oneIn(3) {
				g.line("fallthrough")
			}
		}
	})
}

// trips returns a small count of an integer type, which may be 0 or negative.
func (g *generator) trips(t *typ) expr {
	if g.oneIn(3) {
		return primary("%s(%d)", t, g.between(1, 4))
	}
	return binary(g.value(t, 1), pick(g, "%", "&"), primary("%d", pick(g, 3, 5)))
}

func (g *generator) loop() bool {
	return choose(g, []choice[bool]{
		{4, always(g.countedLoop)},
		{3, always(g.rangeOverInteger)},
		{5, g.rangeOverElements},
		{4, func() bool { return g.filter(false) }},
		{2, always(g.whileLoop)},
		{1, always(g.backwardGoto)},
	})
}

func (g *generator) loopBody() { g.block(g.between(1, 3)) }

func (g *generator) countedLoop() {
	g.breakable(true, func() {
		name, t := g.newName(), g.integer()
		counter := variable{text: name, typ: t, readOnly: true}
		switch form := g.below(5); {
		case form == 0:
			g.line("for %s := %s; %[1]s > 0; %[1]s-- {", name, g.trips(t))
		case form == 1 && !t.parameter: // it ends by overflowing
			g.line("for %s := %s(1) << %d; %[1]s > 0; %[1]s <<= 1 {", name, t, t.bits-g.between(2, 4))
		case form == 2:
			other := g.unique("v")
			g.line("for %s, %s := %s(0), %s; %[1]s < %[2]s; %[1]s, %[2]s = %[1]s+1, %[2]s-1 {", name, other, t, g.trips(t))
			g.declare(variable{text: other, typ: t, readOnly: true})
		default: // the limit is evaluated for each trip
			g.declare(counter)
			g.line("for %s := %s(0); %[1]s < %[3]s; %[1]s += %[4]d {", name, t, g.trips(t), g.between(1, 2))
		}
		g.declare(counter)
		g.loopBody()
	})
}

func (g *generator) rangeOverInteger() {
	t := g.numberThat(func(t *typ) bool { return t.isInteger() && !t.parameter })
	count := g.trips(t)
	g.breakable(true, func() {
		if g.oneIn(4) {
			g.line("for range %s {", count)
		} else {
			name := g.newName()
			g.line("for %s := range %s {", name, count)
			g.declare(variable{text: name, typ: t, ranges: true})
		}
		g.loopBody()
	})
}

func (g *generator) rangeOverElements() bool {
	over, found := g.place(func(t *typ) bool { return t.kind == arrayKind && isCopied(t) }, false, 0)
	if found && g.oneIn(2) {
		over.text = pick(g, "", "", "&") + over.text
	} else if over, found = g.anySlice(false, 1); found {
		over.text = g.perhapsEmpty(over)
	} else {
		return false
	}
	g.breakable(true, func() {
		index, element := variable{text: g.unique("v"), typ: intType, ranges: true}, variable{text: g.newName(), typ: over.typ.elem, ranges: true}
		old, assignable := g.place(element.typ.is, true, 0)
		switch form := g.below(5); {
		case form == 0:
			g.line("for %s := range %s {", index, over)
			g.declare(index)
		case form == 1 && assignable:
			g.line("for _, %s = range %s {", old, over)
		default:
			g.line("for %s, %s := range %s {", index, element, over)
			g.declare(index)
			g.declare(element)
		}
		g.loopBody()
	})
	return true
}

// counter declares a variable that only its loop changes.
func (g *generator) counter() string {
	name := g.unique("count")
	g.line("%s := 0", name)
	g.declare(variable{text: name, typ: intType, readOnly: true})
	return name
}

func (g *generator) whileLoop() {
	n := g.counter()
	g.breakable(true, func() {
		if g.oneIn(2) {
			g.line("for %s < 4 && (%[1]s < 1 || %s) {\n%[1]s++", n, g.condition(2))
		} else {
			g.line("for {\n%s++\nif %[1]s > %s {\nbreak\n}", n, g.trips(intType))
		}
		g.loopBody()
	})
}

func (g *generator) backwardGoto() {
	n, label := g.counter(), g.newLabel()
	g.line("%s:\n{", label)
	g.nested(func() {
		g.loops++
		g.loopBody()
	})
	g.line("}\n%s++\nif %[1]s < %s {\ngoto %s\n}", n, g.trips(intType), label)
}

func (g *generator) forwardGoto() {
	label := g.newLabel()
	g.line("{")
	g.nested(func() {
		g.leave = func() { g.line("goto %s", label) }
		g.statements(1)
		g.line("if %s {\ngoto %s\n}", g.condition(2), label)
		g.block(2)
	})
	g.line("}\n%s:", label)
	g.hashValue()
}
