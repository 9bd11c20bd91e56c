// Package cubin checks a GPU's machine code, and reads what it says about its
// kernels. NVIDIA does not document the format, so this follows what cuobjdump prints.
package cubin

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
)

// Module is what a cubin holds.
type Module struct {
	// Arch is the compute capability: 90 for 9.0. Specific code, as for sm_90a, runs on no other.
	Arch     int
	Specific bool
	// Relocatable code must be linked before it is loaded, and no other can be linked.
	Relocatable bool
	Kernels     []Kernel
	Constants   []Constant
	Linkages    []Linkage
}

// Kernel is an entry point.
type Kernel struct {
	Symbol string
	// Sizes holds the bytes of each parameter.
	Sizes []int
	// MaxThreads and RequiredBlock are zero unless the kernel declares them.
	MaxThreads    int
	RequiredBlock [3]int
	Resources
}

// Resources is what a kernel uses, which is known only once it is linked.
type Resources struct{ Registers, Shared, Local kernel.Maybe[int] }

// Constant is a variable in constant memory.
type Constant struct {
	Symbol string
	Size   int
}

const (
	// entryPoint marks a kernel's symbol.
	entryPoint = 0x10
	// cudaObject is a variable's type of symbol before it is linked.
	cudaObject = elf.STT_LOPROC
	// userConstants is the bank of __constant__ variables.
	userConstants = ".nv.constant3"
	// From reservingArch on, a kernel's shared section starts with reservedShared bytes of the driver's.
	reservingArch  = 90
	reservedShared = 1024
	// A stack that recursion makes unbounded has this size.
	unboundedStack = 1<<32 - 1
)

// Is reports whether data starts as a cubin does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// Parse refuses a cubin whose structure is damaged. It cannot judge the instructions.
func Parse(data []byte) (*Module, error) {
	f, err := open(data)
	if err != nil {
		return nil, err
	}
	m := &Module{Relocatable: elf.Type(f.header.Type) == elf.ET_REL, Linkages: f.linkages()}
	m.Arch, m.Specific = f.target()
	facts, seen := f.factsBySymbol(), map[string]bool{}
	for index, s := range f.symbols {
		switch kind := elf.ST_TYPE(s.Info); {
		case kind == elf.STT_FUNC && s.Other&entryPoint != 0 && s.Shndx != 0:
			if seen[s.name] {
				return nil, fmt.Errorf("it has two kernels named %q", s.name)
			}
			seen[s.name] = true
			k, err := f.kernel(s.name)
			if err != nil {
				return nil, err
			}
			if !m.Relocatable {
				k.Resources = f.resources(s.name, facts[index], m.Arch)
			}
			m.Kernels = append(m.Kernels, k)
		case (kind == elf.STT_OBJECT || kind == cudaObject) && f.sectionName(s) == userConstants:
			m.Constants = append(m.Constants, Constant{s.name, int(s.Size)})
		}
	}
	return m, nil
}

func (f *file) target() (arch int, specific bool) {
	const lastOldABI, oldSpecificFlag, specificFlag = 7, 0x800, 0x8
	flags := int(f.header.Flags)
	if f.header.Ident[elf.EI_ABIVERSION] <= lastOldABI {
		return flags & 0xff, flags&oldSpecificFlag != 0
	}
	compat, _ := attributes(f.section(".nv.compat")) // a malformed one says nothing
	marked := slices.ContainsFunc(compat, func(a attribute) bool { return a.id == specificTarget && a.half(0)&0xff != 0 })
	return flags >> 8 & 0xff, marked || flags&specificFlag != 0
}

func (f *file) kernel(name string) (Kernel, error) {
	info := f.section(".nv.info." + name)
	all, err := attributes(info)
	if err != nil {
		return Kernel{}, err
	}
	k := Kernel{Symbol: name}
	sizes := map[int]int{}
	end := 0
	total := 0
	for _, a := range all {
		switch a.id {
		case paramInfo, largeParam:
			ordinal := a.half(2)
			offset := a.half(3)
			size := a.word(2) >> 18
			if a.id == largeParam {
				size = a.half(4)
			}
			sizes[ordinal] = size
			end = max(end, offset+size)
		case paramBytes:
			total = a.half(0)
		case maxThreads:
			k.MaxThreads = a.side(0) * a.side(1) * a.side(2)
		case requiredBlock:
			k.RequiredBlock = [3]int{a.side(0), a.side(1), a.side(2)}
		}
	}
	sum := 0
	for ordinal := range len(sizes) {
		k.Sizes = append(k.Sizes, sizes[ordinal])
		sum += sizes[ordinal]
	}
	if info == nil || max(end, sum) > total || slices.Contains(k.Sizes, 0) {
		return Kernel{}, fmt.Errorf("the parameters of kernel %q are malformed", name)
	}
	return k, nil
}

// factsBySymbol sorts the attributes of the whole module by the index that each starts with.
func (f *file) factsBySymbol() map[int][]attribute {
	all, _ := attributes(f.section(".nv.info")) // a malformed one says nothing
	facts := map[int][]attribute{}
	for _, a := range all {
		facts[a.word(0)] = append(facts[a.word(0)], a)
	}
	return facts
}

func (f *file) resources(name string, facts []attribute, arch int) Resources {
	r := Resources{Shared: kernel.Known(0)}
	if shared := f.section(".nv.shared." + name); shared != nil {
		r.Shared.Value = int(shared.Size)
		if arch >= reservingArch && shared.Size >= reservedShared {
			r.Shared.Value -= reservedShared
		}
	}
	for _, a := range facts {
		switch {
		case a.id == registerCount:
			r.Registers = kernel.Known(a.word(1))
		case a.id == minStackSize && uint32(a.word(1)) != unboundedStack:
			r.Local = kernel.Known(a.word(1))
		}
	}
	return r
}
