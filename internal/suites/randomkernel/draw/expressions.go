package draw

import (
	"fmt"
	"strings"
)

// expr is an expression, with the precedence of its outermost operator. It has
// only the brackets that Go needs, which are not those that C needs.
type expr struct {
	text  string
	level int
}

const unaryLevel, primaryLevel = 6, 7

var levels = map[string]int{
	"*": 5, "/": 5, "%": 5, "<<": 5, ">>": 5, "&": 5, "&^": 5, "+": 4, "-": 4, "|": 4, "^": 4,
	"==": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3, "&&": 2, "||": 1,
}

func (e expr) String() string { return e.text }

// at returns the text, in brackets if it binds less tightly than level.
func (e expr) at(level int) string {
	if e.level < level {
		return "(" + e.text + ")"
	}
	return e.text
}

func primary(format string, operands ...any) expr {
	return expr{fmt.Sprintf(format, operands...), primaryLevel}
}

func unary(op string, x expr) expr { return expr{op + x.at(primaryLevel), unaryLevel} }

// binary applies an operator, which may be followed by a line break.
func binary(x expr, op string, y expr) expr {
	level := levels[strings.TrimSpace(op)]
	return expr{x.at(level) + " " + op + " " + y.at(level+1), level}
}

func convert(x expr, from, to *typ) expr {
	if from.is(to) {
		return x
	}
	return primary("%s(%s)", to, x)
}

// value returns an expression that cannot panic, except in a helper. It is never constant, so it cannot overflow when it is compiled.
func (g *generator) value(t *typ, depth int) expr {
	switch {
	case depth <= 0:
		return g.leaf(t)
	case t.kind == boolKind:
		return g.condition(depth)
	case !t.isNumber():
		return choose(g, []choice[expr]{
			{4, func() expr { return g.read(t, depth) }},
			{3, func() expr { return g.literal(t, depth) }},
			{1, func() expr { return g.call(t, depth) }},
			{when(t.kind == arrayKind, 1), func() expr { return g.sliceAsArray(t) }},
		})
	}
	return choose(g, []choice[expr]{
		{16, func() expr { return g.arithmetic(t, depth) }},
		{5, func() expr { return g.read(t, depth) }},
		{5, func() expr { return g.conversion(t, depth) }},
		{2, func() expr { return g.negation(t, depth) }},
		{when(t.isReal(), 2), func() expr { return g.extreme(t, depth) }},
		{when(t.isReal(), 3), func() expr { return g.libraryCall(t, depth) }},
		{when(t.isInteger(), 1), func() expr { return convert(g.length(), intType, t) }},
		{when(t.isReal() && g.ticks, 5), func() expr { return convert(primary("lib.Next(&tick)"), uint32Type, t) }},
		{3, func() expr { return g.call(t, depth) }},
		{1, func() expr { return g.callFunctionValue(t, depth) }},
		{1, func() expr { return g.partOfValue(t, depth) }},
	})
}

// operand is like value, but may be an untyped constant.
func (g *generator) operand(t *typ, depth int) expr {
	if (t.isNumber() || t.kind == boolKind) && g.oneIn(4) {
		return g.constant(t)
	}
	return g.value(t, g.between(min(depth, depth/2), depth))
}

func (g *generator) anyInteger(depth int) expr { return g.value(g.integer(), depth) }

func (g *generator) leaf(t *typ) expr {
	if e := g.read(t, 0); e.text != "" && !g.oneIn(8) {
		return e
	}
	switch {
	case t.kind == boolKind:
		return g.comparison(0)
	case t.kind == complexKind:
		return g.conversion(t, 0)
	case !t.isNumber():
		return g.literal(t, 0)
	}
	if p, found := g.place((*typ).isReal, false, 0); found {
		return convert(p.expr, p.typ, t)
	}
	return convert(primary("%s", g.anchor), intType, t)
}

func (g *generator) read(t *typ, depth int) expr {
	p, _ := g.place(t.is, false, depth-1)
	return p.expr
}

// operation returns an operator for t, and a right operand with which it cannot panic.
func (g *generator) operation(t *typ, depth int) (string, expr) {
	op := pick(g, "+", "-", "*", "+", "-", "*", "/")
	if t.isInteger() {
		op = pick(g, "+", "-", "*", "+", "-", "*", "/", "%", "&", "|", "^", "&^", "<<", ">>", ">>")
	}
	switch {
	case op == "<<" || op == ">>":
		return op, g.shiftCount(t, depth)
	case op != "/" && op != "%":
		return op, g.operand(t, depth)
	case g.oneIn(3):
		return op, g.nonzeroConstant(t)
	case t.isInteger():
		return op, binary(g.value(t, depth), "|", primary("1"))
	}
	return op, g.value(t, depth)
}

func (g *generator) shiftCount(shifted *typ, depth int) expr {
	t := g.integer()
	switch {
	case g.oneIn(3):
		return primary("%d", pick(g, 0, 1, 2, 3, 7, shifted.bits/2, shifted.bits-1, shifted.bits, shifted.bits+1, 32, 64, 300))
	case t.kind == unsignedKind && !t.parameter && g.oneIn(3):
		return g.value(t, depth)
	case g.oneIn(8):
		return binary(g.value(uint64Type, depth), "&", primary("0x100000003"))
	}
	return binary(g.value(t, depth), "&", primary("%d", pick(g, 3, 7, 15, 31, 63, 127)))
}

func (g *generator) arithmetic(t *typ, depth int) expr {
	switch {
	case t.kind == floatKind && g.oneIn(6): // what a compiler would like to fuse
		return binary(binary(g.value(t, depth-1), "*", g.operand(t, 0)), pick(g, "+", "-"), g.operand(t, 0))
	case t.isInteger() && !t.parameter && g.oneIn(20): // the constant takes its type from the other operand
		return binary(g.value(t, depth-1), "+", binary(primary("%d", g.between(1, 127)), "<<", binary(g.anyInteger(0), "&", primary("63"))))
	case g.oneIn(8):
		return binary(g.constant(t), pick(g, "-", "*"), g.value(t, depth-1))
	}
	x := g.value(t, depth-1)
	op, y := g.operation(t, depth-1)
	return binary(x, op, y)
}

func (g *generator) negation(t *typ, depth int) expr {
	if t.isInteger() && g.oneIn(2) {
		return unary("^", g.value(t, depth-1))
	}
	return unary(pick(g, "-", "-", "-", "+"), g.value(t, depth-1))
}

func (g *generator) extreme(t *typ, depth int) expr {
	operands := []expr{g.value(t, depth-1)}
	for range pick(g, 0, 1, 1, 1, 1, 2) {
		operands = append(operands, g.operand(t, depth-1))
	}
	return primary("%s(%s)", pick(g, "min", "max"), commas(operands))
}

func (g *generator) conversion(t *typ, depth int) expr {
	from := g.number()
	switch {
	case t.kind == complexKind && depth > 0 && g.oneIn(3):
		return primary("%s(%s)", t, g.value(pick(g, complex64Type, complex128Type), depth-1))
	case t.kind == complexKind:
		return primary("complex(%s, %s)", g.value(partOf(t), depth-1), g.operand(partOf(t), depth-1))
	case from.kind == complexKind:
		return convert(primary("%s(%s)", pick(g, "real", "imag"), g.value(from, depth-1)), partOf(from), t)
	}
	return primary("%s(%s)", t, g.value(from, depth-1))
}

func partOf(complexType *typ) *typ { return floats[complexType.bits/128] }

func (g *generator) length() expr {
	if s, found := g.anySlice(false, 0); found {
		return primary("%s(%s)", pick(g, "len", "cap"), g.perhapsEmpty(s))
	}
	return primary("%s", g.anchor)
}

// partOfValue selects from an array or a struct that is in no variable.
func (g *generator) partOfValue(t *typ, depth int) expr {
	whole := g.valueType()
	if whole.isNumber() || !whole.holds(t.is) {
		whole = arrayOf(g.between(1, 3), t)
	}
	return g.descend(place{expr: g.value(whole, depth-1), typ: whole}, t.is, 0).expr
}

// literal returns a composite literal, in brackets since it may be in the heading of a statement.
func (g *generator) literal(t *typ, depth int) expr {
	var elements []string
	keyed := t.padded || t.length > 4 || g.oneIn(2)
	for _, i := range g.random.Perm(max(t.length, len(t.fields))) {
		if !keyed {
			i = len(elements)
		}
		key, elem := fmt.Sprint(i), t.elem
		if t.kind == structKind {
			key, elem = t.fields[i].name, t.fields[i].typ
		}
		switch {
		case !keyed:
			elements = append(elements, g.operand(elem, depth-1).text)
		case len(elements) < 3 && !g.oneIn(4):
			elements = append(elements, key+": "+g.operand(elem, depth-1).text)
		}
	}
	return primary("(%s{%s})", t, commas(elements))
}

func (g *generator) condition(depth int) expr {
	return choose(g, []choice[expr]{
		{8, func() expr { return g.comparison(depth - 1) }},
		{5, func() expr { return g.coin(depth - 1) }},
		{when(depth > 1, 5), func() expr {
			return binary(g.condition(depth-1), pick(g, "&&", "||", "&&", "||", "!="), g.condition(depth-1))
		}},
		{when(depth > 1, 1), func() expr { return unary("!", g.condition(depth-1)) }},
		{2, func() expr { return g.read(boolType, depth) }},
		{1, func() expr { return g.call(boolType, depth) }},
		{1, func() expr { return g.floatTest(depth - 1) }},
		{1, g.guardedHazard},
	})
}

// coin is a condition that is true about half of the time, which few comparisons are.
func (g *generator) coin(depth int) expr {
	return binary(binary(g.anyInteger(depth), "&", primary("%d", 1<<g.below(3))), pick(g, "==", "!="), primary("0"))
}

func (g *generator) comparison(depth int) expr {
	t := g.number()
	if depth > 0 && g.oneIn(3) {
		t = g.valueType()
	}
	op := pick(g, "==", "!=")
	if t.isReal() && !g.oneIn(6) {
		op = pick(g, "<", "<=", ">", ">=")
	}
	return binary(g.value(t, depth), op, g.operand(t, depth))
}

// guardedHazard is a condition whose right half would panic if it were evaluated when it should not be.
func (g *generator) guardedHazard() expr {
	n := primary("%s", g.simpleInt())
	s, found := g.anySlice(false, 0)
	if !found || !s.typ.elem.isReal() {
		return binary(binary(n, "==", primary("0")), "||", expr{fmt.Sprintf("100/%s > 3", n), levels[">"]})
	}
	return expr{fmt.Sprintf("uint(%s) < uint(len(%s)) && %[2]s[%[1]s] > 1", n, s), levels["&&"]}
}
