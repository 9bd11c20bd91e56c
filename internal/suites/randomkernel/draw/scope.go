package draw

import (
	"fmt"
	"slices"
	"strings"
)

// context is what can be written at one point of a function. A block works on a copy.
type context struct {
	lines *[]string
	scope []variable
	// depth counts the blocks around this point, and loops the serial loops among them.
	depth, loops int
	// space is that of the variables declared here.
	space string
	// palette has the usual types of number.
	palette []*typ
	// anchor is an int that is not constant and is never shadowed.
	anchor string
	// hashing says what h is.
	hashing hashing
	// ticks says that there is a variable tick. Only calls of lib.Next use it, since Go orders calls but not reads.
	ticks bool
	// exits are the statements that break or continue may name.
	exits []*exit
	// leave, if it is not nil, writes statements that end the turn or the function.
	leave func()
	// accumulators are what turns may update at once.
	accumulators []accumulator
	// chosen, if it is not nil, is a variable that one turn of the parallel loop writes.
	chosen *variable
	// group is not nil where Items loops can be written.
	group *group
	// nesting counts the helpers and function literals around this point. foreign says that it is in package lib.
	nesting int
	foreign bool
	// callless keeps out helpers, which might panic, where Go does not say whether they or an operator come first.
	callless bool
}

type hashing int

const (
	noHash hashing = iota
	oneHash
	logRow
)

// logColumns is the length of lib.Log.
const logColumns = 16

// variable is a variable, or an expression that serves as one. No slice is empty, and no pointer is nil.
type variable struct {
	text string
	// spell, if it is not nil, gives the text. Each call may name another element or row.
	spell func() string
	typ   *typ
	// readOnly protects a value, or what a reference refers to. fixed protects the reference itself.
	readOnly, fixed bool
	// changes marks a function that writes the variables which it captures.
	changes bool
	// ranges marks the variable of a range loop, which := in the loop's body would shadow and leave unused.
	ranges bool
	// depth is that of the declaration, and home is where the value, or what it refers to, lies.
	depth int
	home  home
}

// home tells which references may be assigned to each other.
type home struct {
	// space is the task's data, a parameter's target, or the variables of one function, group or turn.
	space string
	// depth is that of the deepest block that it may be in.
	depth int
	// shared names the array, if it is one that work-items write.
	shared string
}

var inData = home{space: "data"}

func (v variable) String() string {
	if v.spell != nil {
		return v.spell()
	}
	return v.text
}

// awkwardNames mean something in C, OpenCL, CUDA or Go, or are likely in generated code.
var awkwardNames = strings.Fields(`auto char double float long short signed unsigned static void volatile register extern inline do while
	typedef union enum sizeof asm restrict class this template operator namespace and or not xor try catch delete friend
	kernel global local private constant half uchar ulong float4 size_t image2d_t read_only barrier get_local_id threadIdx blockIdx warpSize
	NULL NAN INFINITY INT_MAX M_PI GLOBAL u8 u32 u64 i32 i64 f32 main sin fma abs printf linux unix errno defined __global __shared__ _1
	append print string error any iota unsafe generated δ 長さ i j n t1 t2 tmp task turns frame fault args result`)

// newName returns a name for a variable, which may shadow another.
func (g *generator) newName() string {
	name := pick(g, awkwardNames...)
	if len(g.scope) > 0 && g.oneIn(2) {
		name = pick(g, g.scope...).text
	}
	shadowable := strings.HasPrefix(name, "v") && !strings.Contains(name, ".") || slices.Contains(awkwardNames, name)
	if !shadowable || g.oneIn(2) || slices.ContainsFunc(g.scope, func(v variable) bool { return v.text == name && v.depth == g.depth }) {
		return g.unique("v")
	}
	return name
}

func (g *generator) here() home { return home{space: g.space, depth: g.depth} }

// declare brings a variable into scope. Unless it has a home, it lies in this block.
func (g *generator) declare(v variable) {
	v.depth = g.depth
	if v.home.space == "" {
		v.home = g.here()
	}
	g.scope = append(g.visible(func(old variable) bool { return old.text != v.text || v.text == "" }), v)
}

// visible returns a new list of the variables that suit.
func (g *generator) visible(suits func(variable) bool) []variable {
	return slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return !suits(v) })
}

// find returns a variable that suits, most often a recent one.
func (g *generator) find(suits func(variable) bool) (variable, bool) {
	found := g.visible(suits)
	if len(found) == 0 {
		return variable{}, false
	}
	return found[max(g.below(len(found)), g.below(len(found)))], true
}

// freeze makes all that is in scope read-only.
func (g *generator) freeze() {
	g.scope = g.visible(func(v variable) bool { return !v.changes })
	for i := range g.scope {
		g.scope[i].readOnly, g.scope[i].fixed = true, true
	}
}

// nested draws in a new block, and then restores the context.
func (g *generator) nested(draw func()) {
	outer := g.context
	g.depth++
	draw()
	g.context = outer
}

// hashLocals mixes this block's variables into the hash, which also uses each as Go demands.
func (g *generator) hashLocals() {
	g.hashAll(g.visible(func(v variable) bool { return v.depth == g.depth && v.spell == nil }))
}

func (g *generator) hashAll(variables []variable) {
	for _, v := range variables {
		if v.typ.kind == functionKind {
			g.hash(fmt.Sprintf("%s(%s)", v, g.operand(v.typ.elem, 0)), v.typ.elem)
		} else {
			g.hash(v.String(), v.typ)
		}
	}
}

// hash mixes a value into the hash. It evaluates text once, unless that is a struct.
func (g *generator) hash(text string, t *typ) {
	h := "h"
	if g.hashing == logRow {
		h = fmt.Sprintf("h[%d]", g.column%logColumns)
		g.column++
	}
	g.hashInto(h, text, t)
}

func (g *generator) hashInto(h, text string, t *typ) {
	switch t.kind {
	case pointerKind:
		g.hashInto(h, "(*"+text+")", t.elem)
	case structKind:
		for _, f := range t.fields {
			g.hashInto(h, text+"."+f.name, f.typ)
		}
	case arrayKind, sliceKind:
		element := g.unique("e")
		g.line("for _, %s := range %s {", element, text)
		g.hashInto(h, element, t.elem)
		g.line("}")
	default:
		g.line("%s = %[1]s*31 + %s", h, asBits(text, t))
	}
}

// asBits returns a uint64 that tells apart the values of a number or a bool, except for NaNs.
func asBits(text string, t *typ) string {
	switch {
	case t.kind == boolKind:
		return "lib.Bit(" + text + ")"
	case t.kind == complexKind:
		return "lib.ComplexBits(complex128(" + text + "))"
	case t.is(float32Type):
		return "lib.Bits32(" + text + ")"
	case t.kind == floatKind:
		return "lib.Bits(float64(" + text + "))"
	}
	return "uint64(" + text + ")"
}
