package draw

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// topLoop writes an Each or a Groups loop. Unless the kernel is staged, nothing may follow it.
func (g *generator) topLoop(staged bool) {
	dims, width := pick(g, 1, 1, 1, 2, 2, 3), 0
	method := "r.Each"
	if g.oneIn(3) {
		method, width = "r.Groups", pick(g, 1, 4, 7, 16, 32, 33, 64, 64, 100, 256, 300)
	}
	shape, log := g.unique("shape"), g.unique("Log")
	g.shapes = append(g.shapes, fmt.Sprintf("%s := d.Shape(%d, %d)", shape, dims, width+1))
	g.addArgument(log, "data.InOut[lib.Log]", fmt.Sprintf("trial.Zeros[lib.Log](d, %q, trial.Count(%s)*%d).InOut()", log, shape, width+1))
	whole := !g.oneIn(4)
	out := g.drawOutput(shape, dims, whole && !staged)
	if before := cmp.Or(out.twin, out.name); out.twin != "" || !out.fresh && g.oneIn(8) { // every turn must see it as it was before them all
		name := g.unique("v")
		g.line("%s := %s", name, g.anyElement(before, dims))
		g.declare(variable{text: name, typ: out.typ})
	}
	counts := g.turnCounts(out, whole)
	// Only the turns can use what a kernel that is not staged has declared.
	setUp := g.visible(func(v variable) bool {
		return !staged && v.spell == nil && !v.fixed && !strings.HasPrefix(v.text, "a.")
	})

	outer := g.accumulators
	for range pick(g, 0, 0, 1, 2) {
		g.accumulators = append(slices.Clone(g.accumulators), g.accumulatorArgument())
	}
	g.parallel(staged, func() {
		index := g.loopHeading(method, counts)
		g.declareTurn(index, out.sizes())
		entry := fmt.Sprintf("a.%s.Slice()[%s]", log, g.anchor)
		if width > 0 {
			g.line("itemLog := a.%s.Slice()[%s*%d:][:%[3]d]", log, g.anchor, width+1)
			entry = fmt.Sprintf("itemLog[%d]", width)
		}
		g.turnBody(index, entry, func() {
			g.hashAll(setUp)
			g.useOutput(out, index)
			if width > 0 {
				g.group = &group{width: width, turn: g.anchor, shape: shape}
				g.declareShared()
				g.itemsLoop()
				g.fuel = max(g.fuel, 5)
				if g.oneIn(2) {
					g.groupStatement()
				}
			}
			g.statements(g.between(3, 9))
			if g.hazards > 0 {
				g.hazard()
			}
		})
	})
	g.accumulators = outer
	g.declare(variable{typ: out.typ, home: home{space: inData.space, shared: out.name}, spell: func() string { return g.anyElement(out.name, dims) }})
}

// output is an access with an element for each turn.
type output struct {
	name string
	// twin, if it is not empty, names an In that is the same data in some runs.
	twin string
	typ  *typ
	dims int
	// fresh marks an Out.
	fresh bool
}

func (o output) sizes() (sizes []string) {
	for dim := range o.dims {
		sizes = append(sizes, fmt.Sprintf("a.%s.Size(%d)", o.name, dim))
	}
	return sizes
}

func (g *generator) drawOutput(shape string, dims int, writtenWhole bool) output {
	o := output{name: g.unique("Y"), typ: g.elementType(), dims: dims}
	switch {
	case g.oneIn(5):
		o.twin = g.unique("Twin")
		local := g.unique("handle")
		g.shapes = append(g.shapes, local+" := "+handle(o.name, o.typ, shape+"..."))
		g.addArgument(o.name, "data.InOut["+o.typ.name+"]", local+".InOut()")
		g.addArgument(o.twin, "data.In["+o.typ.name+"]", fmt.Sprintf("lib.Either(d.Size(3) > 1, %s, %s).In()", local, handle(o.twin, o.typ, shape+"...")))
	case writtenWhole && g.oneIn(2):
		o.fresh = true
		g.addAccess(o.name, "Out", o.typ, shape+"...")
	default:
		g.addAccess(o.name, "InOut", o.typ, shape+"...")
	}
	return o
}

// useOutput writes the turn's element, and brings it into scope.
func (g *generator) useOutput(o output, index []string) {
	element := func(access string) string {
		return fmt.Sprintf("%s[%s]", row(access, index[:o.dims-1]), index[o.dims-1])
	}
	if o.twin != "" {
		g.hash(element(o.twin), o.typ)
	}
	own := variable{text: element(o.name), typ: o.typ, home: inData}
	if !o.fresh {
		name := g.unique("v")
		g.line("%s := %s", name, own)
		g.declare(variable{text: name, typ: o.typ})
	}
	g.line("%s = %s", own, g.value(o.typ, 3))
	g.declare(own)
	if o.twin != "" {
		g.declare(variable{text: element(o.twin), typ: o.typ, readOnly: true, home: inData})
	}
}

// turnCounts returns the counts of a loop over an output. Unless it is over the whole, one depends on the arguments or the data.
func (g *generator) turnCounts(o output, whole bool) []string {
	counts := o.sizes()
	if o.dims == 1 {
		counts[0] = fmt.Sprintf(pick(g, "len(a.%s.Slice())", "a.%s.Len()", "a.%s.Size(0)"), o.name)
	}
	if !whole {
		counts[g.below(o.dims)] += fmt.Sprintf(" - int(uint(%s)%%4)", g.anyInteger(1))
	}
	return counts
}

// parallel draws a parallel loop, whose turns can write nothing that is in scope. If declares
// is set, variables may be declared before it for the turns to update, and are in scope after it.
func (g *generator) parallel(declares bool, draw func()) {
	var totals []accumulator
	for range when(declares, pick(g, 0, 0, 1, 2)) {
		totals = append(totals, g.accumulatorVariable())
	}
	var chosen *variable
	if declares && g.oneIn(4) {
		chosen = &variable{text: g.unique("chosen"), typ: g.valueType()}
		g.line("var %s %s", chosen, chosen.typ)
	}
	g.nested(func() {
		g.freeze()
		g.space, g.chosen = g.unique("turn"), chosen
		g.exits, g.group = nil, nil
		g.accumulators = slices.Concat(g.accumulators, totals)
		draw()
		g.line("}")
	})
	for _, total := range totals {
		g.declare(total.variable)
	}
	if chosen != nil {
		g.declare(*chosen)
	}
}

// loopHeading opens a parallel loop, and returns its index in each dimension.
func (g *generator) loopHeading(function string, counts []string) (index []string) {
	index = []string{g.unique(pick(g, "x", "at", "index"))}
	switch len(counts) {
	case 1:
		g.line("for %s := range %s(%s) {", index[0], function, counts[0])
	case 2:
		index = append(index, g.unique("x"))
		g.line("for %s := range %s2(%s) {", commas(index), function, commas(counts))
	default:
		g.line("for %s := range %s3(%s) {", index[0], function, commas(counts))
		index = []string{index[0] + ".Plane", index[0] + ".Row", index[0] + ".Column"}
	}
	return index
}

// declareTurn makes the anchor the turn's number among all dimensions.
func (g *generator) declareTurn(index, sizes []string) {
	flat := index[0]
	for dim, name := range index {
		g.declare(variable{text: name, typ: intType, readOnly: true})
		if dim > 0 {
			flat = fmt.Sprintf("(%s)*%s + %s", flat, sizes[dim], name)
		}
	}
	g.anchor = index[0]
	if len(index) > 1 {
		g.anchor = g.unique("turn")
		g.line("%s := %s", g.anchor, flat)
		g.declare(variable{text: g.anchor, typ: intType, readOnly: true})
	}
}

// turnBody draws a turn that works on its row of the log, in place or in a copy.
func (g *generator) turnBody(index []string, entry string, draw func()) {
	store := func() {}
	if g.oneIn(3) {
		g.line("h := %s", entry)
		store = func() { g.line("%s = h", entry) }
	} else {
		g.line("h := &%s", entry)
	}
	g.hashing = logRow
	if g.ticks = g.oneIn(4); g.ticks {
		g.line("tick := uint32(%s)", g.anchor)
	}
	g.leave = func() {
		if !slices.ContainsFunc(g.exits, func(e *exit) bool { return e.isLoop }) {
			store()
		}
		g.line("continue")
	}
	// Most variables would otherwise be the same in every turn, or be small.
	name, t := g.unique("v"), g.numberThat((*typ).isReal)
	g.line("%s := %s(int64(lib.Mix(uint64(%s+%d))) >> (%[3]s & 63))", name, t, g.anchor, g.below(100))
	g.declare(variable{text: name, typ: t})
	if g.chosen != nil {
		tests := strings.Join(index, pick(g, " == 0 && ", " == 1 && "))
		g.line("if %s == %d {\n%s = %s\n}", tests, g.below(2), g.chosen, g.value(g.chosen.typ, 2))
	}
	draw()
	if len(g.accumulators) > 0 {
		g.accumulateInto(g.accumulators[len(g.accumulators)-1])
	}
	g.hashLocals()
	if g.ticks {
		g.hash("tick", uint32Type)
	}
	store()
}
