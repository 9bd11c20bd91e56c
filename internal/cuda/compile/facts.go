package compile

import (
	"cmp"
	"slices"

	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/debuginfo"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/ptx"
	"github.com/starling-go/starling/internal/kernel/abi"
)

const pointerSize = 8

// facts is what the parts of a program tell about it, beyond what its cubin will.
type facts struct {
	// entries and constants come from PTX, by symbol.
	entries   map[string]ptx.Entry
	constants map[string]abi.Type
	// signatures and variables come from the source language, by mangled.Signature and mangled.Name.
	signatures map[string][]abi.Param
	variables  map[string]debuginfo.Variable
	// aliases has the symbol of each template instance, as its user spelt it.
	aliases map[string]string
}

func newFacts() facts {
	return facts{
		map[string]ptx.Entry{}, map[string]abi.Type{}, map[string][]abi.Param{}, map[string]debuginfo.Variable{}, map[string]string{},
	}
}

func (f *facts) addPTX(module ptx.Module) {
	for _, entry := range module.Entries {
		f.entries[entry.Symbol] = entry
	}
	for _, constant := range module.Constants {
		f.constants[constant.Name] = constant.Type
	}
}

// describe makes the artefact. It lists the kernels and constants of the cubin, or of the PTX if there is no cubin.
func (f *facts) describe(whole object, parts []object) *Artefact {
	a := &Artefact{PTX: whole.ptx.text, PTXVersion: whole.ptx.Version, Aliases: f.aliases}
	module := whole.module
	if whole.Form == nvjitlink.Cubin {
		a.Cubin = whole.Code
	} else {
		module = f.module(whole)
	}
	if whole.Form != nvjitlink.Cubin && whole.Form != nvjitlink.PTX {
		a.Parts = whole.Code
	}
	stores := ptx.TraceStores(listings(whole, parts))
	for _, k := range module.Kernels {
		params := f.params(k)
		for i := range params {
			params[i].Writing = writing(params[i], stores.Through(k.Symbol, i))
			if params[i].TakesTable() {
				params[i].EachWriting = writing(params[i].Entry(), stores.ThroughEach(k.Symbol, i))
			}
		}
		a.Kernels = append(a.Kernels, Kernel{Name: mangled.Name(k.Symbol), Kernel: k, Params: params})
	}
	for _, c := range module.Constants {
		a.Constants = append(a.Constants, f.constant(c))
	}
	slices.SortFunc(a.Kernels, func(a, b Kernel) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Symbol, b.Symbol)) })
	slices.SortFunc(a.Constants, func(a, b Constant) int { return cmp.Compare(a.Name, b.Name) })
	return a
}

// listings returns all the PTX that there is of a program.
func listings(whole object, parts []object) (texts []string) {
	if whole.ptx.text != "" {
		return []string{whole.ptx.text}
	}
	for _, part := range parts {
		texts = append(texts, part.ptx.text)
	}
	return texts
}

// writing decides whether a kernel writes through a parameter. It trusts a const, unless the code
// plainly casts it away. So a debug build, whose
// pointers all pass through the stack, does not slow a kernel that declares its inputs.
func writing(p abi.Param, reach ptx.Reach) abi.Writing {
	switch {
	case p.Kind != abi.Pointer && p.Kind != abi.Word:
		return abi.WritingUnknown
	case reach == ptx.Direct:
		return abi.MayBeWritten
	case reach == ptx.None || p.ReadOnly():
		return abi.NeverWritten
	case reach == ptx.Indirect:
		return abi.MayBeWritten
	}
	return abi.WritingUnknown
}

// module describes a program that has no cubin, from its PTX.
func (f *facts) module(whole object) *cubin.Module {
	if whole.ptx.text != "" { // linking may have dropped or renamed some
		clear(f.entries)
		clear(f.constants)
		f.addPTX(whole.ptx.Module)
	}
	m := new(cubin.Module)
	for _, e := range f.entries {
		m.Kernels = append(m.Kernels, cubin.Kernel{Symbol: e.Symbol, Sizes: e.Sizes, MaxThreads: e.MaxThreads, RequiredBlock: e.RequiredBlock})
	}
	for symbol, t := range f.constants {
		m.Constants = append(m.Constants, cubin.Constant{Symbol: symbol, Size: t.Size})
	}
	return m
}

// params describes a kernel's parameters. It starts from their sizes, and adds what the PTX and then the source language tell.
func (f *facts) params(k cubin.Kernel) []abi.Param {
	params := make([]abi.Param, len(k.Sizes))
	for i, size := range k.Sizes {
		params[i].Type.Size = size
		if size == pointerSize {
			params[i].Kind = abi.Word
		}
	}
	if entry := f.entries[k.Symbol]; slices.Equal(entry.Sizes, k.Sizes) {
		copy(params, entry.Params)
	}
	better, declared := f.signatures[mangled.Signature(k.Symbol)]
	if !declared {
		better = mangled.Params(k.Symbol)
	}
	if len(better) == len(params) {
		for i := range params {
			params[i] = refine(params[i], better[i], k.Sizes[i])
		}
	}
	return params
}

// refine takes the source language's description of a parameter, if that agrees with the code on its size.
func refine(p, better abi.Param, size int) abi.Param {
	better.Name = cmp.Or(better.Name, p.Name)
	switch {
	case better.Kind == abi.Unsupported || better.Kind == abi.Pointer && size == pointerSize:
	case better.Kind == abi.Value && better.Type.Size == size:
		better.Type.Align = cmp.Or(better.Type.Align, p.Type.Align)
	case better.Kind == abi.Value && better.Type.Size == 0 && better.Type.Name != "" && p.Kind != abi.Pointer:
		p.Type.Name = better.Type.Name
		better.Type = p.Type
	default:
		p.Name = better.Name
		return p
	}
	return better
}

func (f *facts) constant(c cubin.Constant) Constant {
	described := Constant{Name: mangled.Name(c.Symbol), Symbol: c.Symbol, Variable: debuginfo.Variable{Type: abi.Type{Size: c.Size}}}
	if variable := f.variables[described.Name]; variable.Type.Size == c.Size {
		described.Variable = variable
	} else if t := f.constants[c.Symbol]; t.Size == c.Size {
		described.Type = t
	}
	return described
}
