package debuginfo

import (
	"debug/dwarf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi/sound"
)

// The kinds of entry in abbreviations.
const (
	function = iota + 1
	parameter
	constant
	base
	typedef
	qualifier
	pointer
	structure
	member
	array
	bound
	subroutine
)

// abbreviations gives every kind of entry the same attributes, so that entry n is at a known offset.
var abbreviations = func() (table []byte) {
	const data1, data4, text, reference = 0x0b, 0x06, 0x08, 0x13
	for kind, tag := range []dwarf.Tag{
		function: dwarf.TagSubprogram, parameter: dwarf.TagFormalParameter, constant: dwarf.TagVariable, base: dwarf.TagBaseType,
		typedef: dwarf.TagTypedef, qualifier: dwarf.TagConstType, pointer: dwarf.TagPointerType, structure: dwarf.TagStructType,
		member: dwarf.TagMember, array: dwarf.TagArrayType, bound: dwarf.TagSubrangeType, subroutine: dwarf.TagSubroutineType,
	}[function:] {
		children, size := byte(0), dwarf.AttrByteSize
		switch kind += function; kind {
		case function, structure, array, subroutine:
			children = 1
		case member:
			size = dwarf.AttrDataMemberLoc
		case bound:
			size = dwarf.AttrCount
		case constant:
			size = dwarf.AttrAddrClass
		}
		table = binary.AppendUvarint(append(table, byte(kind), byte(tag), children), uint64(attrMIPSLinkageName))
		table = append(table, text, byte(dwarf.AttrName), text, byte(dwarf.AttrType), reference, byte(size), data4, byte(dwarf.AttrEncoding), data1, 0, 0)
	}
	return append(table, 0)
}()

// The encodings of base types. Package dwarf cannot read that of char16_t.
const float, utf = 4, 0x10

// entry refers to another by its index. The zero one ends a list of children.
type entry struct{ kind, of, size, encoding int }

func encode(entries ...entry) (info []byte) {
	const headerSize, entrySize = 11, 14
	for _, e := range entries {
		if e.kind == 0 {
			info = append(info, make([]byte, entrySize)...) // the rest is padding
			continue
		}
		info = binary.LittleEndian.AppendUint32(append(info, byte(e.kind), 'k', 0, 'T', 0), uint32(headerSize+entrySize*e.of))
		info = append(binary.LittleEndian.AppendUint32(info, uint32(e.size)), byte(e.encoding))
	}
	return info
}

func listing(entries []byte) string {
	const header = "\x02\x00\x00\x00\x00\x00\x08"
	info := slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(header)+len(entries))), []byte(header), entries)
	return fmt.Sprintf(".section .debug_abbrev\n.b8 % #x\n.section .debug_info\n.b8 % #x\n", abbreviations, info)
}

// taking returns a function and a constant of the first of the types, which is entry 4.
func taking(types ...entry) []byte {
	return encode(append([]entry{{kind: function}, {kind: parameter, of: 4}, {}, {kind: constant, of: 4, size: int(constantMemory)}}, types...)...)
}

func doubling(levels int) (types []entry) {
	for level := range levels {
		next := 4 + 4*(level+1)
		types = append(types, entry{kind: structure, size: 8}, entry{kind: member, of: next}, entry{kind: member, of: next}, entry{})
	}
	return append(types, entry{kind: structure}, entry{})
}

var cases = map[string]struct {
	entries []byte
	want    string
}{
	"an array": {
		taking(entry{kind: qualifier, of: 5}, entry{kind: array, of: 8}, entry{kind: bound, size: 2}, entry{}, entry{kind: base, size: 4, encoding: float}),
		"T[2] (8 bytes: float32 at 0, float32 at 4)",
	},
	"a list": {
		taking(entry{kind: structure, size: 8}, entry{kind: member, of: 7}, entry{}, entry{kind: pointer, of: 4, size: 8}),
		"T (uint64)",
	},
	"an unfinished number":       {append(taking(entry{kind: base, size: 4, encoding: float}), 0x80), "never ends"},
	"a type between entries":     {slices.Insert(taking(entry{kind: typedef, of: 4}), 0, 0), "no entry starts"},
	"a typedef of itself":        {taking(entry{kind: typedef, of: 5}, entry{kind: qualifier, of: 4}), "through itself"},
	"a struct that holds itself": {taking(entry{kind: structure, size: 8}, entry{kind: member, of: 4}, entry{}), "T (8 bytes)"},
	"structs that double":        {taking(doubling(50)...), "T (8 bytes)"},
	"a function of itself": {
		taking(entry{kind: pointer, of: 5}, entry{kind: pointer, of: 6}, entry{kind: subroutine, of: 5}, entry{}),
		"function*",
	},
	"a list of what cannot be read": {
		taking(entry{kind: structure, size: 16}, entry{kind: member, of: 8}, entry{kind: member, of: 11, size: 8}, entry{},
			entry{kind: pointer, of: 9}, entry{kind: qualifier, of: 10}, entry{kind: typedef, of: 4}, entry{kind: base, size: 2, encoding: utf}),
		"unnamed",
	},
}

func TestTypesThatReferToThemselves(t *testing.T) {
	for name, c := range cases {
		d, err := Read(listing(c.entries))
		got := fmt.Sprint(err)
		if err == nil {
			got = d.Signatures["k"][0].Type.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c.entries)
	}
	f.Fuzz(func(t *testing.T, entries []byte) {
		d, _ := Read(listing(entries)) // what came before an error must be sound too
		for _, params := range d.Signatures {
			if !sound.Params(params) {
				t.Errorf("got %+v", params)
			}
		}
		for _, v := range d.Constants {
			if !sound.Type(v.Type) || !sound.Type(v.Element) {
				t.Errorf("got %+v", v)
			}
		}
	})
}
