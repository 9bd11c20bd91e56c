package ir

import (
	"fmt"
	"go/token"
	"strings"
)

// Var is a variable, or the data behind one of a kernel's accesses.
type Var struct {
	Name string
	Type *Type
	Pos  token.Pos
	// Mode is an access's, such as "In", and is empty for a variable. The Name of data is its field's path.
	Mode string
	// Temporary says that the compiler made the variable up.
	Temporary bool
	// Renewed says that Go makes the variable anew for each turn of a loop, though it is declared before the loop here.
	// Carried says that each then starts with the value of the one before.
	Renewed, Carried bool

	region *Region
}

// IsData reports whether v is the task's data, which another access may name too.
func (v *Var) IsData() bool { return v.Mode != "" }

// IsInput reports whether v is the data of an In.
func (v *Var) IsInput() bool { return v.Mode == "In" }

// Description names v in a message.
func (v *Var) Description() string {
	if v.Temporary {
		return "this value"
	}
	return v.Name
}

// Op is what an expression computes.
type Op uint8

// The operations. Those that Go has mean what they do there, for operands that have passed their checks.
const (
	Const Op = iota
	Zero
	Variable
	// Table is Args[0], which is a Composite of constants, kept in constant memory.
	Table
	// Composite has an argument for each field or element, which is nil for a zero.
	Composite

	// Select is the field of Args[0] with the index Int.
	Select
	Index
	Deref
	Address
	// Whole is the slice of all of an array.
	Whole
	// Reslice has a slice, and its three bounds.
	Reslice
	// AsArray is the pointer to the array with which a slice starts.
	AsArray
	Len
	Cap
	IsNil

	Add
	Sub
	Mul
	Div
	Rem
	And
	Or
	Xor
	AndNot
	// Shl and Shr have a count of type uint64.
	Shl
	Shr
	Neg
	Complement
	Min
	Max
	Convert
	Real
	Imag
	MakeComplex

	Not
	AndAlso
	OrElse
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	// NotBelow and Above compare two ints as unsigned numbers, so that one test covers both bounds.
	NotBelow
	Above

	// Library is the result with the index Int of a function such as "math.Sin".
	Library

	// Property is an access's Len, Dims or Gaps, or its Size or Origin in the dimension Args[1].
	Property
	// Elements, Row and First are an access's Slice, Row and Value.
	Elements
	Row
	First
)

// Expr is an expression. Expressions are never changed, so they may be shared.
type Expr struct {
	Op   Op
	Type *Type
	Args []*Expr
	Var  *Var
	Name string
	// Int is an integer's or a bool's value, sign-extended if that is signed. Float is a float's.
	Int   int64
	Float float64
	// Results is how many a Library function has.
	Results int
}

// New returns an operation.
func New(op Op, t *Type, args ...*Expr) *Expr { return &Expr{Op: op, Type: t, Args: args} }

// Use returns a variable's value, which is also its place.
func Use(v *Var) *Expr { return &Expr{Op: Variable, Type: v.Type, Var: v} }

// Integer returns a constant, wrapped to fit its type.
func Integer(t *Type, value int64) *Expr {
	spare := 64 - t.Bits()
	if t.Kind == Int {
		value = value << spare >> spare
	} else {
		value = int64(uint64(value) << spare >> spare)
	}
	return &Expr{Op: Const, Type: t, Int: value}
}

// IntConst returns a constant of type int.
func IntConst(value int) *Expr { return Integer(IntType, int64(value)) }

// BoolConst returns true or false.
func BoolConst(value bool) *Expr {
	if value {
		return Integer(BoolType, 1)
	}
	return Integer(BoolType, 0)
}

// ZeroOf returns the zero value of a type.
func ZeroOf(t *Type) *Expr {
	switch t.Kind {
	case Bool, Int, Uint, Float:
		return &Expr{Op: Const, Type: t}
	default:
		t = t.Fresh()
		FlowZero(t)
		return New(Zero, t)
	}
}

// Unset is ZeroOf for a value that nothing will read, so it makes no pointer nilable.
func Unset(t *Type) *Expr {
	zero := ZeroOf(t)
	zero.Type = t
	return zero
}

// Test returns an operation whose result is a bool.
func Test(op Op, args ...*Expr) *Expr { return New(op, BoolType, args...) }

// FieldOf returns a member of a struct.
func FieldOf(x *Expr, index int) *Expr {
	return &Expr{Op: Select, Type: x.Type.Fields[index].Type, Args: []*Expr{x}, Int: int64(index)}
}

// ElementOf returns an element of an array, a slice or a list.
func ElementOf(x, index *Expr) *Expr { return New(Index, x.Type.Elem, x, index) }

// AddressOf returns the pointer to a place.
func AddressOf(place *Expr) *Expr { return New(Address, PointerTo(place.Type, place.Home()), place) }

// WholeOf returns the slice of an array that is a place.
func WholeOf(array *Expr) *Expr { return New(Whole, SliceOf(array.Type.Elem, array.Home()), array) }

// PropertyOf returns an access's Len, Dims, Size or Origin.
func PropertyOf(name string, args ...*Expr) *Expr {
	return &Expr{Op: Property, Type: IntType, Name: name, Args: args}
}

// IsConst reports whether e is a constant integer or bool with a value.
func (e *Expr) IsConst(value int64) bool {
	return e.Op == Const && e.Type.Kind != Float && e.Int == value
}

// IsMember reports whether e is a part of the struct or the array Args[0].
func (e *Expr) IsMember() bool {
	return e.Op == Select || e.Op == Index && e.Args[0].Type.Kind == Array
}

// Base returns the outermost struct or array that e is a part of, or else e.
func (e *Expr) Base() *Expr {
	for e.IsMember() {
		e = e.Args[0]
	}
	return e
}

// Home returns the region that a place lies in, or nil if e is no place.
func (e *Expr) Home() *Region {
	switch base := e.Base(); base.Op {
	case Variable:
		if base.Var.region == nil {
			base.Var.region = RegionOf(base.Var)
		}
		return base.Var.region
	case Index, Deref:
		return base.Args[0].Type.Region
	default:
		return nil
	}
}

// Operands returns what is evaluated to find a place: its indices, and the slice or pointer that it starts from.
func (e *Expr) Operands() (operands []*Expr) {
	for ; e.IsMember(); e = e.Args[0] {
		operands = append(operands, e.Args[1:]...)
	}
	return append(operands, e.Args...)
}

// Visit calls f for e and for all its parts.
func (e *Expr) Visit(f func(*Expr)) {
	if e == nil {
		return
	}
	f(e)
	for _, arg := range e.Args {
		arg.Visit(f)
	}
}

// All reports whether e and all its parts pass a test.
func (e *Expr) All(test func(*Expr) bool) bool {
	if e == nil {
		return true
	}
	if !test(e) {
		return false
	}
	for _, arg := range e.Args {
		if !arg.All(test) {
			return false
		}
	}
	return true
}

// WithArgs returns e with each argument replaced by what f makes of it. It returns e itself if none changes.
func (e *Expr) WithArgs(f func(*Expr) *Expr) *Expr {
	result := e
	for i, arg := range e.Args {
		if arg == nil {
			continue
		}
		changed := f(arg)
		if changed == arg {
			continue
		}
		if result == e {
			result = new(*e)
			result.Args = append([]*Expr(nil), e.Args...)
		}
		result.Args[i] = changed
	}
	return result
}

// Rewrite applies f to each part of e, the innermost first.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	return f(e.WithArgs(func(arg *Expr) *Expr { return arg.Rewrite(f) }))
}

// Key returns a text that is the same for expressions that compute the same in the same way.
func (e *Expr) Key() string {
	var key strings.Builder
	e.writeKey(&key)
	return key.String()
}

func (e *Expr) writeKey(key *strings.Builder) {
	if e == nil {
		key.WriteString("nil;")
		return
	}
	fmt.Fprintf(key, "%d %s %d %d %p %s %d %x;", e.Op, e.Type.Name, e.Type.Size, len(e.Args), e.Var, e.Name, e.Int, e.Float)
	for _, arg := range e.Args {
		arg.writeKey(key)
	}
}

// Symbols has the operators that C and Go write alike.
var Symbols = map[Op]string{
	Add: "+", Sub: "-", Mul: "*", Div: "/", Rem: "%", And: "&", Or: "|", Xor: "^", Shl: "<<", Shr: ">>", AndAlso: "&&", OrElse: "||",
	Equal: "==", NotEqual: "!=", Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">=", NotBelow: ">=", Above: ">",
}
