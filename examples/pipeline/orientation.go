package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
)

// orientation says how to show a picture that a camera stored as its sensor lay:
// reverse the stored axes as marked, and then perhaps swap them.
type orientation struct{ reverseX, reverseY, swap bool }

// exifOrientations has the values of the EXIF tag that ask for a change.
var exifOrientations = map[uint16]orientation{
	2: {reverseX: true},
	3: {reverseX: true, reverseY: true},
	4: {reverseY: true},
	5: {swap: true},
	6: {reverseY: true, swap: true},
	7: {reverseX: true, reverseY: true, swap: true},
	8: {reverseX: true, swap: true},
}

func (o orientation) upright(stored *image.Gray) *image.Gray {
	if o == (orientation{}) {
		return stored
	}
	w, h := stored.Rect.Dx(), stored.Rect.Dy()
	bounds := stored.Rect
	start := 0
	stepX := 1
	stepY := w
	if o.swap {
		bounds = image.Rect(0, 0, h, w)
		stepX = h
		stepY = 1
	}
	if o.reverseX {
		start, stepX = start+(w-1)*stepX, -stepX
	}
	if o.reverseY {
		start, stepY = start+(h-1)*stepY, -stepY
	}
	shown := image.NewGray(bounds)
	for y := range h {
		for x, shade := range stored.Pix[y*stored.Stride:][:w] {
			shown.Pix[start+x*stepX+y*stepY] = shade
		}
	}
	return shown
}

// readOrientation finds a JPEG's EXIF orientation, which package image ignores.
// Like a viewer, it takes damaged metadata for none.
func readOrientation(file io.Reader) orientation {
	const startOfImage, app1, startOfScan = 0xFFD8, 0xFFE1, 0xFFDA
	var magic uint16
	if binary.Read(file, binary.BigEndian, &magic) != nil || magic != startOfImage {
		return orientation{}
	}
	var segment struct{ Marker, Length uint16 }
	for binary.Read(file, binary.BigEndian, &segment) == nil && segment.Marker != startOfScan && segment.Length >= 2 {
		body := make([]byte, segment.Length-2)
		if _, err := io.ReadFull(file, body); err != nil {
			break
		}
		if tiff, ok := bytes.CutPrefix(body, []byte("Exif\x00\x00")); ok && segment.Marker == app1 {
			return orientationInTIFF(tiff)
		}
	}
	return orientation{}
}

func orientationInTIFF(tiff []byte) orientation {
	const headerSize, entrySize, orientationTag = 8, 12, 0x0112
	if len(tiff) < headerSize {
		return orientation{}
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(order.Uint32(tiff[4:]), uint32(len(tiff)-2)):]
	count, entries := order.Uint16(directory), directory[2:]
	for ; count > 0 && len(entries) >= entrySize; count, entries = count-1, entries[entrySize:] {
		if order.Uint16(entries) == orientationTag {
			return exifOrientations[order.Uint16(entries[8:])]
		}
	}
	return orientation{}
}
