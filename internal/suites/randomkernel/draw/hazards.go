package draw

import "fmt"

// hazard writes a statement that panics for some values. It has only one place that
// can, because Go does not say which of two is first. Some span several lines.
func (g *generator) hazard() {
	g.hazards--
	outer := g.callless
	g.callless = true
	rare := g.hashing != noHash && g.oneIn(2)
	if rare { // so that the first turn to panic is seldom the first turn
		g.line("if %s {", g.inFewTurns())
		g.nested(func() {
			g.hazardStatement()
			g.hashLocals()
		})
		g.line("}")
	} else {
		g.hazardStatement()
	}
	g.callless = outer
}

func (g *generator) inFewTurns() string {
	return fmt.Sprintf("lib.Mix(uint64(%s)+%d)%%%d == 0", g.anchor, g.below(100), pick(g, 3, 7, 20))
}

// rivalPanics makes different turns panic on different lines. That of the first turn must be reported.
func (g *generator) rivalPanics() {
	for range 3 {
		g.line("if %s {\npanic(\"rival\")\n}", g.inFewTurns())
	}
}

func (g *generator) hazardStatement() {
	acts := g.hashing != noHash
	choose(g, []choice[bool]{
		{12, always(g.hazardousDeclaration)},
		{when(acts, 3), g.hazardousStore},
		{when(acts, 1), g.hazardousOperation},
		{when(acts, 2), always(func() { g.line("if %s {\npanic(%q)\n}", g.condition(2), pick(g, "stop", `a "quoted" 100% \ text`)) })},
		{when(acts, 1), always(g.nilPointer)},
		{when(acts, 1), g.runaway},
		{when(acts && g.nesting == 0, 6), always(g.rivalPanics)},
		{when(acts, 4), g.hazardousLoop},
		{when(acts, 5), func() bool { return g.filter(true) }},
		{when(acts, 2), g.repeatedIndex},
		{when(acts, 4), g.guardedIndex},
	})
}

// perhapsBreak is a line break, or nothing.
func (g *generator) perhapsBreak() string { return pick(g, "", "", "\n") }

func (g *generator) hazardousDeclaration() {
	p := choose(g, []choice[place]{
		{5, func() place { return g.hazardousElement(false) }},
		{4, g.hazardousSlice},
		{4, func() place {
			t := g.integer()
			op, y := g.hazardousOperand(t)
			return place{expr: binary(g.value(t, 1), op+g.perhapsBreak(), y), typ: t}
		}},
		{when(g.nesting == 0, 2), g.hazardousAccess},
		{1, func() place {
			t := pick(g, uint32Type, uint64Type)
			return place{expr: primary("bits.Rem%s(%s,%s 7, (%s)&3)", bitsSuffix(t), g.value(t, 0), g.perhapsBreak(), g.value(t, 1)), typ: t}
		}},
		{1, func() place {
			return place{expr: primary("lib.First(bits.Div64((%s)&3, 5,%s (%s)&7))", g.value(uint64Type, 0), g.perhapsBreak(), g.value(uint64Type, 1)), typ: uint64Type}
		}},
		{1, func() place {
			return place{expr: primary("lib.Text[%s]", g.nearBounds("len(lib.Text)")), typ: uint8Type}
		}},
	})
	if p.typ.isNumber() && g.oneIn(3) {
		p.expr = binary(g.value(p.typ, 0), "+\n", p.expr)
	}
	if g.oneIn(6) {
		g.line("_ = %s", p)
		return
	}
	name := g.newName()
	g.line("%s := %s", name, p)
	g.declare(variable{text: name, typ: p.typ})
}

// nearBounds returns an index that may be just outside a length, or be inside it only when it is cut to 32 bits.
func (g *generator) nearBounds(length string) string {
	x := g.anyInteger(1)
	switch g.below(9) {
	case 6, 7, 8:
		return g.bounded(2).text
	case 0:
		return x.text
	case 1:
		return fmt.Sprintf("%s((%s)&1) << %d", pick(g, "int", "uint64"), x, pick(g, 32, 63))
	case 2:
		return fmt.Sprintf("%s(uint(%s)%%uint(%s+1)) - 1", pick(g, "int", "int8", "uint32"), x, length)
	}
	return fmt.Sprintf("uint(%s) %% uint(%s+%d)", x, length, g.between(1, 2))
}

// bounded returns an int with a narrow range that a compiler can work out, so that it may wrongly drop a check.
func (g *generator) bounded(depth int) expr {
	small, x := primary("%d", g.between(1, short)), g.anyInteger(0)
	switch form := g.below(4 + when(depth > 0, 6)); form {
	case 0:
		return primary("int(%s)", binary(x, pick(g, "&", "%"), small))
	case 1:
		return primary("int(%s(%s) >> %d)", pick(g, "uint8", "int8"), x, g.between(5, 7))
	case 2:
		return primary("%s(%s(int(%s), %d), %d)", pick(g, "min", "max"), pick(g, "min", "max"), x, g.below(3), g.below(short))
	case 3:
		return primary("int(uint8(%s) / %d)", x, pick(g, 32, 51, 64, 85, 128))
	case 4:
		return primary("int(%s(%s) - %d)", pick(g, "uint8", "int8"), g.bounded(depth-1), g.below(3))
	case 5, 6:
		return binary(g.bounded(depth-1), pick(g, "+", "-", "*", "&"), g.bounded(depth-1))
	}
	return binary(g.bounded(depth-1), pick(g, "+", "-", "*", "/", "%", ">>"), primary("%d", g.between(1, 3)))
}

func (g *generator) hazardousElement(toWrite bool) place {
	p, found := g.place(func(t *typ) bool { return t.kind == arrayKind }, toWrite, 0)
	if !found || g.oneIn(2) {
		if p, found = g.anySlice(toWrite, 1); !found {
			return place{}
		}
	}
	return place{expr: primary("%s[%s%s]", p.at(primaryLevel), g.perhapsBreak(), g.nearBounds("len("+p.text+")")), typ: p.typ.elem}
}

func (g *generator) hazardousSlice() place {
	s, found := g.anySlice(false, 1)
	if !found {
		return place{}
	}
	bound := func() string { return g.perhapsBreak() + g.nearBounds("cap("+s.text+")+1") }
	var e expr
	switch g.below(7) {
	case 0:
		return place{expr: primary("[3]%s(%s)[1]", s.typ.elem, s), typ: s.typ.elem}
	case 1:
		return place{expr: primary("(*[2]%s)(%s)[1]", s.typ.elem, s), typ: s.typ.elem}
	case 2:
		e = primary("%s[%s:]", s, bound())
	case 3:
		e = primary("%s[:%s]", s, bound())
	case 4:
		e = primary("%s[%s:%s]", s, bound(), bound())
	default:
		e = primary("%s[%d:%s:%s]", s, g.below(2), bound(), bound())
	}
	return place{expr: primary("%s(%s)", pick(g, "len", "cap"), e), typ: intType}
}

func (g *generator) hazardousOperand(t *typ) (string, expr) {
	if g.oneIn(4) {
		return pick(g, "<<", "/", "%"), convert(g.bounded(2), intType, t)
	}
	if g.oneIn(3) {
		return pick(g, "<<", ">>"), binary(g.value(pick(g, intType, int8Type, int32Type), 1), "%", primary("9"))
	}
	return pick(g, "/", "%"), binary(g.value(t, 1), "&", primary("%d", pick(g, 3, 15, 127)))
}

// hazardousAccess asks for a row that may not exist, or for the slice of a view that may have gaps.
func (g *generator) hazardousAccess() place {
	for _, a := range g.arguments {
		if a.dims != 2 {
			continue
		}
		if g.oneIn(3) {
			return place{expr: primary("len(a.%s.Slice())", a.name), typ: intType}
		}
		return place{expr: primary("len(a.%s.Row(%sint(%s)))", a.name, g.perhapsBreak(), g.nearBounds("a."+a.name+".Size(0)")), typ: intType}
	}
	return place{}
}

func (g *generator) hazardousStore() bool {
	p := g.hazardousElement(true)
	if p.typ == nil {
		return false
	}
	g.line("%s =%s %s", p, g.perhapsBreak(), g.operand(p.typ, 1))
	return true
}

func (g *generator) hazardousOperation() bool {
	p, found := g.place((*typ).isInteger, true, 0)
	if found {
		op, y := g.hazardousOperand(p.typ)
		g.line("%s %s=%s %s", p, op, g.perhapsBreak(), y)
	}
	return found
}

func (g *generator) nilPointer() {
	name, t := g.unique("p"), g.number()
	target := g.reference(pointerTo(t), false)
	g.line("%s := %s\nif %s {\n%[1]s = nil\n}", name, target, g.condition(2))
	g.hash("*"+name, t)
}

// runaway writes a loop that may end only by panicking.
func (g *generator) runaway() bool {
	s, found := g.sliceThat((*typ).isReal, false, 0)
	if found {
		n := g.counter()
		g.line("for %s[%s] != %s {\n%[2]s++\n}", s, n, g.operand(s.typ.elem, 0))
	}
	return found
}

// hazardousLoop indexes a slice with a counter that is within its bounds, or nearly so.
func (g *generator) hazardousLoop() bool {
	s, found := g.sliceThat((*typ).isNumber, false, 1)
	if !found {
		return false
	}
	list, i := g.unique("list"), g.unique("at")
	g.line("%s := %s", list, s)
	length := "len(" + list + ")"
	limit := pick(g, length, length+"+1", "cap("+list+")", fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), length, g.bounded(1)))
	if g.oneIn(3) {
		g.line("for %s := range %s {", i, pick(g, limit, list))
	} else {
		g.line("for %s := %s; %[1]s %[3]s %[4]s; %[1]s += %[5]d {", i, pick(g, "0", "1", g.bounded(1).text), pick(g, "<", "<", "<="), limit, pick(g, 1, 1, 2, 3, -1))
	}
	if g.oneIn(5) {
		g.line("%s", pick(g, list+" = "+list+"["+length+"/2:]", i+" += "+length+" & 4"))
	}
	g.hash(fmt.Sprintf("%s[%s%s]", list, i, pick(g, "", "", "", "+1", "-1")), s.typ.elem)
	g.line("}")
	return true
}

// repeatedIndex indexes in the same words twice, but the first check does not always vouch for the second.
func (g *generator) repeatedIndex() bool {
	s, found := g.sliceThat((*typ).isNumber, false, 1)
	if !found {
		return false
	}
	list, i := g.unique("list"), g.unique("at")
	g.line("%s, %s := %s, %s", list, i, s, g.bounded(0))
	g.line("if %s < len(%s) && %s {", i, list, g.coin(0))
	g.hash(fmt.Sprintf("%s[%s]", list, i), s.typ.elem)
	g.line("%s", pick(g, i+"++", list+" = "+list+"[1:]", "lib.Add(&"+i+", 1)", "}\n{"))
	g.hash(fmt.Sprintf("%s[%s]", list, i), s.typ.elem)
	g.line("}")
	return true
}

// guardedIndex indexes under a test that keeps the index within its bounds, or nearly does.
func (g *generator) guardedIndex() bool {
	s, found := g.sliceThat((*typ).isNumber, false, 1)
	if !found {
		return false
	}
	list, i := g.unique("list"), g.unique("at")
	g.line("%s := %s", list, s)
	g.line("%s := %s", i, pick(g, g.bounded(1).text, "len("+list+")", "len("+list+")-1", "-1", "-1-len("+list+")%2"))
	// Half of the tests are the very guard that the form below calls for, which is when the compiler drops a check.
	form := g.below(3)
	exact := pick(g, "%s >= len(%s)", "len(%[2]s) <= %[1]s")
	if form == 0 {
		exact = pick(g, "%s < len(%s)", "len(%[2]s) > %[1]s")
	}
	other := pick(g, "%s < len(%s)", "%s <= len(%s)", "%s >= len(%s)", "%s > len(%s)",
		"uint(%s) < uint(len(%s))", "uint(%s) >= uint(len(%s))", "uint8(%s) < uint8(len(%s))", "%s < cap(%s)")
	test := fmt.Sprintf(pick(g, exact, other), i, list)
	test = pick(g, test, test, "!("+test+")", test+" && "+g.coin(0).at(primaryLevel), test+" || "+g.coin(0).at(primaryLevel))
	index := func() { g.hash(fmt.Sprintf("%s[%s]", list, i), s.typ.elem) }
	switch form {
	case 0:
		g.line("if %s {", test)
	case 1:
		g.line("if %s {\n} else {", test)
	default:
		g.line("for range 1 {\nif %s {\n%s\n}", test, pick(g, "continue", "break", "_ = "+i))
	}
	index()
	g.line("}")
	return true
}
