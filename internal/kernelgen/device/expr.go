package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

func (f *function) expr(e *ir.Expr) string    { return f.term(e).Text }
func (f *function) primary(e *ir.Expr) string { return f.term(e).At(spell.Primary) }

func (f *function) terms(exprs []*ir.Expr) (terms []spell.Term) {
	for _, e := range exprs {
		terms = append(terms, f.term(e))
	}
	return terms
}

// arguments is terms for a call. NVIDIA's OpenCL compiler can loop for ever over a struct that is passed
// straight from memory that is not private. So each of those is first made a value.
func (f *function) arguments(exprs []*ir.Expr) []spell.Term {
	terms := f.terms(exprs)
	for i, e := range exprs {
		isScalar := e.Type.IsInteger() || e.Type.Kind == ir.Float || e.Type.Kind == ir.Bool
		if !isScalar && f.mayLieOutside(e) {
			terms[i] = spell.Atom(asValue(terms[i].Text))
		}
	}
	return terms
}

// mayLieOutside reports whether an expression is a place that may not be in private memory.
func (f *function) mayLieOutside(e *ir.Expr) bool {
	switch base := e.Base(); base.Op {
	case ir.Variable:
		return f.spaceOf(base.Var) != private
	case ir.Index, ir.Deref, ir.Table:
		return true
	default:
		return false
	}
}

// asValue uses the comma, whose result in C is no place.
func asValue(place string) string { return "((void)0, " + place + ")" }

func (f *function) term(e *ir.Expr) spell.Term {
	switch e.Op {
	case ir.Const:
		return f.constant(e)
	case ir.Variable:
		return spell.Atom(f.nameOf(e.Var))
	case ir.Composite:
		return f.composite(e)
	case ir.Zero, ir.MakeComplex:
		return f.value(e.Type, f.initialiser(e))
	case ir.Table:
		return spell.Atom(f.table(e))
	case ir.Select, ir.Index:
		return spell.Atom(f.member(e))
	case ir.Deref:
		return spell.Atom(f.address(e.Args[0]).At(spell.Primary) + "[0]")
	case ir.Len:
		return f.length(e.Args[0])
	case ir.Cap:
		_, _, capacity := f.open(e.Args[0])
		return capacity
	case ir.IsNil:
		return spell.Infix(f.length(e.Args[0]), "==", literal("0"))
	case ir.Address, ir.Whole, ir.Reslice, ir.AsArray, ir.Elements, ir.Row, ir.First:
		return f.value(e.Type, f.initialiser(e))
	case ir.Property:
		return f.property(e)
	case ir.Library:
		return f.library(e)
	default:
		if e.Args[0].Type.Kind == ir.Pointer {
			return f.samePointer(f.primary(e.Args[0]), f.primary(e.Args[1]))
		}
		return f.number(e)
	}
}

// composite returns an array or a struct. NVIDIA's OpenCL compiler reads from address 0 when a literal that
// is all constants is indexed by a variable, also in a function that it is passed to. So a function of its own makes each of those.
func (f *function) composite(e *ir.Expr) spell.Term {
	if !e.All(func(part *ir.Expr) bool { return part.Op != ir.Variable }) {
		return f.value(e.Type, f.initialiser(e))
	}
	typeName, value := f.typeName(e.Type), f.initialiser(e)
	maker := f.define(&f.definitions, "constant_"+typeName, func(name string) string {
		return fmt.Sprintf("\nFUNC %s %s(void) {\n\t%[1]s value = %[3]s;\n\treturn value;\n}\n", typeName, name, value)
	})
	return spell.Atom(maker + "()")
}

// value makes an expression of an initialiser.
func (f *function) value(t *ir.Type, initialiser string) spell.Term {
	return spell.Term{Text: "NEW(" + f.typeName(t) + ")" + initialiser, Binding: spell.Unary}
}

func (*function) samePointer(x, y string) spell.Term {
	return spell.Term{Text: fmt.Sprintf("%s.len == %s.len && (%[1]s.len == 0 || %[1]s.at == %[2]s.at)", x, y), Binding: spell.Logic}
}

// initialiser returns an expression in the form that follows = in a declaration.
func (f *function) initialiser(e *ir.Expr) string {
	switch e.Op {
	case ir.Zero:
		return "{0}"
	case ir.Composite, ir.MakeComplex:
		return f.members(e)
	case ir.Address, ir.Whole, ir.Reslice, ir.AsArray, ir.Elements, ir.Row, ir.First:
		start, length, capacity := f.reference(e)
		return fmt.Sprintf("{%s, %s, %s}", start.Text, length.Text, capacity.Text)
	default:
		return f.expr(e)
	}
}

func (f *function) members(e *ir.Expr) string {
	var members []string
	for i, arg := range e.Args {
		switch {
		case arg != nil:
			members = append(members, f.initialiser(arg))
		case e.Type.Kind == ir.Struct:
			members = append(members, f.initialiser(ir.ZeroOf(e.Type.Fields[i].Type)))
		default:
			members = append(members, f.initialiser(ir.ZeroOf(e.Type.Elem)))
		}
	}
	if e.Type.Kind == ir.Array {
		return "{{" + strings.Join(members, ", ") + "}}"
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func makesReference(e *ir.Expr) bool {
	return slices.Contains([]ir.Op{ir.Address, ir.Whole, ir.Reslice, ir.AsArray, ir.Elements, ir.Row, ir.First}, e.Op)
}

// reference returns the members of a slice or a pointer that an operation makes.
func (f *function) reference(e *ir.Expr) (start, length, capacity spell.Term) {
	x, one := e.Args[0], literal("1")
	member := func(name string) spell.Term { return spell.Atom(f.primary(x) + "." + strings.ToLower(name)) }
	switch e.Op {
	case ir.Address:
		return spell.Prefix("&", f.term(x)), one, one
	case ir.Whole:
		length = cast("u64", literal(fmt.Sprint(x.Type.Len)))
		return member("at"), length, length
	case ir.AsArray:
		return cast(fmt.Sprintf("%s %s *", f.spaceIn(e.Type).qualifier(), f.typeName(e.Type.Elem)), f.address(x)), one, one
	case ir.Reslice:
		return f.reslice(x, e.Args[1], e.Args[2], e.Args[3])
	case ir.First:
		return member("at"), spell.Infix(member("len"), "!=", literal("0")), one
	default:
		properties := propertiesOf(e)
		start = member("at")
		for i, index := range e.Args[1:] {
			start = spell.Infix(start, "+", spell.Infix(f.term(index), "*", member(properties[i])))
		}
		length = member(properties[len(properties)-1])
		return start, length, length
	}
}

func (f *function) reslice(x, low, high, most *ir.Expr) (start, length, capacity spell.Term) {
	start = f.address(x)
	if !low.IsConst(0) {
		start = spell.Infix(start, "+", f.term(low))
		high, most = ir.Simplify(ir.New(ir.Sub, ir.IntType, high, low)), ir.Simplify(ir.New(ir.Sub, ir.IntType, most, low))
	}
	return start, f.wide(high), f.wide(most)
}

// wide returns an int in a form that has 64 bits even if it is a constant.
func (f *function) wide(e *ir.Expr) spell.Term {
	if e.Op == ir.Const {
		return cast("u64", f.term(e))
	}
	return f.term(e)
}

// open returns the members of a slice or a pointer. It spares one that is made on the spot its literal.
func (f *function) open(e *ir.Expr) (start, length, capacity spell.Term) {
	if !makesReference(e) {
		x := f.primary(e)
		return spell.Atom(x + ".at"), spell.Atom(x + ".len"), spell.Atom(x + ".cap")
	}
	return f.reference(e)
}

// address returns a slice's or a pointer's start, as C has it.
func (f *function) address(e *ir.Expr) spell.Term {
	start, _, _ := f.open(e)
	return start
}

func (f *function) length(e *ir.Expr) spell.Term {
	_, length, _ := f.open(e)
	return length
}

func (f *function) member(e *ir.Expr) string {
	x := e.Args[0]
	switch base := e.Base().Var; {
	case base == f.kernel.Args && f.block.values[e.Key()] != "":
		return f.block.values[e.Key()] // which, unlike a copy, stays in the parameters however it is indexed
	case f.group != nil && f.group.isSlot(e):
		return f.nameOf(base) + "[slot]"
	case e.Op == ir.Select:
		return f.primary(x) + "." + fieldNames(x.Type)[e.Int]
	case x.Type.Kind == ir.List:
		return f.unpacker(e.Type) + "(" + asValue(fmt.Sprintf("%s[%s]", f.address(x).At(spell.Primary), f.expr(e.Args[1]))) + ")"
	case x.Type.Kind == ir.Slice:
		return fmt.Sprintf("%s[%s]", f.address(x).At(spell.Primary), f.expr(e.Args[1]))
	}
	return fmt.Sprintf("%s.at[%s]", f.primary(x), f.expr(e.Args[1]))
}

func (f *function) property(e *ir.Expr) spell.Term {
	var members []spell.Term
	for _, name := range propertiesOf(e) {
		members = append(members, spell.Atom(f.primary(e.Args[0])+"."+strings.ToLower(name)))
	}
	switch {
	case e.Type.Kind == ir.Bool:
		return spell.Infix(members[0], "!=", literal("0"))
	case len(members) == 1:
		return members[0]
	}
	return call("go_pick", append([]spell.Term{f.term(e.Args[1])}, members...)...)
}

// maxTableBytes is the constant memory that every OpenCL device has.
const maxTableBytes = 64 << 10

func (f *function) table(e *ir.Expr) string {
	if e.Type.Size > maxTableBytes {
		ir.Refuse(f.kernel.Pos, "table %s takes %d bytes, and a device has %d for constants: pass it as a data.In", e.Name, e.Type.Size, maxTableBytes)
	}
	typeName, value := f.typeName(e.Type), f.initialiser(e.Args[0])
	return f.define(&f.definitions, "table_"+plain(e.Name), func(name string) string {
		return fmt.Sprintf("\nTABLE %s %s = %s;\n", typeName, name, value)
	})
}
