package cubin

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
)

const (
	// functionMask drops the register count that older code sections keep above their function's index.
	functionMask = 1<<24 - 1
	maxAlignment = 1 << 16
	maxEntry     = 255
	// pairSize is the size of an entry in the call graph or among the prototypes.
	pairSize = 8
	// The parts of a call graph are set apart by numbers from -1 down to this.
	lastMarker = -8
	// maxRelocation is well above the types of relocation in use. The linker looks a type up unchecked.
	maxRelocation = 0x100
)

// checkReferences checks the indices that the linker and the driver follow without checking.
func (f *file) checkReferences() error {
	for i := range f.sections {
		s := &f.sections[i]
		sound, err := f.soundHeader(s), error(nil)
		if sound {
			sound, err = f.soundContents(s)
		}
		if err != nil {
			return err
		}
		if !sound {
			return fmt.Errorf("section %q is malformed", s.name)
		}
	}
	for _, s := range f.symbols {
		if !f.soundSymbol(s) {
			return fmt.Errorf("symbol %q is malformed", s.name)
		}
	}
	return nil
}

func (f *file) soundHeader(s *section) bool {
	if int(s.Link) >= len(f.sections) || bits.OnesCount64(s.Addralign) > 1 || s.Addralign > maxAlignment || s.Entsize > maxEntry ||
		s.Size > maxSize || strings.HasPrefix(s.name, ".note.") != (s.kind() == elf.SHT_NOTE) {
		return false
	}
	switch {
	case s.isCode():
		function := int(s.Info & functionMask)
		return s.kind() == elf.SHT_PROGBITS && function < len(f.symbols) &&
			f.sectionName(f.symbols[function]) == s.name && elf.ST_TYPE(f.symbols[function].Info) == elf.STT_FUNC
	case s.kind() == elf.SHT_SYMTAB:
		return int(s.Info) <= len(f.symbols)
	}
	return int(s.Info) < len(f.sections) || s.isSecondCopy()
}

// isSecondCopy reports whether a section belongs to the second form of the code,
// which recent architectures carry with a symbol table of its own.
func (s *section) isSecondCopy() bool {
	return strings.HasPrefix(s.name, ".nv.merc.") || strings.HasPrefix(s.name, ".nv.capmerc.")
}

func (f *file) soundContents(s *section) (sound bool, err error) {
	if s.isSecondCopy() {
		return true, nil
	}
	sound = true
	relocates := func(offset, info uint64) bool {
		return int(elf.R_SYM64(info)) < len(f.symbols) && elf.R_TYPE64(info) < maxRelocation && offset < f.sections[s.Info].Size
	}
	switch s.kind() {
	case elf.SHT_REL:
		var all []elf.Rel64
		all, err = entries[elf.Rel64](s)
		for _, r := range all {
			sound = sound && relocates(r.Off, r.Info)
		}
	case elf.SHT_RELA: //nolint:misspell // ELF's name
		var all []elf.Rela64
		all, err = entries[elf.Rela64](s)
		for _, r := range all {
			sound = sound && relocates(r.Off, r.Info)
		}
	case infoSection, compatSection:
		var all []attribute
		all, err = attributes(s)
		for _, a := range all {
			sound = sound && (s.kind() != infoSection || !a.namesSymbol() || a.word(0) < len(f.symbols))
		}
	case callGraphSection, prototypeSection:
		sound = len(s.data)%pairSize == 0
		for rest := s.data; sound && len(rest) > 0; rest = rest[pairSize:] {
			// A function, and then another or the offset of a string.
			first, second := int(binary.LittleEndian.Uint32(rest)), int(int32(binary.LittleEndian.Uint32(rest[4:])))
			sound = first < len(f.symbols) && second >= lastMarker && second < max(len(f.symbols), f.stringBytes())
		}
	default:
	}
	return sound, err
}

func (f *file) soundSymbol(s symbol) bool {
	switch index := elf.SectionIndex(s.Shndx); {
	case s.Size > maxSize:
		return false
	case index == elf.SHN_UNDEF || index == elf.SHN_ABS || index == elf.SHN_COMMON:
		return true
	case int(index) >= len(f.sections):
		return false
	}
	owner := &f.sections[s.Shndx]
	if !owner.hasBytes() { // until it is linked, the value is an alignment
		return s.Value <= max(owner.Size, maxAlignment)
	}
	return s.Value <= owner.Size && s.Size <= owner.Size-s.Value
}

func (f *file) stringBytes() int { return len(f.sections[f.section(".symtab").Link].data) }
