package draw

import (
	"fmt"
	"slices"
	"strings"
)

// kernel draws the kernel, its arguments, and the call that adds it to the trial.
func (g *generator) kernel() {
	g.context = context{lines: new([]string), depth: 1, space: "kernel"}
	g.fuel, g.newHelpers = g.between(6, 20), g.between(0, 3)
	if g.oneIn(3) {
		g.hazards = g.between(1, 3)
	}
	g.drawTypes()
	var parameter *typ
	if g.oneIn(12) {
		parameter = pick(g, integerParameter, floatParameter)
		g.palette = append(g.palette, parameter, parameter)
	}
	staged := g.oneIn(3)
	g.drawInputs(staged)
	if staged {
		g.stages()
	} else {
		for range g.below(3) {
			g.declaration()
		}
		if g.hazards > 0 && g.oneIn(8) {
			g.hazard()
		}
		g.topLoop(false)
	}
	g.register(parameter)
}

// stages writes loops with serial code around them.
func (g *generator) stages() {
	g.addArgument("Serial", "data.InOut[lib.Log]", `trial.Zeros[lib.Log](d, "Serial", 1).InOut()`)
	g.line("h := a.Serial.Value()")
	g.hashing = logRow
	g.leave = func() { g.line("return") }
	for range g.between(1, 3) {
		g.fuel = max(g.fuel, 6)
		if !g.oneIn(3) {
			g.statements(g.between(1, 2))
		}
		if !g.oneIn(4) {
			g.topLoop(true)
			continue
		}
		g.line(pick(g, "if %s {", "switch {\ncase %s:"), g.condition(2))
		g.nested(func() {
			g.topLoop(true)
			g.hashLocals()
		})
		g.line("}")
	}
	g.block(1)
}

func (g *generator) register(parameter *typ) {
	g.random.Shuffle(len(g.arguments), func(i, j int) { g.arguments[i], g.arguments[j] = g.arguments[j], g.arguments[i] })
	var fields, values []string
	for _, a := range g.arguments {
		fields = append(fields, a.name+" "+a.typ)
		values = append(values, fmt.Sprintf("a.%s = %s", a.name, a.value))
	}
	var directive, constraint, args string
	adds := []string{fmt.Sprintf("trial.Add(%q, %[1]s, %[1]sKernel, %[1]sDraw)", g.name)}
	if parameter != nil {
		instances := floats
		if parameter.isInteger() {
			instances = slices.Compact([]*typ{pick(g, integers...), pick(g, integers...)})
		}
		constraint, args = parameter.constraint(), "["+parameter.name+"]"
		adds = nil
		for _, t := range instances {
			directive += " " + t.name
			adds = append(adds, fmt.Sprintf("trial.Add(%q, %[1]s[%[2]s], %[1]sKernel[%[2]s](), %[1]sDraw[%[2]s])", g.name, t))
		}
	}
	args = g.name + "Args" + args
	g.declarations = append(g.declarations,
		fmt.Sprintf("type %sArgs%s struct {\n%s\n}", g.name, constraint, strings.Join(fields, "\n")),
		fmt.Sprintf("//starling:kernel%s\nfunc %s%s(r par.Range, a %s) {\n%s\n}", directive, g.name, constraint, args, strings.Join(*g.lines, "\n")),
		fmt.Sprintf("func %sDraw%s(d *trial.Draw) (a %s) {\n%s\nreturn a\n}", g.name, constraint, args, strings.Join(slices.Concat(g.shapes, values), "\n")),
		fmt.Sprintf("func init() {\n%s\n}", strings.Join(adds, "\n")))
}
