package host

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

func call(name string, args ...string) spell.Term {
	return spell.Atom(name + "(" + strings.Join(args, ", ") + ")")
}

// expr returns an expression that has its type wherever it stands.
func (f *function) expr(e *ir.Expr) string { return f.term(e).Text }

// beside returns an expression for a place that gives an untyped constant the right type.
func (f *function) beside(e *ir.Expr) spell.Term {
	if e.Op != ir.Const {
		return f.term(e)
	}
	text := strconv.FormatInt(e.Int, 10)
	switch e.Type.Kind {
	case ir.Bool:
		text = strconv.FormatBool(e.Int != 0)
	case ir.Uint:
		text = strconv.FormatUint(uint64(e.Int), 10)
	case ir.Float:
		text = strconv.FormatFloat(e.Float, 'g', -1, e.Type.Bits())
	default:
	}
	if strings.HasPrefix(text, "-") {
		return spell.Term{Text: text, Binding: spell.Unary}
	}
	return spell.Atom(text)
}

func (f *function) arguments(exprs []*ir.Expr) (texts []string) {
	for _, e := range exprs {
		texts = append(texts, f.beside(e).Text)
	}
	return texts
}

// container returns what is indexed or selected from. Go follows a pointer there unasked.
func (f *function) container(e *ir.Expr) string {
	switch isValue := e.Type.Kind == ir.Struct || e.Type.Kind == ir.Array; {
	case isValue && e.Op == ir.Deref:
		return f.term(e.Args[0]).At(spell.Primary)
	case isValue && f.byPointer[e.Var]:
		return f.nameOf(e.Var)
	}
	return f.term(e).At(spell.Primary)
}

func (f *function) term(e *ir.Expr) spell.Term {
	switch e.Op {
	case ir.Const:
		if e.Type.Name == "int" || e.Type.Kind == ir.Bool {
			return f.beside(e)
		}
		return call(e.Type.Name, f.beside(e).Text)
	case ir.Zero:
		return f.zero(e.Type)
	case ir.Variable:
		if f.byPointer[e.Var] {
			return spell.Prefix("*", spell.Atom(f.nameOf(e.Var)))
		}
		return spell.Atom(f.nameOf(e.Var))
	case ir.Table:
		value := f.expr(e.Args[0])
		return spell.Atom(f.declare(e.Name, func(name string) string { return "var " + name + " = " + value }))
	case ir.Composite:
		return f.composite(e)
	case ir.Property, ir.Elements, ir.Row, ir.First:
		return f.accessMethod(e)
	case ir.Library:
		return f.library(e)
	case ir.Select, ir.Index, ir.Deref, ir.Address, ir.Whole, ir.Reslice, ir.AsArray, ir.Len, ir.Cap, ir.IsNil:
		return f.reference(e, e.Args[0])
	default:
		return f.number(e)
	}
}

func (f *function) zero(t *ir.Type) spell.Term {
	switch t.Kind {
	case ir.Complex:
		return call(f.Support("Variable"), t.Name+"(0)")
	case ir.Slice, ir.List, ir.Pointer:
		return call("("+f.TypeName(t)+")", "nil")
	default:
		return spell.Term{Text: f.TypeName(t) + "{}", Binding: spell.Loose} // in parentheses, a literal can stand in an if's header
	}
}

func (f *function) composite(e *ir.Expr) spell.Term {
	var members []string
	for i, arg := range e.Args {
		switch {
		case arg == nil:
		case e.Type.Kind == ir.Struct:
			members = append(members, e.Type.Fields[i].Name+": "+f.beside(arg).Text)
		case i > 0 && e.Args[i-1] == nil:
			members = append(members, fmt.Sprint(i, ": ", f.beside(arg).Text))
		default:
			members = append(members, f.beside(arg).Text)
		}
	}
	const perLine = 16
	text := strings.Join(members, ", ")
	if len(members) > perLine {
		text = "\n"
		for line := range slices.Chunk(members, perLine) {
			text += strings.Join(line, ", ") + ",\n"
		}
	}
	return spell.Term{Text: f.TypeName(e.Type) + "{" + text + "}", Binding: spell.Loose}
}

func (f *function) reference(e, x *ir.Expr) spell.Term {
	switch e.Op {
	case ir.Select:
		return spell.Atom(f.container(x) + "." + x.Type.Fields[e.Int].Name)
	case ir.Index:
		return spell.Atom(f.container(x) + "[" + f.index(x.Type, e.Args[1]) + "]")
	case ir.Deref:
		return spell.Prefix("*", f.term(x))
	case ir.Address:
		if f.byPointer[x.Var] {
			return spell.Atom(f.nameOf(x.Var))
		}
		return spell.Prefix("&", f.term(x))
	case ir.Whole:
		return spell.Atom(f.container(x) + "[:]")
	case ir.Reslice:
		bounds := f.bounds(e.Args[1:])
		if most := e.Args[3]; most.Op == ir.Cap && most.Args[0].Key() == x.Key() {
			bounds = bounds[:2]
		}
		return spell.Atom(f.container(x) + "[" + strings.Join(bounds, ":") + "]")
	case ir.AsArray:
		return call("("+f.TypeName(e.Type)+")", f.expr(x))
	case ir.Len:
		return call("len", f.expr(x))
	case ir.Cap:
		return call("cap", f.expr(x))
	default:
		return spell.Infix(f.term(x), "==", spell.Atom("nil"))
	}
}

// index and bounds hide the constants that Go would not compile. Only code that can never run has those.
func (f *function) index(container *ir.Type, index *ir.Expr) string {
	if index.Op == ir.Const && (index.Int < 0 || container.Kind == ir.Array && index.Int >= int64(container.Len)) {
		return f.variable(index).Text
	}
	return f.expr(index)
}

func (f *function) bounds(bounds []*ir.Expr) (texts []string) {
	least := int64(0)
	for _, bound := range bounds {
		if bound.Op == ir.Const && bound.Int < least {
			texts = append(texts, f.variable(bound).Text)
			continue
		}
		if bound.Op == ir.Const {
			least = bound.Int
		}
		texts = append(texts, f.beside(bound).Text)
	}
	return texts
}

func (f *function) accessMethod(e *ir.Expr) spell.Term {
	name, args := e.Name, f.arguments(e.Args[1:])
	switch e.Op {
	case ir.Elements:
		name = "Slice"
	case ir.First:
		name = "Value"
	case ir.Row:
		name, args = "Row", append([]string{"0", "0"}[len(args):], args...)
	default:
	}
	return call(f.container(e.Args[0])+"."+name, args...)
}

func (f *function) library(e *ir.Expr) spell.Term {
	pkg, name, _ := strings.Cut(e.Name, ".")
	called := call(f.Qualified(map[string]string{"math": "math", "bits": "math/bits", "cmplx": "math/cmplx"}[pkg], name), f.arguments(e.Args)...)
	if e.Results == 1 {
		return called
	}
	return call(f.Support([]string{"First", "Second"}[e.Int]), called.Text)
}
