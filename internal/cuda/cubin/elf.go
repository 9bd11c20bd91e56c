package cubin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// file is a cubin's ELF structure, with every offset and index in range.
// Package elf cannot open it: before CUDA 13 its version is the toolkit's.
type file struct {
	header   elf.Header64
	sections []section
	symbols  []symbol
	// named has the first section of each name.
	named map[string]*section
	// room is how many more bytes the file's sections and names may take.
	room int64
}

type section struct {
	elf.Section64
	name string
	data []byte
}

type symbol struct {
	elf.Sym64
	name string
}

// NVIDIA's types of section.
const (
	infoSection      = elf.SHT_LOPROC
	callGraphSection = elf.SHT_LOPROC + 0x01
	prototypeSection = elf.SHT_LOPROC + 0x02
	globalSection    = elf.SHT_LOPROC + 0x07
	localSection     = elf.SHT_LOPROC + 0x09
	sharedSection    = elf.SHT_LOPROC + 0x0a
	reservedSection  = elf.SHT_LOPROC + 0x15
	compatSection    = elf.SHT_LOPROC + 0x86
)

const (
	// maxSharing is how many times over sections and names may use a file's bytes. Reading them is otherwise quadratic.
	maxSharing = 8
	// maxSize is more than any device's memory.
	maxSize = 1 << 48
)

var (
	errShort   = errors.New("it ends too soon, or an offset in it is wrong")
	errOverlap = errors.New("too many of its sections or names overlap")
)

func (f *file) use(size int) error {
	f.room -= int64(size)
	if f.room < 0 {
		return errOverlap
	}
	return nil
}

func (s *section) kind() elf.SectionType { return elf.SectionType(s.Type) }

func (s *section) hasBytes() bool {
	switch s.kind() {
	case elf.SHT_NULL, elf.SHT_NOBITS, globalSection, localSection, sharedSection, reservedSection:
		return false
	default:
		return true
	}
}

func slice(data []byte, offset, size uint64) ([]byte, error) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, errShort
	}
	return data[offset : offset+size], nil
}

// table decodes count fixed-size entries.
func table[T any](data []byte, offset, count uint64) ([]T, error) {
	encoded, err := slice(data, offset, count*uint64(binary.Size(new(T))))
	if err != nil || count == 0 {
		return nil, err
	}
	entries := make([]T, count)
	_, err = binary.Decode(encoded, binary.LittleEndian, entries)
	return entries, err
}

// entries decodes a whole section.
func entries[T any](s *section) ([]T, error) {
	size := uint64(binary.Size(new(T)))
	if s.Size%size != 0 || s.Entsize != size {
		return nil, fmt.Errorf("section %s has entries of the wrong size", s.name)
	}
	return table[T](s.data, 0, s.Size/size)
}

func (f *file) text(stringTable, offset uint32) (string, error) {
	if int(stringTable) < len(f.sections) && f.sections[stringTable].kind() == elf.SHT_STRTAB {
		data := f.sections[stringTable].data
		name, _, ended := bytes.Cut(data[min(uint64(offset), uint64(len(data))):], []byte{0})
		if err := f.use(len(name)); ended || err != nil {
			return string(name), err
		}
	}
	return "", errors.New("a name is not in its string table")
}

func open(data []byte) (*file, error) {
	headers, err := table[elf.Header64](data, 0, 1)
	if err != nil {
		return nil, err
	}
	f := &file{header: headers[0], named: map[string]*section{}, room: maxSharing * int64(len(data))}
	if err := f.checkHeader(data); err != nil {
		return nil, err
	}
	if err := f.readSections(data); err != nil {
		return nil, err
	}
	if err := f.readSymbols(); err != nil {
		return nil, err
	}
	return f, f.checkReferences()
}

func (f *file) checkHeader(data []byte) error {
	h := &f.header
	switch kind := elf.Type(h.Type); {
	case elf.Machine(h.Machine) != elf.EM_CUDA:
		return fmt.Errorf("it is an ELF file for %v, not for a GPU", elf.Machine(h.Machine))
	case elf.Class(h.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(h.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB,
		kind != elf.ET_REL && kind != elf.ET_EXEC,
		int(h.Ehsize) != binary.Size(h) || int(h.Shentsize) != binary.Size(elf.Section64{}),
		h.Phnum != 0 && int(h.Phentsize) != binary.Size(elf.Prog64{}):
		return errors.New("its header is malformed")
	}
	segments, err := table[elf.Prog64](data, h.Phoff, uint64(h.Phnum))
	for _, segment := range segments {
		if _, err := slice(data, segment.Off, segment.Filesz); err != nil {
			return err
		}
	}
	return err
}

func (f *file) readSections(data []byte) error {
	headers, err := table[elf.Section64](data, f.header.Shoff, uint64(f.header.Shnum))
	if err != nil {
		return err
	}
	f.sections = make([]section, len(headers))
	for i, header := range headers {
		s := &f.sections[i]
		s.Section64 = header
		if s.hasBytes() {
			if s.data, err = slice(data, s.Off, s.Size); err != nil {
				return err
			}
		}
		if err := f.use(len(s.data)); err != nil {
			return err
		}
	}
	for i := range f.sections {
		s := &f.sections[i]
		if s.name, err = f.text(uint32(f.header.Shstrndx), s.Name); err != nil {
			return err
		}
		if f.named[s.name] == nil {
			f.named[s.name] = s
		}
	}
	return nil
}

func (f *file) readSymbols() error {
	s := f.section(".symtab")
	if s == nil || s.kind() != elf.SHT_SYMTAB {
		return errors.New("it has no symbol table")
	}
	all, err := entries[elf.Sym64](s)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return errors.New("its symbol table is empty")
	}
	for _, entry := range all {
		name, err := f.text(s.Link, entry.Name)
		if err != nil {
			return err
		}
		f.symbols = append(f.symbols, symbol{entry, name})
	}
	return nil
}

// section returns the first section of a name, or nil.
func (f *file) section(name string) *section { return f.named[name] }

// sectionName returns the name of the section that defines a symbol, or "".
func (f *file) sectionName(s symbol) string {
	if int(s.Shndx) >= len(f.sections) {
		return ""
	}
	return f.sections[s.Shndx].name
}

func (s *section) isCode() bool { return strings.HasPrefix(s.name, ".text.") }
