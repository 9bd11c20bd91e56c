package draw

import (
	"fmt"
	"slices"
)

// group is a Groups loop's body, or a helper that it calls. Its variable itemLog has a row of the log for each work-item.
type group struct {
	// width is the most turns that an Items loop has.
	width int
	// shared are arrays with an element for each work-item. In one Items loop, either all read an array or each has one element to itself.
	shared []variable
	// private are like those, but each work-item only ever uses the element of its own index.
	private []variable
	// turn is the group's index, or is empty in a helper.
	turn, shape string
}

func (g *generator) declareShared() {
	for i := range g.between(1, 3) {
		t := pick(g, g.number(), g.number(), pick(g, atomicIntegers...), pixelType, arrayOf(2, g.integer()))
		v := variable{text: g.unique("shared"), typ: arrayOf(g.group.width, t), home: g.here()}
		if g.group.turn != "" && !t.own && t.kind != arrayKind && g.oneIn(4) {
			name := g.unique("Spare")
			g.addAccess(name, "InOut", t, fmt.Sprintf("trial.Count(%s)*%d", g.group.shape, g.group.width))
			g.line("%s := (*%s)(a.%s.Slice()[%s*%d:])", v, v.typ, name, g.group.turn, g.group.width)
			v.text, v.home = "(*"+v.text+")", inData
		} else {
			g.line("var %s %s", v, v.typ)
		}
		if i > 0 && g.oneIn(3) {
			g.group.private = append(g.group.private, v)
			g.line("_ = len(%s)", v)
			continue
		}
		v.home.shared = v.text
		g.group.shared = append(g.group.shared, v)
		g.declare(v)
	}
}

// itemCounts returns the counts of an Items loop, whose product is at most the width.
func (g *generator) itemCounts() []string {
	counts, left := make([]string, pick(g, 1, 1, 1, 2, 2, 3)), g.group.width
	for i := range counts {
		most := left
		if i < len(counts)-1 {
			most = g.between(1, min(left, 8))
		} else if g.oneIn(4) {
			most = g.between(1, left)
		}
		left /= most
		counts[i] = fmt.Sprint(most)
		if g.oneIn(4) {
			counts[i] = g.unique("items")
			g.line("%s := %d - int(uint(%s)%%%d)", counts[i], most, g.anyInteger(1), pick(g, 2, most+2))
		}
	}
	return counts
}

func (g *generator) itemsLoop() {
	group := g.group
	counts := g.itemCounts()
	g.parallel(true, func() {
		index := g.loopHeading("par.Items", counts)
		g.declareTurn(index, counts)
		t := g.anchor
		var owned []variable
		for _, v := range group.shared {
			if g.oneIn(3) {
				continue
			}
			g.scope = g.visible(func(other variable) bool { return other.home.shared != v.text })
			at := pick(g, t, t, fmt.Sprintf("%d-%s", group.width-1, t), fmt.Sprintf("(%s+%d)%%%d", t, g.between(1, 40), group.width))
			owned = append(owned, variable{text: fmt.Sprintf("%s[%s]", v, at), typ: v.typ.elem, home: home{space: v.home.space}})
		}
		for _, v := range group.private {
			owned = append(owned, variable{text: fmt.Sprintf("%s[%s]", v, t), typ: v.typ.elem, home: home{space: v.home.space}})
		}
		g.turnBody(index, "itemLog["+t+"]", func() {
			for _, v := range g.visible(func(v variable) bool { return v.text == v.home.shared && v.text != "" }) {
				g.hash(fmt.Sprintf("%s[(%s+%d)%%%d]", v, t, g.between(1, 40), group.width), v.typ.elem)
			}
			for _, v := range owned {
				g.hash(v.text, v.typ)
				g.line("%s = %s", v, g.value(v.typ, 2))
				g.declare(v)
			}
			g.statements(g.between(1, 3))
		})
	})
}

// groupStatement writes what only a group as a whole can do.
func (g *generator) groupStatement() bool {
	v := pick(g, g.group.shared...)
	part := fmt.Sprintf(pick(g, "%[1]s[:]", "%[1]s[uint(%[2]s)%%%[3]d:]", "%[1]s[:uint(%[2]s)%%%[3]d]"), v, g.simpleInt(), g.group.width+1)
	return choose(g, []choice[bool]{
		{when(isAtomicInteger(v.typ.elem), 8), always(func() { g.hash(fmt.Sprintf("%s(%s)", pick(g, "par.Sum", "par.Scan", "lib.TreeSum"), part), v.typ.elem) })},
		{1, always(func() { g.line("clear(%s)", part) })},
		{2, always(func() { g.line(pick(g, "copy(%s[:], %s)", "copy(%[2]s, %[1]s[:])"), v, part) })},
		{2, always(func() { g.line("lib.Reverse(%s)", part) })},
		{2, always(g.floatSum)},
		{1, always(g.tickets)},
		{when(g.nesting == 0, 3), always(g.groupHelper)},
	})
}

func (g *generator) floatSum() {
	name, t := g.unique("terms"), arrayOf(pick(g, 1, 5, 33, 100), pick(g, floats...))
	g.line("var %s %s\nfor t := range par.Items(len(%[1]s)) {\n%[1]s[t] = %[3]s((t*7 + %[4]s) %% 9)\n}", name, t, t.elem, g.simpleInt())
	g.hash(fmt.Sprintf("par.%s(%s[:])", pick(g, "Sum", "Scan"), name), t.elem)
	g.declare(variable{text: name, typ: t})
}

// tickets uses what par.Add returns. Any work-item may get any number, but each number is given out once.
func (g *generator) tickets() {
	next, seen, count := g.unique("ticket"), g.unique("seen"), pick(g, 3, 40, 70)
	g.line("var %s %s\nvar %s [%d]uint8", next, pick(g, atomicIntegers...), seen, count)
	g.line("for t := range par.Items(%d) {\nif t%%3 != %s&3 {\n%s[par.Add(&%s, 1)]++\n}\n}", count, g.simpleInt(), seen, next)
	g.declare(variable{text: seen, typ: arrayOf(count, uint8Type)})
}

// groupHelper calls a new helper that has Items loops and shared variables of its own.
func (g *generator) groupHelper() {
	name, width := g.unique(g.name+"Group"), g.group.width
	result := pick(g, slices.Concat(integers, floats)...)
	text := g.topLevel(false, func() {
		g.group, g.anchor = &group{width: width}, "seed"
		g.declare(variable{text: "seed", typ: intType, readOnly: true})
		g.function(fmt.Sprintf("func %s(itemLog []lib.Log, seed int)", name), []*typ{result})
	})
	g.declarations = append(g.declarations, text)
	call := func() string { return fmt.Sprintf("%s(itemLog, %s)", name, g.value(intType, 1)) }
	if g.oneIn(3) {
		g.hash(fmt.Sprintf("%s > 3 && %s < 9", call(), call()), boolType)
	} else {
		g.hash(call(), result)
	}
}
