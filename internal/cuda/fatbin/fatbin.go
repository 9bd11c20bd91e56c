// Package fatbin takes a fat binary apart, so that the code inside can be checked
// and described like any other. NVIDIA does not document the format.
package fatbin

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/kernel/source"
)

// Kind is the form of an image's code.
type Kind uint16

// The kinds of image that can be used.
const (
	PTX   Kind = 1
	Cubin Kind = 2
	LTO   Kind = 8
)

const magic = "\x50\xed\x55\xba"

type fileHeader struct {
	Magic         [4]byte
	Version, Size uint16
	ImagesSize    uint64
}

type imageHeader struct {
	Kind           Kind
	_              uint16
	Size           uint32
	StoredSize     uint64
	CompressedSize uint32
	_              [2]uint32
	Arch           uint32
	_              [2]uint32
	Flags          uint64
	_              uint64
	PlainSize      uint64
}

// An image's flags.
const (
	lz4Flag      = 1 << 13
	zstdFlag     = 1 << 15
	specificFlag = 1 << 20
	familyFlag   = 1 << 21
)

// Image is the program in one form, for one architecture.
type Image struct {
	Kind Kind
	Arch int
	// Suffix is "a" for code that needs exactly Arch, "f" for its family, or else empty.
	Suffix string

	header imageHeader
	// whole is the image as it is stored, with its header.
	whole []byte
}

var errShort = errors.New("it ends too soon, or a size in it is wrong")

// Is reports whether data starts as a fat binary does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Parse lists the images of a fat binary.
func Parse(data []byte) ([]Image, error) {
	var file fileHeader
	size, err := binary.Decode(data, binary.LittleEndian, &file)
	if err != nil || int(file.Size) != size || file.ImagesSize > uint64(len(data)-size) {
		return nil, errShort
	}
	var images []Image
	rest := data[size:][:file.ImagesSize]
	for len(rest) > 0 {
		var h imageHeader
		minHeaderSize, err := binary.Decode(rest, binary.LittleEndian, &h)
		if err != nil || int(h.Size) < minHeaderSize || int(h.Size) > len(rest) || h.StoredSize > uint64(len(rest))-uint64(h.Size) ||
			uint64(h.CompressedSize) > h.StoredSize {
			return nil, errShort
		}
		image := Image{Kind: h.Kind, Arch: int(h.Arch), header: h, whole: rest[:uint64(h.Size)+h.StoredSize]}
		if h.Flags&specificFlag != 0 {
			image.Suffix = "a"
		} else if h.Flags&familyFlag != 0 {
			image.Suffix = "f"
		}
		images = append(images, image)
		rest = rest[len(image.whole):]
	}
	return images, nil
}

// String names the image's target, such as "sm_90a".
func (i Image) String() string {
	prefix, known := map[Kind]string{PTX: "compute", Cubin: "sm", LTO: "lto"}[i.Kind]
	if !known {
		prefix = "unknown"
	}
	return fmt.Sprint(prefix, "_", i.Arch, i.Suffix)
}

// Code returns PTX or a cubin, uncompressed. Only the linker can unpack LTO-IR,
// which therefore comes as a fat binary of one image.
func (i Image) Code() (code []byte, err error) {
	h := i.header
	code = i.whole[h.Size:]
	switch {
	case i.Kind == LTO:
		file := fileHeader{[4]byte([]byte(magic)), 1, uint16(binary.Size(fileHeader{})), uint64(len(i.whole))}
		start, err := binary.Append(nil, binary.LittleEndian, file)
		return slices.Concat(start, i.whole), err
	case h.PlainSize > source.MaxBytes:
		err = fmt.Errorf("it has %d bytes, which is %w of %d MiB", h.PlainSize, source.ErrTooLarge, source.MaxBytes>>20)
	case h.Flags&lz4Flag != 0:
		code, err = decompressLZ4(code[:h.CompressedSize], int(h.PlainSize))
	case h.Flags&zstdFlag != 0:
		code, err = decompressZstd(code[:h.CompressedSize], int(h.PlainSize))
	}
	if err != nil {
		return nil, fmt.Errorf("its code for %v cannot be unpacked: %w", i, err)
	}
	if i.Kind == PTX {
		code = bytes.TrimRight(code, "\x00")
	}
	return code, nil
}
