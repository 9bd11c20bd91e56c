package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// space is an address space, under the name of its macro.
type space string

const (
	private space = ""
	local   space = "LOCAL"
	global  space = "GLOBAL"
)

func (s space) qualifier() string {
	if s == private {
		return "PRIVATE"
	}
	return string(s)
}

func (s space) name() string { return strings.ToLower(s.qualifier()) }

func (p *printer) spaceOf(root *ir.Var) space {
	if root.IsData() {
		return global
	}
	return p.spaces[root]
}

// spaceIn returns the space that a reference points into.
func (p *printer) spaceIn(t *ir.Type) space {
	roots := t.Region.ClassRoots()
	if len(roots) == 0 {
		return global
	}
	for _, root := range roots[1:] {
		if p.spaceOf(root) != p.spaceOf(roots[0]) {
			p.refuseMixed(roots[0], root)
		}
	}
	return p.spaceOf(roots[0])
}

// mixedWith returns the private variables of a body's serial code that must move to a
// space, because one slice or pointer may refer both to them and to a variable which is there.
func (p *printer) mixedWith(in space, body ir.Body) (mixed []*ir.Var) {
	isThere := func(root *ir.Var) bool { return p.spaces[root] == in }
	for _, s := range body {
		if _, isParallel := s.(*ir.Parallel); isParallel {
			continue
		}
		parts := s.Parts()
		for _, v := range parts.Declares {
			if p.spaces[v] == private && slices.ContainsFunc(ir.Use(v).Home().ClassRoots(), isThere) {
				mixed = append(mixed, v)
			}
		}
		for _, inner := range parts.Bodies {
			mixed = append(mixed, p.mixedWith(in, *inner)...)
		}
	}
	return mixed
}

func (p *printer) refuseMixed(one, other *ir.Var) {
	if one.IsData() || !other.IsData() && other.Pos > one.Pos {
		one, other = other, one
	}
	ir.Refuse(one.Pos, "one slice or pointer may refer to both %s and %s, which a device keeps in different kinds of memory: use a variable for each",
		one.Description(), other.Description())
}

// numberName returns what the prelude's functions call a number's type, such as i32.
func numberName(t *ir.Type) string {
	return fmt.Sprint(map[ir.Kind]string{ir.Bool: "u", ir.Int: "i", ir.Uint: "u", ir.Float: "f", ir.Complex: "c"}[t.Kind], t.Bits())
}

// typeName returns a type's name, and defines it if need be. An array is wrapped in a struct, so that it is a value.
// A pointer is a slice of one element or none, because some devices have a variable at address 0.
func (p *printer) typeName(t *ir.Type) string {
	switch t.Kind {
	case ir.Int:
		return fmt.Sprint("u", t.Bits())
	case ir.Array:
		elem := p.typeName(t.Elem)
		return p.structure(fmt.Sprintf("array%d_%s", t.Len, plain(elem)), fmt.Sprintf("%s at[%d];", elem, t.Len))
	case ir.Struct:
		var members []string
		for i, name := range fieldNames(t) {
			members = append(members, fmt.Sprintf("%s %s;", p.typeName(t.Fields[i].Type), name))
		}
		if members == nil {
			members = []string{"u8 nothing;"}
		}
		return p.structure("struct_"+plain(t.Name), members...)
	case ir.Slice, ir.Pointer:
		return p.sliceName(p.typeName(t.Elem), p.spaceIn(t))
	case ir.List:
		return p.sliceName(p.elementBlock(t.Elem).name, global)
	case ir.Access:
		elem := p.typeName(t.Elem)
		return p.structure("access_"+plain(elem), fmt.Sprintf("GLOBAL %s *at;", elem)+p.propertyMembers())
	default:
		return numberName(t)
	}
}

func (p *printer) sliceName(elem string, in space) string {
	return p.structure(in.name()+"_"+plain(elem), fmt.Sprintf("%s %s *at; u64 len, cap;", in.qualifier(), elem))
}

func (p *printer) propertyMembers() string {
	if len(p.properties) == 0 {
		return ""
	}
	return " u64 " + strings.ToLower(strings.Join(p.properties, ", ")) + ";"
}

func (p *printer) structure(suggested string, members ...string) string {
	return p.define(&p.types, suggested, func(name string) string {
		if len(members) == 1 {
			return fmt.Sprintf("typedef struct { %s } %s;\n", members[0], name)
		}
		return fmt.Sprintf("typedef struct {\n\t%s\n} %s;\n", strings.Join(members, "\n\t"), name)
	})
}

func fieldNames(t *ir.Type) (names []string) {
	var given spell.Names
	for _, field := range t.Fields {
		if field.Name == ir.Padding {
			names = append(names, given.New("padding"))
		} else {
			names = append(names, given.New(plain(field.Name)+"_"))
		}
	}
	return names
}
