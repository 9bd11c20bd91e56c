// Package debuginfo reads the types of parameters and constants from the DWARF in PTX.
//
// NVRTC has no call that describes a kernel, and PTX has forgotten its C++
// types. A debug build records them all: names, typedefs and struct layouts,
// for overloaded kernels and classes with private members too.
package debuginfo

import (
	"debug/dwarf"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/ptx"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// attrMIPSLinkageName is where DWARF 2, which NVRTC writes, puts a symbol.
const attrMIPSLinkageName dwarf.Attr = 0x2007

// constantMemory is the address class of a __constant__ variable.
const constantMemory int64 = 4

// Declarations holds what a program declares, by symbol.
type Declarations struct {
	// Signatures has the parameters of each function. A Value whose type cannot be read has size 0.
	Signatures map[string][]abi.Param
	Constants  map[string]Variable
}

// Variable is the type of a global variable.
type Variable struct {
	Type abi.Type
	// Element is the innermost element of an array, or else Type.
	Element  abi.Type
	ReadOnly bool
}

// Read reads the output of a debug build.
func Read(text string) (Declarations, error) {
	d := Declarations{map[string][]abi.Param{}, map[string]Variable{}}
	info := ptx.Section(text, ".debug_info")
	data, err := dwarf.New(ptx.Section(text, ".debug_abbrev"), nil, nil, info, nil, nil, nil, nil)
	if err != nil {
		return d, err
	}
	if err := check(data, len(info)); err != nil {
		return d, err
	}
	for reader := data.Reader(); ; {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return d, err
		}
		switch symbol, named := entry.Val(attrMIPSLinkageName).(string); {
		case !named:
		case entry.Tag == dwarf.TagSubprogram && entry.Children:
			if d.Signatures[symbol], err = readParams(data, reader); err != nil {
				return d, err
			}
		case entry.Tag == dwarf.TagVariable && entry.Val(dwarf.AttrAddrClass) == constantMemory:
			if v := withType(data, entry, describeVariable); v.Type.Name != "" || v.Type.Size > 0 {
				d.Constants[symbol] = v
			}
		}
	}
}

// withType describes an entry's type, or gives zero if that cannot be read.
func withType[T any](data *dwarf.Data, entry *dwarf.Entry, describe func(dwarf.Type) T) (described T) {
	// When package dwarf gives up inside a type that refers to itself, it leaves nil in the parts, and may trip over that itself.
	defer func() { _ = recover() }()
	offset, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
	if declared, err := data.Type(offset); err == nil {
		described = describe(declared)
	}
	return described
}

func describeVariable(declared dwarf.Type) Variable {
	return Variable{layout(declared), layout(innermost(declared)), qualified(declared, "const")}
}

// readParams consumes the children of a function's entry. It does not skip to a sibling, whose offset is unchecked.
func readParams(data *dwarf.Data, reader *dwarf.Reader) ([]abi.Param, error) {
	var params []abi.Param
	for depth := 1; depth > 0; {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return params, err
		}
		if depth == 1 && entry.Tag == dwarf.TagFormalParameter {
			param := withType(data, entry, describe)
			param.Name, _ = entry.Val(dwarf.AttrName).(string)
			params = append(params, param)
		}
		if entry.Tag == 0 {
			depth--
		} else if entry.Children {
			depth++
		}
	}
	return params, nil
}

// describe describes a parameter. It leaves a pointer's Restrict unknown, because DWARF 2 cannot express it.
func describe(declared dwarf.Type) abi.Param {
	switch t := resolve(declared).(type) {
	case *dwarf.PtrType:
		if _, ok := resolve(t.Type).(*dwarf.FuncType); ok {
			return abi.Param{Kind: abi.Unsupported, Type: abi.Type{Name: "a function pointer"}}
		}
		p := pointerTo(t.Type)
		if inner, ok := resolve(t.Type).(*dwarf.PtrType); ok {
			p.Each = new(pointerTo(inner.Type))
		}
		return p
	case *dwarf.UnsupportedType:
		if t.Tag == dwarf.TagReferenceType {
			return abi.Param{Kind: abi.Unsupported, Type: abi.Type{Name: "a reference"}}
		}
	}
	no := kernel.Known(false)
	return abi.Param{Type: layout(declared), Const: no, Restrict: no, Volatile: no}
}

func pointerTo(t dwarf.Type) abi.Param {
	return abi.Param{Kind: abi.Pointer, Type: layout(t), Const: kernel.Known(qualified(t, "const")), Volatile: kernel.Known(qualified(t, "volatile"))}
}
