package draw

import (
	"fmt"
	"slices"
	"strings"
)

// helper is a function or a method. One that changes nothing of its caller's can be called anywhere in an expression.
type helper struct {
	name            string
	params, results []*typ
	// parameter is the type parameter, or nil.
	parameter *typ
	// A method's receiver is its first parameter.
	method, variadic, foreign, changes bool
}

// instance returns t with a type parameter replaced.
func instance(t, argument *typ) *typ {
	switch {
	case !t.mentionsParameter():
		return t
	case t.kind == arrayKind:
		return arrayOf(t.length, instance(t.elem, argument))
	case t.kind == sliceKind:
		return sliceOf(instance(t.elem, argument))
	case t.kind == pointerKind:
		return pointerTo(instance(t.elem, argument))
	}
	return argument
}

func parameterFor(t *typ) *typ {
	switch {
	case t.isInteger():
		return integerParameter
	case t.kind == floatKind:
		return floatParameter
	}
	return nil
}

// helperFor finds or makes a helper whose first result can be a t. It returns nil if the kernel has enough.
func (g *generator) helperFor(t *typ, several, changes bool) *helper {
	if g.callless {
		return nil
	}
	suitable := slices.DeleteFunc(slices.Clone(g.helpers), func(h *helper) bool {
		fits := h.results[0].is(t) && h.parameter == nil || h.parameter != nil && h.parameter == parameterFor(t)
		return !fits || h.changes != changes || len(h.results) > 1 != several || g.foreign && !h.foreign
	})
	if len(suitable) > 0 && g.nesting < 2 {
		return pick(g, suitable...)
	}
	if g.newHelpers == 0 || g.nesting > 1 || t.mentionsParameter() && !t.parameter {
		return nil
	}
	g.newHelpers--
	h := &helper{results: []*typ{t}, changes: changes, foreign: g.foreign || !t.mentionsOwn() && g.oneIn(3)}
	if t.parameter || t.isReal() && g.oneIn(4) {
		h.parameter = parameterFor(t)
		h.results[0] = h.parameter
	}
	g.define(h, several)
	g.helpers = append(g.helpers, h) // only now, so that nothing is recursive
	return h
}

// topLevel draws a function that is declared outside the present one, and returns its lines.
func (g *generator) topLevel(foreign bool, draw func()) string {
	outer := g.context
	palette := slices.DeleteFunc(slices.Clone(g.palette), func(t *typ) bool { return t.parameter || t.own && foreign })
	g.context = context{lines: new([]string), depth: 1, loops: 1, space: g.unique("function"), palette: palette, nesting: g.nesting + 1, foreign: foreign}
	draw()
	text := strings.Join(*g.lines, "\n")
	g.context = outer
	return text
}

func (g *generator) define(h *helper, several bool) {
	h.name = g.unique(g.name + "Helper")
	if h.foreign {
		h.name = "lib." + strings.ToUpper(h.name[:1]) + h.name[1:]
	}
	text := g.topLevel(h.foreign, func() {
		if h.parameter != nil {
			g.palette = append(g.palette, h.parameter, h.parameter)
		}
		g.drawSignature(h, several)
		params := g.declareParams(h)
		switch {
		case h.method:
			g.function(fmt.Sprintf("func (%s) %s(%s)", params[0], h.name, commas(params[1:])), h.results)
		case h.parameter != nil:
			g.function(fmt.Sprintf("func %s%s(%s)", h.name, h.parameter.constraint(), commas(params)), h.results)
		default:
			g.function(fmt.Sprintf("func %s(%s)", h.name, commas(params)), h.results)
		}
	})
	if h.foreign {
		g.foreignDeclarations = append(g.foreignDeclarations, text)
	} else {
		g.declarations = append(g.declarations, text)
	}
}

func (g *generator) drawSignature(h *helper, several bool) {
	for range when(several, g.between(1, 2)) {
		h.results = append(h.results, g.valueType())
	}
	own := slices.DeleteFunc(slices.Concat(g.composites, g.palette), func(t *typ) bool { return !t.own })
	if h.method = len(own) > 0 && !h.foreign && h.parameter == nil && !g.oneIn(3); h.method {
		h.params = []*typ{pick(g, own...)}
		if h.changes || g.oneIn(3) {
			h.params[0] = pointerTo(h.params[0])
		}
	}
	for range g.between(when(h.changes, 1), 2) {
		t := g.valueType()
		if h.changes || g.oneIn(3) {
			t = pick(g, sliceOf, pointerTo)(t)
		}
		h.params = append(h.params, t)
	}
	h.params = append(h.params, intType)
	if h.variadic = g.oneIn(5); h.variadic {
		h.params = append(h.params, sliceOf(g.number()))
	}
}

func (g *generator) declareParams(h *helper) (params []string) {
	for i, t := range h.params {
		v, written := variable{text: g.newName(), typ: t}, t.name
		switch last := len(h.params) - 1; {
		case h.variadic && i == last:
			written = "..." + t.elem.name
			v.readOnly, v.home = true, home{space: v.text}
		case i == last-when(h.variadic, 1):
			v.text, v.readOnly = "seed", true
		case t.isReference():
			v.readOnly, v.home = !h.changes, home{space: v.text}
		}
		g.declare(v)
		params = append(params, v.text+" "+written)
	}
	g.anchor = "seed"
	return params
}

// function writes a function whose parameters are in scope. Its hash goes into its first result, if that is a number.
func (g *generator) function(heading string, results []*typ) {
	var named, declared []string
	for _, t := range results[:when(g.oneIn(3), len(results))] {
		name := g.unique("out")
		named, declared = append(named, name), append(declared, name+" "+t.name)
		g.declare(variable{text: name, typ: t})
	}
	if named == nil {
		declared = []string{commas(results)}
	}
	g.line("%s (%s) {", heading, commas(declared))
	g.leave = func() { g.returnStatement(results, named) }
	g.hashing, g.ticks = noHash, false
	if results[0].isNumber() {
		g.hashing = oneHash
		g.line("var h uint64")
		if g.group != nil {
			g.declareShared()
			g.itemsLoop()
		}
		g.block(g.between(1, 4))
	}
	g.returnStatement(results, named)
	g.line("}")
}

func (g *generator) returnStatement(results []*typ, named []string) {
	var values []expr
	for _, t := range results {
		values = append(values, g.value(t, 1))
	}
	switch t := results[0]; {
	case t.isInteger():
		values[0] = binary(values[0], "^", primary("%s(lib.Mix(h))", t))
	case t.kind == floatKind:
		values[0] = binary(values[0], "+", primary("%s(int8(lib.Mix(h)))", t))
	case t.kind == complexKind:
		values[0] = binary(values[0], "+", primary("complex(%s(int8(lib.Mix(h))), 0)", partOf(t)))
	}
	if named != nil && g.oneIn(2) {
		g.line("%s = %s\nreturn", named[0], values[0])
	} else {
		g.line("return %s", commas(values))
	}
}

// callOf calls a helper, with t for its type parameter.
func (g *generator) callOf(h *helper, t *typ, depth int) expr {
	var operands []expr
	for i, param := range h.params {
		switch param = instance(param, t); {
		case h.variadic && i == len(h.params)-1 && g.oneIn(3):
			operands = append(operands, primary("%s...", g.reference(param, false)))
		case h.variadic && i == len(h.params)-1:
			for range g.between(1, 3) {
				operands = append(operands, g.operand(param.elem, depth-1))
			}
		case param.isReference():
			operands = append(operands, g.reference(param, h.changes).expr)
		default:
			operands = append(operands, g.value(param, depth-1))
		}
	}
	switch {
	case h.parameter != nil:
		return primary("%s[%s](%s)", h.name, t, commas(operands))
	case !h.method:
		return primary("%s(%s)", h.name, commas(operands))
	case g.oneIn(8):
		return primary("(%s).%s(%s)", h.params[0], h.name, commas(operands))
	}
	receiver := operands[0].at(primaryLevel)
	if text, isAddress := strings.CutPrefix(operands[0].text, "&"); isAddress && operands[0].level == unaryLevel && h.params[0].kind == pointerKind && !strings.HasSuffix(text, "}") {
		receiver = text
	}
	return primary("%s.%s(%s)", receiver, h.name, commas(operands[1:]))
}

func (g *generator) call(t *typ, depth int) expr {
	if h := g.helperFor(t, false, false); h != nil {
		return g.callOf(h, t, depth)
	}
	return expr{}
}

func (g *generator) severalResults() (call string, results []*typ) {
	t := g.number()
	h := g.helperFor(t, true, false)
	if h == nil {
		call, results = g.pairCall()
	} else {
		call = g.callOf(h, t, 2).text
		for _, result := range h.results {
			results = append(results, instance(result, t))
		}
	}
	if len(results) == 2 && g.oneIn(4) {
		return "lib.Swap(" + call + ")", []*typ{results[1], results[0]}
	}
	return call, results
}

// changingCall calls what may change the caller's variables. Nothing else in its statement can see that.
func (g *generator) changingCall() bool {
	if f, found := g.find(func(v variable) bool { return v.changes }); found {
		g.hash(fmt.Sprintf("%s(%s)", f, g.operand(f.typ.elem, 1)), f.typ.elem)
		return true
	}
	t := g.number()
	h := g.helperFor(t, false, true)
	if h != nil {
		g.hash(g.callOf(h, t, 2).text, t)
	}
	return h != nil
}

// functionLiteral returns a function from t to t.
func (g *generator) functionLiteral(t *typ, changes bool) (text string) {
	g.nested(func() {
		g.lines, g.space = new([]string), g.unique("function")
		g.exits, g.accumulators = nil, nil
		g.group, g.loops = nil, max(g.loops, 1)
		g.nesting++
		g.scope = g.visible(func(v variable) bool { return v.home.shared == "" })
		if !changes {
			g.freeze()
		}
		name := g.newName()
		g.declare(variable{text: name, typ: t})
		g.function(fmt.Sprintf("func(%s %s)", name, t), []*typ{t})
		text = strings.Join(*g.lines, "\n")
	})
	return text
}

func (g *generator) declareFunction() {
	name, t := g.unique("fn"), g.number()
	changes := g.hashing != noHash && g.oneIn(2)
	g.line("%s := %s", name, g.functionLiteral(t, changes))
	g.declare(variable{text: name, typ: &typ{name: "func", kind: functionKind, elem: t}, changes: changes})
}

func (g *generator) callFunctionValue(t *typ, depth int) expr {
	f, found := g.find(func(v variable) bool { return v.typ.kind == functionKind && v.typ.elem.is(t) && !v.changes })
	switch {
	case g.callless:
		return expr{}
	case found:
	case g.fuel > 0 && g.nesting == 0 && g.oneIn(4):
		f.text = g.functionLiteral(t, false)
	case t.isReal() && g.oneIn(3):
		f.text = fmt.Sprintf("lib.Halve[%s]", t)
	default:
		return expr{}
	}
	return primary(pick(g, "%s(%s)", "%s(%s)", "lib.Twice(%s, %s)"), f, g.value(t, depth-1))
}
