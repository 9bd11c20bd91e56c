package draw

import "fmt"

// argument is a field of the kernel's arguments.
type argument struct {
	name, typ string
	// value draws it from d, a *trial.Draw.
	value string
	// dims is set for an input that is a matrix or a block.
	dims int
}

func (g *generator) addArgument(name, typ, value string) {
	g.arguments = append(g.arguments, argument{name: name, typ: typ, value: value})
}

func (g *generator) addAccess(name, mode string, t *typ, sizes string) {
	g.addArgument(name, fmt.Sprintf("data.%s[%s]", mode, t), fmt.Sprintf("%s.%s()", handle(name, t, sizes), mode))
}

func handle(name string, t *typ, sizes string) string {
	return fmt.Sprintf("trial.Data[%s](d, %q, %s)", t, name, sizes)
}

// drawInputs adds the arguments that any part of the kernel may read.
func (g *generator) drawInputs(writable bool) {
	g.addArgument("Seed", "int", "trial.Value[int](d)")
	g.anchor = "a.Seed"
	g.declare(variable{text: g.anchor, typ: intType, readOnly: true})
	for range g.between(1, 3) {
		name, t := g.unique("P"), g.valueType()
		g.addArgument(name, t.name, fmt.Sprintf("trial.Value[%s](d)", t))
		g.declare(variable{text: "a." + name, typ: t, readOnly: !writable || !g.oneIn(3)})
	}
	for range g.between(1, 3) {
		g.drawInput()
	}
}

func (g *generator) drawInput() {
	name, t := g.unique("X"), g.elementType()
	size := fmt.Sprintf("d.Size(%d)", short)
	in, access := "data.In["+t.name+"]", handle(name, t, size)+".In()"
	v := variable{typ: sliceOf(t), readOnly: true, fixed: true, home: inData}
	switch form := g.below(12 - when(t.parameter, 5)); form {
	case 0, 1, 2, 3:
		dims := 2 + form/3
		g.addAccess(name, "In", t, commas([]string{size, size, size}[:dims]))
		g.arguments[len(g.arguments)-1].dims = dims
		v.spell = func() string { return g.anyRow(name, dims) }
		g.declareProperty(name, dims)
	case 4:
		g.addAccess(name, "In", t, "1")
		v.text, v.typ = "a."+name+".Value()", pointerTo(t)
	case 5:
		g.addArgument(name, "[2]"+in, fmt.Sprintf("[2]%s{%s, %[2]s}", in, access))
		v.spell = func() string { return fmt.Sprintf("a.%s[%s&1].Slice()", name, g.simpleInt()) }
	case 6:
		g.addArgument(name, "[]"+in, fmt.Sprintf("[]%s{%s, %[2]s, %[2]s}[:d.Size(3)]", in, access))
		v.spell = func() string { return fmt.Sprintf("a.%s[uint(%s)%%uint(len(a.%[1]s))].Slice()", name, g.simpleInt()) }
	case 7:
		holder := g.unique(g.name + "Holder")
		g.declarations = append(g.declarations, fmt.Sprintf("type %s struct {\nBias int16\nFrom %s\n}", holder, in))
		element := fmt.Sprintf("{trial.Value[int16](d), %s}", access)
		path := "a." + name
		if g.oneIn(2) {
			g.addArgument(name, holder, holder+element)
		} else {
			g.addArgument(name, "[]"+holder, fmt.Sprintf("[]%s{%s, %[2]s}", holder, element))
			path += "[a.Seed&1]"
		}
		g.declare(variable{text: path + ".Bias", typ: int16Type, readOnly: true, home: inData})
		v.text = path + ".From.Slice()"
	default:
		g.addAccess(name, "In", t, size)
		v.text = "a." + name + ".Slice()"
		g.declareProperty(name, 1)
	}
	g.declare(v)
}

// declareProperty may declare the length, a size or an origin of an access.
func (g *generator) declareProperty(name string, dims int) {
	if g.oneIn(2) {
		return
	}
	local := g.unique("v")
	g.line("%s := a.%s.%s", local, name, pick(g, "Len()", fmt.Sprintf("Size(%d)", g.below(dims)), fmt.Sprintf("Origin(%d)", g.below(dims)), "Size(a.Seed%4)"))
	g.declare(variable{text: local, typ: intType})
}

func (g *generator) anyIndex(access string, dim int) string {
	return fmt.Sprintf("int(uint(%s)%%uint(a.%s.Size(%d)))", g.simpleInt(), access, dim)
}

func (g *generator) anyRow(access string, dims int) string {
	var index []string
	for dim := range dims - 1 {
		index = append(index, g.anyIndex(access, dim))
	}
	return row(access, index)
}

func (g *generator) anyElement(access string, dims int) string {
	return fmt.Sprintf("%s[%s]", g.anyRow(access, dims), g.anyIndex(access, dims-1))
}

func row(access string, index []string) string {
	if len(index) == 0 {
		return "a." + access + ".Slice()"
	}
	return fmt.Sprintf("a.%s.Row(%s)", access, commas(index))
}
