// Package spell has what the two printers share: unique names, and parentheses where they are needed.
package spell

import "strconv"

// Names hands out names that differ from each other, and from any that Taken has. The zero value is ready.
type Names struct {
	Taken func(name string) bool
	given map[string]bool
	// last has the latest number that each base has been given.
	last map[string]int
}

// New returns base if that is free, and otherwise base with a number after it.
func (n *Names) New(base string) string {
	if n.given == nil {
		n.given, n.last = map[string]bool{}, map[string]int{}
	}
	name := base
	for n.given[name] || n.Taken != nil && n.Taken(name) {
		n.last[base] = max(n.last[base], 1) + 1
		name = base + strconv.Itoa(n.last[base])
	}
	n.given[name] = true
	return name
}

// Has reports whether a name has been given or is taken.
func (n *Names) Has(name string) bool { return n.given[name] || n.Taken != nil && n.Taken(name) }

// Binding is how tightly an expression holds together. The order is one on which C and Go agree.
type Binding uint8

// Operators on bits are Loose, because the two languages rank them differently.
const (
	Loose Binding = iota
	Logic
	Comparison
	Sum
	Product
	Unary
	Primary
)

// Term is the text of an expression.
type Term struct {
	Text    string
	Binding Binding
	// operator is the outermost, if Infix made the term.
	operator string
}

// Atom returns a term that never needs parentheses.
func Atom(text string) Term { return Term{Text: text, Binding: Primary} }

// At returns the text for a place that needs some binding.
func (t Term) At(needed Binding) string {
	if t.Binding < needed {
		return "(" + t.Text + ")"
	}
	return t.Text
}

var bindings = map[string]Binding{
	"&&": Logic, "||": Logic, "==": Comparison, "!=": Comparison, "<": Comparison, "<=": Comparison, ">": Comparison, ">=": Comparison,
	"+": Sum, "-": Sum, "*": Product, "/": Product, "%": Product,
}

// Infix joins two terms with an operator.
func Infix(x Term, operator string, y Term) Term {
	binding := bindings[operator]
	left, right := binding, binding+1
	switch binding {
	case Loose:
		left, right = Unary, Unary
	case Logic, Comparison:
		left = right
	default:
	}
	if x.operator == operator && binding != Comparison { // compilers limit how deeply parentheses nest
		left = binding
	}
	return Term{x.At(left) + " " + operator + " " + y.At(right), binding, operator}
}

// Prefix puts an operator before a term.
func Prefix(operator string, x Term) Term {
	return Term{Text: operator + x.At(Primary), Binding: Unary}
}
