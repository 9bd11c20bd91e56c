package draw

import "fmt"

// filter writes the loop of a convolution or of a sparse product, whose checks the compiler tries to make beforehand.
// If it is hazardous, its indices may leave the slice.
func (g *generator) filter(hazardous bool) bool {
	s, found := g.sliceThat((*typ).isInteger, false, 1)
	if !found || g.hashing == noHash {
		return false
	}
	list, centre, sum := g.unique("list"), g.unique("centre"), g.unique("sum")
	g.line("%s, %s, %s := %s, int(uint(%s)%%9), %s(0)", list, centre, sum, s, g.anyInteger(0), s.typ.elem)
	g.line("if len(%s) > 0 {", list)
	index, levels := centre, g.between(1, 2)
	for range levels {
		index += pick(g, "+", "-", "+2*") + g.filterLoop()
	}
	length := "len(" + list + ")"
	element := pick(g,
		fmt.Sprintf("lib.OrZero(%s, %s)", list, index),
		fmt.Sprintf("%s[lib.Wrap(%s, %s)]", list, index, length),
		fmt.Sprintf("%s[min(max(%s, 0), %s-1)]", list, index, length),
		fmt.Sprintf("lib.At(%s, (%s+40*%s)%%%[3]s)", list, index, length),
		fmt.Sprintf("%s[uint(lib.OrZero(%[1]s, %s))%%uint(%s)]", list, index, length),
	)
	if hazardous {
		element = pick(g,
			fmt.Sprintf("%s[%s]", list, index),
			fmt.Sprintf("lib.At(%s, %s)", list, index),
			fmt.Sprintf("%s[lib.Wrap(%s, %s+1)]", list, index, length),
			fmt.Sprintf("%s[min(max(%s, 0), %s)]", list, index, length),
			fmt.Sprintf("%s[lib.OrZero(%[1]s, %s)&7]", list, index),
		)
	}
	g.line("%s = %[1]s*3 + %s", sum, element)
	for range levels + 1 {
		g.line("}")
	}
	g.hash(sum, s.typ.elem)
	return true
}

// filterLoop opens a loop of a few turns, and returns its counter as an int.
func (g *generator) filterLoop() string {
	name := g.unique("d")
	reach := pick(g, "1", "2", fmt.Sprintf("int(uint(%s)%%6)", g.anyInteger(0)))
	g.line(pick(g,
		"for %s := range %s {",
		"for %s := -%s; %[1]s <= %[2]s; %[1]s++ {",
		"for %s := int32(%s); %[1]s > -4; %[1]s -= 2 {",
	), name, reach)
	return "int(" + name + ")"
}
