package testenv

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
)

// OpenCubin is elf.NewFile for a cubin of any release. Before CUDA 13, a cubin has the toolkit's version in the place of ELF's.
func OpenCubin(code []byte) (*elf.File, error) {
	const versionAt = 20
	code = slices.Clone(code)
	if len(code) >= versionAt+4 {
		binary.LittleEndian.PutUint32(code[versionAt:], uint32(elf.EV_CURRENT))
	}
	return elf.NewFile(bytes.NewReader(code))
}
