package lower

import (
	"go/token"
	"go/types"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// argumentsType converts a codelet's arguments, and gives each access its data as a root.
func (l *lowerer) argumentsType(t types.Type, pos token.Pos) *ir.Type {
	converted := l.typeOf(t, pos)
	if converted.Kind != ir.Struct {
		ir.Refuse(pos, "the kernel's arguments have type %s: make them a struct, with a field for each", describe(t))
	}
	rootArguments(converted, "", false, pos)
	return converted
}

func rootArguments(t *ir.Type, path string, inList bool, pos token.Pos) {
	name := strings.TrimPrefix(path, ".")
	switch t.Kind {
	case ir.Access:
		t.Region = ir.RegionOf(&ir.Var{Name: name, Type: t.Elem, Mode: t.Name})
	case ir.Struct:
		for _, field := range t.Fields {
			rootArguments(field.Type, path+"."+field.Name, inList, pos)
		}
	case ir.Array:
		rootArguments(t.Elem, path, inList, pos)
	case ir.List:
		if inList {
			ir.Refuse(pos, "field %s is a slice of accesses within another: join them into one, or use an array", name)
		}
		rootArguments(t.Elem, path, true, pos)
	case ir.Slice, ir.Pointer:
		ir.Refuse(pos, "field %s refers to the host's memory, which a device cannot see: wrap that with data.Wrap, and make the field a data.In, data.Out or data.InOut", name)
	default:
	}
}
