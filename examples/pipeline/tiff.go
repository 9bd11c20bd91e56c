package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagPlanarLayout    = 284
	tagTileWidth       = 322
	tagTileLength      = 323
)

// readTags returns the tags that hold one integer, from the first directory of a TIFF file
// or of EXIF metadata, which has the same form. A damaged directory has none.
func readTags(tiff io.ReaderAt) map[uint16]uint32 {
	const typeByte, typeShort, typeLong = 1, 3, 4
	var head [8]byte
	if _, err := tiff.ReadAt(head[:], 0); err != nil {
		return nil
	}
	var order binary.ByteOrder = binary.BigEndian
	if head[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := bufio.NewReader(io.NewSectionReader(tiff, int64(order.Uint32(head[4:])), math.MaxUint32))
	var count uint16
	if binary.Read(directory, order, &count) != nil {
		return nil
	}
	entries := make([]struct {
		Tag, Type uint16
		Count     uint32
		Value     [4]byte
	}, count)
	if binary.Read(directory, order, entries) != nil {
		return nil
	}
	tags := map[uint16]uint32{}
	for _, entry := range entries {
		switch {
		case entry.Count != 1:
		case entry.Type == typeByte:
			tags[entry.Tag] = uint32(entry.Value[0])
		case entry.Type == typeShort:
			tags[entry.Tag] = uint32(order.Uint16(entry.Value[:]))
		case entry.Type == typeLong:
			tags[entry.Tag] = order.Uint32(entry.Value[:])
		}
	}
	return tags
}

// checkTIFF refuses what package tiff would misread, and tiles that are too large, since it unpacks each one whole.
func checkTIFF(file io.ReaderAt) error {
	const separatePlanes = 2
	tags := readTags(file)
	if tags[tagPlanarLayout] == separatePlanes && tags[tagSamplesPerPixel] > 1 {
		return errors.New("it keeps each colour in a separate plane: save it with the colours interleaved")
	}
	if width, height := tags[tagTileWidth], tags[tagTileLength]; uint64(width)*uint64(height) > maxPixels {
		return fmt.Errorf("its tiles have %d x %d pixels, and the limit is %d megapixels", width, height, maxPixels/1_000_000)
	}
	return nil
}
