package draw

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// short is the most elements that a slice in scope has, and that a loop ranges over.
const short = 9

// place is a part of a variable, or a slice or a pointer that refers to one.
type place struct {
	expr
	typ      *typ
	readOnly bool
	home     home
}

func (v variable) place() place { return place{primary("%s", v), v.typ, v.readOnly, v.home} }

// place finds something with an address whose type is wanted.
func (g *generator) place(wanted func(*typ) bool, toWrite bool, depth int) (place, bool) {
	isValue := func(t *typ) bool { return !t.isReference() && wanted(t) }
	v, found := g.find(func(v variable) bool { return v.typ.holds(isValue) && (!toWrite || !v.readOnly) })
	if !found {
		return place{}, false
	}
	return g.descend(v.place(), isValue, depth), true
}

// descend selects, indexes and follows pointers until it comes to a type that is wanted.
func (g *generator) descend(p place, wanted func(*typ) bool, depth int) place {
	for {
		t := p.typ
		fields := slices.DeleteFunc(slices.Clone(t.fields), func(f field) bool { return !f.typ.holds(wanted) })
		if deeper := len(fields) > 0 || t.elem != nil && t.elem.holds(wanted); !deeper || wanted(t) && g.oneIn(3) {
			return p
		}
		p.typ = t.elem
		switch t.kind {
		case structKind:
			f := pick(g, fields...)
			p.typ = f.typ
			if !f.embedded || wanted(f.typ) || g.oneIn(3) {
				p.expr = primary("%s.%s", p.at(primaryLevel), f.name)
			}
		case arrayKind:
			p.expr = primary("%s[%s]", p.at(primaryLevel), g.arrayIndex(t.length, depth))
		case sliceKind:
			p.expr = primary("%s[%s]", p.text, g.sliceIndex(p.text, depth))
		default:
			if wanted(t.elem) || g.oneIn(3) {
				p.expr = unary("*", p.expr)
			}
		}
	}
}

// simpleInt returns an int that is the same each time that a statement evaluates it.
func (g *generator) simpleInt() string {
	v, found := g.find(func(v variable) bool { return v.typ.isInteger() && v.spell == nil })
	if !found {
		return g.anchor
	}
	return convert(primary("%s", v), v.typ, intType).text
}

// indexSource returns an integer to make an index from. At no depth it has no index itself, so that drawing ends.
func (g *generator) indexSource(depth int) expr {
	if depth <= 0 {
		return primary("%s", g.simpleInt())
	}
	return g.anyInteger(depth - 1)
}

func (g *generator) arrayIndex(length, depth int) string {
	switch {
	case g.oneIn(3):
		return fmt.Sprint(g.below(length))
	case g.oneIn(2):
		return binary(g.indexSource(depth), "&", primary("%d", min(127, 1<<(bits.Len(uint(length))-1)-1))).text
	}
	return fmt.Sprintf("%s(%s)%%%d", pick(g, "uint", "uint16", "uint32"), g.indexSource(depth), length)
}

func (g *generator) sliceIndex(slice string, depth int) string {
	switch g.below(8) {
	case 0:
		return "0"
	case 1:
		return "len(" + slice + ")-1"
	case 2:
		return fmt.Sprintf("min(max(int(%s), 0), len(%s)-1)", g.indexSource(depth), slice)
	}
	return fmt.Sprintf("uint(%s)%%uint(len(%s))", g.indexSource(depth), slice)
}

// anySlice returns a short slice, which is not empty and may be evaluated more than once.
func (g *generator) anySlice(toWrite bool, depth int) (place, bool) {
	return g.sliceThat(func(*typ) bool { return true }, toWrite, depth)
}

func (g *generator) sliceThat(wantedElem func(*typ) bool, toWrite bool, depth int) (place, bool) {
	isArray := func(t *typ) bool { return t.kind == arrayKind && wantedElem(t.elem) }
	isSlice := func(t *typ) bool { return t.kind == sliceKind && wantedElem(t.elem) }
	v, found := g.find(func(v variable) bool { return (isSlice(v.typ) || v.typ.holds(isArray)) && (!toWrite || !v.readOnly) })
	if !found {
		return place{}, false
	}
	p := v.place()
	if !isSlice(p.typ) {
		p = g.descend(p, isArray, 0)
		p.expr = primary("%s%s", p.at(primaryLevel), g.arrayBounds(p.typ.length))
		p.typ = sliceOf(p.typ.elem)
	} else if depth > 0 && g.oneIn(2) {
		p.expr = g.reslice(p.text)
	}
	return p, true
}

func (g *generator) arrayBounds(length int) string {
	low := g.below(length)
	high := g.between(low+1, min(length, low+short))
	switch {
	case length > short:
		return fmt.Sprintf("[uint(%s)%%%d:][:%d:%[3]d]", g.simpleInt(), length-(high-low)+1, high-low)
	case g.oneIn(2):
		return "[:]"
	}
	if g.oneIn(2) {
		return fmt.Sprintf("[uint(%s)%%%d:]", g.simpleInt(), length)
	}
	return pick(g, fmt.Sprintf("[%d:%d]", low, high), fmt.Sprintf("[%d:%d:%d]", low, high, g.between(high, length)))
}

func (g *generator) reslice(slice string) expr {
	return primary(pick(g,
		"%[1]s[uint(%[2]s)%%uint(len(%[1]s)):]",
		"%[1]s[:1+uint(%[2]s)%%uint(cap(%[1]s))]",
		"%[1]s[:1:1+uint(%[2]s)%%uint(cap(%[1]s))]",
		"%[1]s[uint(%[2]s)%%uint(cap(%[1]s)):cap(%[1]s)]",
		"lib.Tail(%[1]s, %[2]s)",
	), slice, g.simpleInt())
}

func (g *generator) perhapsEmpty(s place) string {
	if g.oneIn(3) {
		return fmt.Sprintf(pick(g, "%[1]s[uint(%[2]s)%%uint(len(%[1]s)+1):]", "%[1]s[:uint(%[2]s)%%uint(len(%[1]s)+1)]"), s, g.simpleInt())
	}
	return s.text
}

// reference returns a slice or a pointer of a type. If nothing in scope will do, it refers to new memory.
func (g *generator) reference(t *typ, toWrite bool) place {
	if t.kind == sliceKind {
		if s, found := g.sliceThat(t.elem.is, toWrite, 1); found && !g.oneIn(8) {
			return s
		}
	} else if p, found := g.place(t.elem.is, toWrite, 1); found && !g.oneIn(8) && !strings.HasSuffix(p.text, "].Bias") { // which is in a slice of accesses
		p.expr, p.typ = unary("&", p.expr), t
		return p
	}
	return place{expr: g.allocation(t), typ: t, home: g.here()}
}

func (g *generator) allocation(t *typ) expr {
	switch {
	case t.kind == sliceKind && g.oneIn(3):
		return primary(pick(g, "make(%s, 3)", "make(%s, 1, 4)"), t)
	case t.kind == sliceKind:
		return primary(pick(g, "%s{%s, %s}", "%s{2: %s, 0: %s}"), t, g.operand(t.elem, 1), g.operand(t.elem, 0))
	case g.oneIn(3):
		return primary("new(%s)", t.elem)
	case t.elem.kind == structKind || t.elem.kind == arrayKind:
		literal := g.literal(t.elem, 1).text
		return expr{"&" + literal[1:len(literal)-1], unaryLevel}
	}
	return primary("new(%s)", g.value(t.elem, 1))
}

func (g *generator) sliceAsArray(t *typ) expr {
	from, found := g.place(func(u *typ) bool { return u.kind == arrayKind && u.elem.is(t.elem) && u.length >= t.length }, false, 0)
	if !found {
		return expr{}
	}
	return primary(pick(g, "%s(%s[%d:])", "(*(*%s)(%s[%d:]))"), t, from.at(primaryLevel), g.below(from.typ.length-t.length+1))
}
