package cubin

import (
	"debug/elf"
	"encoding/binary"
)

// Linkage is a symbol that relocatable code shares with the other parts of a program.
type Linkage struct {
	Symbol string
	// Defined says that this part defines the symbol, so no other may.
	Defined bool
	// Prototype encodes the widths of a function's result and parameters, and Size is a variable's. Either may be unknown.
	Prototype string
	Size      int
}

// isDynamicShared reports whether a symbol is dynamic shared memory, which every part may declare and none defines.
func (s symbol) isDynamicShared() bool {
	const memorySpace, sharedSpace = 0xe0, 0x40
	return elf.ST_BIND(s.Info) == elf.STB_GLOBAL && s.Other&memorySpace == sharedSpace
}

func (f *file) linkages() (all []Linkage) {
	prototypes := f.prototypes()
	for index, s := range f.symbols {
		if elf.ST_BIND(s.Info) != elf.STB_GLOBAL || s.isDynamicShared() {
			continue
		}
		l := Linkage{Symbol: s.name, Defined: f.sectionName(s) != "", Prototype: prototypes[index]}
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC && elf.SectionIndex(s.Shndx) != elf.SHN_COMMON {
			l.Size = int(s.Size)
		}
		all = append(all, l)
	}
	return all
}

// prototypes returns the functions' prototypes, by the index of their symbol.
func (f *file) prototypes() map[int]string {
	prototypes := map[int]string{}
	if s := f.section(".nv.prototype"); s != nil {
		for rest := s.data; len(rest) >= pairSize && f.room >= 0; rest = rest[pairSize:] {
			index, offset := binary.LittleEndian.Uint32(rest), binary.LittleEndian.Uint32(rest[4:])
			prototypes[int(index)], _ = f.text(f.section(".symtab").Link, offset) // unknown if it is not there
		}
	}
	return prototypes
}
