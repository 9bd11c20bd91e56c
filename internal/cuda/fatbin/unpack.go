package fatbin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
)

var errLZ4 = errors.New("the LZ4 block is malformed")

// unpackLZ4 reads one block: runs of literals, each but the last followed by a copy of earlier output.
func unpackLZ4(packed []byte, size int) ([]byte, error) {
	const extended, minCopy = 15, 4
	length := func(n int) int {
		for more := n == extended; more && len(packed) > 0; packed = packed[1:] {
			n, more = n+int(packed[0]), packed[0] == 0xff
		}
		return n
	}
	var plain []byte
	for len(packed) > 0 {
		token := int(packed[0])
		packed = packed[1:]
		literals := length(token >> 4)
		if literals > len(packed) {
			return nil, errLZ4
		}
		plain, packed = append(plain, packed[:literals]...), packed[literals:]
		if len(packed) < 2 {
			break
		}
		distance := int(binary.LittleEndian.Uint16(packed))
		packed = packed[2:]
		count := length(token&extended) + minCopy
		if distance == 0 || distance > len(plain) || len(plain)+count > size {
			return nil, errLZ4
		}
		for range count { // the copy may overlap itself
			plain = append(plain, plain[len(plain)-distance])
		}
	}
	if len(plain) != size {
		return nil, errLZ4
	}
	return plain, nil
}

// unpackZstd presents the data as a compressed ELF section, which is the only
// way to the standard library's decoder, and spares every user a dependency.
func unpackZstd(packed []byte, size int) ([]byte, error) {
	var wrapper struct {
		File        elf.Header64
		Sections    [2]elf.Section64
		Compression elf.Chdr64
	}
	copy(wrapper.File.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)))
	wrapper.File.Version, wrapper.File.Shoff = uint32(elf.EV_CURRENT), uint64(binary.Size(wrapper.File))
	wrapper.File.Shnum, wrapper.File.Shentsize = uint16(len(wrapper.Sections)), uint16(binary.Size(elf.Section64{}))
	wrapper.Sections[1] = elf.Section64{
		Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_COMPRESSED),
		Off:  wrapper.File.Shoff + uint64(binary.Size(wrapper.Sections)),
		Size: uint64(binary.Size(wrapper.Compression) + len(packed)),
	}
	wrapper.Compression = elf.Chdr64{Type: uint32(elf.COMPRESS_ZSTD), Size: uint64(size)}
	start, err := binary.Append(nil, binary.LittleEndian, &wrapper)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(append(start, packed...)))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(file.Sections[1].Open(), int64(size)+1))
	if err == nil && len(plain) != size {
		err = errShort
	}
	return plain, err
}
