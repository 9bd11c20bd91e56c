package release

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

// surface is what other modules can see. Each line is a fact that they may rely on,
// so a change is compatible if it only adds lines.
type surface struct {
	speller
	lines []string
	// leaks are the uses of types that other modules cannot name.
	leaks []string
	// declared gives the place of each name.
	declared map[string]token.Pos
}

func survey(m *module) *surface {
	s := &surface{speller: speller{module: m}, declared: map[string]token.Pos{}}
	named := map[string]*types.Named{}
	for _, p := range m.public() {
		s.add(p.folder, "package "+p.Name)
		for _, name := range p.types.Scope().Names() {
			if o := p.types.Scope().Lookup(name); o.Exported() {
				s.object(p.folder+"."+name, o)
				if t, ok := o.Type().(*types.Named); ok && t.Obj() == o {
					named[p.folder+"."+name] = t
				}
			}
		}
	}
	s.implementations(named)
	s.lines = sorted(s.lines)
	return s
}

func (s *surface) add(name, fact string) {
	s.lines = append(s.lines, name+" "+fact)
	for _, hidden := range s.hidden {
		s.leaks = append(s.leaks, name+" exposes "+hidden)
	}
	s.hidden = nil
}

func (s *surface) declare(name string, o types.Object, fact string) {
	s.add(name, fact)
	if o.Pkg() != nil && within(o.Pkg().Path(), s.module.path) {
		s.declared[name] = o.Pos()
	}
}

func (s *surface) object(name string, o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		s.declare(name, o, fmt.Sprintf("const %s = %s", s.spell(o.Type()), o.Val().ExactString()))
	case *types.Var:
		s.declare(name, o, "var "+s.spell(o.Type()))
	case *types.Func:
		s.declare(name, o, s.spell(o.Type()))
	case *types.TypeName:
		if alias, ok := o.Type().(*types.Alias); ok {
			s.declare(name, o, "type"+s.typeParams(alias.TypeParams())+" = "+s.spell(alias))
		} else {
			s.definition(name, o.Type().(*types.Named))
		}
	}
}

func (s *surface) definition(name string, t *types.Named) {
	var kind string
	switch u := t.Underlying().(type) {
	case *types.Struct:
		kind = "struct"
		s.fields(name, t, u)
	case *types.Interface:
		if kind = "interface"; !u.IsMethodSet() {
			kind = s.spell(u)
		} else if !sealed(u) {
			s.add(name, "implementable by {"+strings.Join(each(u.Methods(), (*types.Func).Name), ", ")+"}")
		}
	default:
		kind = s.spell(u)
	}
	s.declare(name, t.Obj(), "type"+s.typeParams(t.TypeParams())+" "+kind)
	if types.Comparable(t) && !types.IsInterface(t) {
		s.add(name, "comparable")
	}
	s.methods(name, t)
}

func (s *surface) fields(name string, t *types.Named, u *types.Struct) {
	own := each(u.Fields(), (*types.Var).Name)
	if len(own) > 0 && !slices.ContainsFunc(own, func(field string) bool { return !token.IsExported(field) }) {
		s.add(name, "unkeyed literal {"+strings.Join(own, ", ")+"}")
	}
	for i, field := range own {
		if token.IsExported(field) && u.Tag(i) != "" {
			s.add(name+"."+field, "tag "+u.Tag(i))
		}
	}
	for _, field := range fieldNames(u, map[*types.Struct]bool{}) {
		o, path, _ := types.LookupFieldOrMethod(t, true, nil, field)
		if v, ok := o.(*types.Var); ok && len(path) == 1 {
			s.declare(name+"."+field, v, "field "+s.spell(v.Type()))
		} else if ok {
			s.declare(name+"."+field, v, "promoted field "+s.spell(v.Type()))
		}
	}
}

// fieldNames includes those of embedded structs, even if they are shadowed.
func fieldNames(t types.Type, seen map[*types.Struct]bool) (names []string) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	u, ok := t.Underlying().(*types.Struct)
	if !ok || seen[u] {
		return nil
	}
	seen[u] = true
	for f := range u.Fields() {
		if f.Exported() {
			names = append(names, f.Name())
		}
		if f.Embedded() {
			names = append(names, fieldNames(f.Type(), seen)...)
		}
	}
	return names
}

func (s *surface) methods(name string, t *types.Named) {
	ofValue := types.NewMethodSet(t)
	for m := range allMethods(t).Methods() {
		if o := m.Obj(); o.Exported() {
			kind := "method"
			if ofValue.Lookup(nil, o.Name()) == nil {
				kind = "pointer method"
			}
			s.declare(name+"."+o.Name(), o, kind+s.signature(m.Type().(*types.Signature)))
		}
	}
}

func allMethods(t types.Type) *types.MethodSet {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	return types.NewMethodSet(t)
}

func sealed(u *types.Interface) bool {
	return slices.ContainsFunc(slices.Collect(u.Methods()), func(m *types.Func) bool { return !m.Exported() })
}

// implementations lists what rests on unexported methods, and so on no other line.
// It goes by their names, because either type may be generic.
func (s *surface) implementations(named map[string]*types.Named) {
	for contract, c := range named {
		u, ok := c.Underlying().(*types.Interface)
		if !ok || !sealed(u) {
			continue
		}
		for name, t := range named {
			has := allMethods(t)
			lacks := func(m *types.Func) bool { return has.Lookup(m.Pkg(), m.Name()) == nil }
			if t != c && !slices.ContainsFunc(slices.Collect(u.Methods()), lacks) {
				s.add(name, "implements "+contract)
			}
		}
	}
}

func TestEveryKindOfNameIsListed(t *testing.T) {
	m := sources{
		"internal/x/x.go": "func Hidden() {}",
		"examples/e/e.go": "func Shown() {}",
		"a/a.go": `
			const Limit, Name = 1 << 4, "n"
			var Hook func(first int, rest ...string) (<-chan [2]byte, error)
			func Max[T Number](values map[string]*T) Box[T] { return Box[T]{} }
			type Number interface{ ~int | float32 }
			type Same = []Point
			type Point struct { X int "x"; Y any }
			type Box[E any] struct{ inner[E] }
			type inner[E any] struct{ Items []E }
			func (inner[V]) First() (v V) { return }
			func (*inner[E]) Reset() {}
			func (inner[E]) seal() {}
			type Open interface{ error; Reset() }
			type Closed interface{ seal() }`,
	}.load(t)
	expect(t, survey(m).lines,
		"a package a",
		"a.Limit const untyped int = 16",
		`a.Name const untyped string = "n"`,
		"a.Hook var func(int, ...string) (<-chan [2]byte, error)",
		"a.Max func[$0 a.Number](map[string]*$0) a.Box[$0]",
		"a.Number type interface{~int | float32}",
		"a.Same type = []a.Point",
		"a.Point type struct", "a.Point comparable", "a.Point unkeyed literal {X, Y}",
		"a.Point.X field int", "a.Point.X tag x", "a.Point.Y field any",
		"a.Box type[$0 any] struct", "a.Box implements a.Closed",
		"a.Box.Items promoted field []$0", "a.Box.First method() $0", "a.Box.Reset pointer method()",
		"a.Open type interface", "a.Open implementable by {Error, Reset}", "a.Open.Error method() string", "a.Open.Reset method()",
		"a.Closed type interface",
	)
}

func TestALeakedTypeIsFound(t *testing.T) {
	m := sources{
		"internal/x/x.go": "type T struct{}; type Outer struct{ Field *T; hidden T }; func (T) Clone() T { return T{} }",
		"a/a.go": `import "m/internal/x"
			func Deep(func() map[int][]Box[x.T]) {}
			func Private() private { return 0 }
			type private int
			type Alias = x.T
			type Defined x.Outer
			type Promotes struct{ hidden }
			type hidden struct{ x.T }
			type Box[E any] struct{ fine x.T }`,
	}.load(t)
	expect(t, survey(m).leaks,
		"a.Deep exposes internal/x.T", "a.Private exposes a.private", "a.Alias exposes internal/x.T",
		"a.Defined.Field exposes internal/x.T", "a.Promotes.T exposes internal/x.T", "a.Promotes.Clone exposes internal/x.T")
}
