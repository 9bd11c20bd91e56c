package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// allProperties are in the order, and have the names, of generated.Property's constants.
var allProperties = []string{"Len", "Gaps", "Dims", "Size0", "Size1", "Size2", "Origin0", "Origin1", "Origin2", "Stride0", "Stride1"}

// Properties returns what a kernel needs to know of its accesses.
func Properties(k *ir.Kernel) []string {
	var needed []string
	ir.VisitExprs(k.Body.Reached(), func(e *ir.Expr) { needed = append(needed, propertiesOf(e)...) })
	return slices.DeleteFunc(slices.Clone(allProperties), func(name string) bool { return !slices.Contains(needed, name) })
}

// propertiesOf returns those that an expression itself uses. For a row, they are the strides and then its length.
func propertiesOf(e *ir.Expr) []string {
	switch {
	case e.Op == ir.Elements || e.Op == ir.First:
		return []string{"Len"}
	case e.Op == ir.Row:
		return [][]string{{"Size0"}, {"Stride0", "Size1"}, {"Stride0", "Stride1", "Size2"}}[len(e.Args)-1]
	case e.Op != ir.Property:
		return nil
	case len(e.Args) == 1:
		return []string{e.Name}
	case e.Args[1].Op == ir.Const && uint64(e.Args[1].Int) < 3:
		return []string{fmt.Sprint(e.Name, e.Args[1].Int)}
	}
	return []string{e.Name + "0", e.Name + "1", e.Name + "2"}
}

// maxParamBytes leaves room for the runtime's parameters, within the 4 KiB that a GPU takes.
const maxParamBytes = 4000

// unusedBytes are at the start of the arguments' block.
const unusedBytes = 8

// block is the struct in which the runtime passes the arguments, or an element of a list.
type block struct {
	name string
	// unpacked is the initialiser of the Go value, from a variable named block.
	unpacked string
	// values has the member for each field that is a value, under the Key of the field's expression.
	values map[string]string
	// pointers are the parameters that follow the arguments' block.
	pointers []dataPointer

	inTable bool
	members []string
	names   spell.Names
	bytes   int
}

type dataPointer struct {
	elem, name string
	restricted bool
}

func (d dataPointer) declaration() string {
	if d.restricted {
		return fmt.Sprintf("GLOBAL %s *RESTRICT %s", d.elem, d.name)
	}
	return fmt.Sprintf("GLOBAL %s *%s", d.elem, d.name)
}

func (p *printer) argumentsBlock() *block {
	b := &block{values: map[string]string{}}
	// Nothing may be read from the block's start. NVIDIA's compilers, from 12.4 to 13.0 at least, take a local struct of more
	// than 128 bytes for a copy of a kernel's whole parameter if only its first member is a copy of that parameter's first.
	b.add("u64", "unused", unusedBytes)
	b.unpacked = p.takeApart(b, ir.Use(p.kernel.Args), "")
	if size := b.bytes - unusedBytes + 8*len(b.pointers); size > maxParamBytes {
		ir.Refuse(p.kernel.Pos, "the arguments take %d bytes, and a device takes %d: pass the large ones as data.In", size, maxParamBytes)
	}
	b.name = p.structure("arguments_block", b.members...)
	return b
}

func (p *printer) elementBlock(t *ir.Type) *block {
	b := &block{values: map[string]string{}, inTable: true}
	b.unpacked = p.pack(b, ir.Use(&ir.Var{Type: t}), "element")
	b.name = p.structure("element_block", b.members...)
	return b
}

// unpacker returns the function that makes a list's element from its block.
func (p *printer) unpacker(t *ir.Type) string {
	b, result := p.elementBlock(t), p.typeName(t)
	return p.define(&p.definitions, "unpack", func(name string) string {
		return fmt.Sprintf("\nFUNC %s %s(%s block) { return NEW(%[1]s)%[4]s; }\n", result, name, b.name, b.unpacked)
	})
}

// pack adds the members for a field, and returns its initialiser.
func (p *printer) pack(b *block, field *ir.Expr, name string) string {
	t := field.Type
	switch {
	case t.Kind == ir.Access:
		return p.packAccess(b, t, name)
	case t.Kind == ir.List:
		member := b.add(p.structure("list_words", "u64 start, len;"), name, 16)
		return fmt.Sprintf("{(GLOBAL %s *)(GO_TABLES + %s.start), %[2]s.len, %[2]s.len}", p.elementBlock(t.Elem).name, member)
	case t.HasReferences():
		return p.takeApart(b, field, name)
	}
	b.values[field.Key()] = b.add(p.typeName(t), name, t.Size)
	return b.values[field.Key()]
}

func (p *printer) takeApart(b *block, whole *ir.Expr, name string) string {
	var parts []string
	for i := range whole.Type.Len {
		parts = append(parts, p.pack(b, ir.ElementOf(whole, ir.IntConst(i)), fmt.Sprint(name, i)))
	}
	if whole.Type.Kind == ir.Array {
		return "{{" + strings.Join(parts, ", ") + "}}"
	}
	for i, field := range whole.Type.Fields {
		if field.Name == ir.Padding {
			parts = append(parts, "{0}")
		} else {
			parts = append(parts, p.pack(b, ir.FieldOf(whole, i), name+field.Name))
		}
	}
	if parts == nil {
		return "{0}"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (p *printer) packAccess(b *block, t *ir.Type, name string) string {
	member := b.add(p.structure("access_words", "u64 start;"+p.propertyMembers()), name, 8+8*len(p.properties))
	elem := p.typeName(t.Elem)
	words := []string{fmt.Sprintf("(GLOBAL %s *)%s.start", elem, member)}
	if !b.inTable {
		pointer := dataPointer{elem, b.names.New("data" + plain(name)), p.isRestricted(t)}
		b.pointers = append(b.pointers, pointer)
		words[0] = fmt.Sprintf("GO_DATA(%s, %s, %s.start)", elem, pointer.name, member)
		if pointer.restricted {
			words[0] = fmt.Sprintf("GO_RESTRICTED_DATA(%s, %s.start)", pointer.name, member)
		}
	}
	for _, property := range p.properties {
		words = append(words, member+"."+strings.ToLower(property))
	}
	return "{" + strings.Join(words, ", ") + "}"
}

// add appends a member of some size, and returns the expression for it.
func (b *block) add(typeName, name string, bytes int) string {
	name = b.names.New(plain(name) + "_")
	b.members = append(b.members, fmt.Sprintf("%s %s;", typeName, name))
	if gap := -bytes & 7; gap > 0 {
		b.members = append(b.members, fmt.Sprintf("u8 %s[%d];", b.names.New("padding"), gap))
	}
	b.bytes += bytes + -bytes&7
	return "block." + name
}
