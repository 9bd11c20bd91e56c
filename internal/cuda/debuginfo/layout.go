package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/abi/sound"
)

// layout returns a type's layout. It gives size 0 to void, and to a struct that the program never looks
// into, which the compiler then leaves undescribed.
func layout(t dwarf.Type) abi.Type {
	described := abi.Type{Name: name(t), Size: int(max(t.Size(), 0))}
	var w walk
	described.Scalars = w.appendScalars(nil, t, 0)
	if w.steps > maxSteps || !sound.Type(described) {
		described.Scalars = nil
	}
	described.Members = appendMembers(nil, t, "", 0)
	if _, isStruct := resolve(innermost(t)).(*dwarf.StructType); !isStruct { // DWARF 2 does not record alignas
		described.Align = int(max(innermost(t).Size(), 0))
	}
	return described
}

// appendMembers appends the named members of a type, whose own path is prefix. An array's first element stands for all.
func appendMembers(members []abi.Member, t dwarf.Type, prefix string, offset int) []abi.Member {
	switch t := resolve(t).(type) {
	case *dwarf.ArrayType:
		return appendMembers(members, t.Type, prefix+"[0]", offset)
	case *dwarf.StructType:
		for _, field := range t.Field {
			if t.Kind == "union" || field.BitSize != 0 || field.Name == "" || len(members) >= abi.MaxScalars {
				continue
			}
			m := abi.Member{Path: strings.TrimPrefix(prefix+"."+field.Name, "."), Offset: offset + int(field.ByteOffset)}
			members = appendMembers(append(members, m), field.Type, m.Path, m.Offset)
		}
	}
	return members
}

// innermost returns the element type of nested arrays, or else the type itself.
func innermost(t dwarf.Type) dwarf.Type {
	if array, ok := resolve(t).(*dwarf.ArrayType); ok {
		return innermost(array.Type)
	}
	return t
}

// qualified reports whether a type, or an array's element, is const or volatile.
func qualified(t dwarf.Type, qualifier string) bool {
	switch t := t.(type) {
	case *dwarf.TypedefType:
		return qualified(t.Type, qualifier)
	case *dwarf.ArrayType:
		return qualified(t.Type, qualifier)
	case *dwarf.QualType:
		return t.Qual == qualifier || qualified(t.Type, qualifier)
	}
	return false
}

// resolve strips typedefs and qualifiers from a type.
func resolve(t dwarf.Type) dwarf.Type {
	switch t := t.(type) {
	case *dwarf.TypedefType:
		return resolve(t.Type)
	case *dwarf.QualType:
		return resolve(t.Type)
	}
	return t
}

// name spells a type as the source does, less its qualifiers.
func name(t dwarf.Type) string {
	switch t := t.(type) {
	case *dwarf.QualType:
		return name(t.Type)
	case *dwarf.PtrType:
		return name(t.Type) + "*"
	case *dwarf.StructType:
		return cmp.Or(mangled.Signature(t.StructName), t.Kind) // CUDA 12.4 mangles a template's
	case *dwarf.EnumType:
		return cmp.Or(mangled.Signature(t.EnumName), "enum") // mangled if it is in a namespace
	case *dwarf.ArrayType:
		element, bounds := dwarf.Type(t), ""
		for array, ok := t, true; ok; array, ok = element.(*dwarf.ArrayType) {
			element = array.Type
			bounds = fmt.Sprintf("%s[%d]", bounds, array.Count)
		}
		return name(element) + bounds
	case *dwarf.FuncType: // its own spelling would follow every parameter, as often as it is named
		return "function"
	}
	return t.String()
}

// walk counts the types that it visits, for structs that each hold two of the next double them.
type walk struct{ steps int }

const maxSteps = 64 * abi.MaxScalars

// appendScalars appends a type's scalars. It leaves out unions and bit fields, which have no one layout that
// Go could match. It stops soon after MaxScalars, so that a huge array costs nothing.
func (w *walk) appendScalars(scalars []abi.Scalar, t dwarf.Type, offset int) []abi.Scalar {
	w.steps++
	if w.steps > maxSteps || len(scalars) > abi.MaxScalars {
		return scalars
	}
	switch t := resolve(t).(type) {
	case *dwarf.ArrayType:
		element := w.appendScalars(nil, t.Type, offset)
		for i := 0; i < int(t.Count) && len(element) > 0 && len(scalars) <= abi.MaxScalars; i++ {
			for _, s := range element {
				s.Offset += i * int(t.Type.Size())
				scalars = append(scalars, s)
			}
		}
	case *dwarf.StructType:
		for _, field := range t.Field {
			if t.Kind != "union" && field.BitSize == 0 {
				scalars = w.appendScalars(scalars, field.Type, offset+int(field.ByteOffset))
			}
		}
	default:
		// Go has no wider scalar, so any value of that size may stand for one.
		if size := int(t.Size()); size > 0 && size <= 8 {
			scalars = append(scalars, abi.Scalar{Offset: offset, Size: size, Class: class(t)})
		}
	}
	return scalars
}

func class(t dwarf.Type) abi.Class {
	switch t.(type) {
	case *dwarf.FloatType:
		return abi.Float
	case *dwarf.IntType, *dwarf.CharType:
		return abi.Signed
	case *dwarf.BoolType:
		return abi.Bool
	case *dwarf.UintType, *dwarf.UcharType, *dwarf.PtrType:
		return abi.Unsigned
	case *dwarf.EnumType:
		return abi.Integer
	default:
		return abi.Bits
	}
}
