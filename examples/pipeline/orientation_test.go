package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// directory is a TIFF file without pixels, or EXIF metadata.
func directory(t *testing.T, order binary.ByteOrder, tags map[uint16]uint16) []byte {
	t.Helper()
	file := bytes.NewBufferString(map[binary.ByteOrder]string{binary.LittleEndian: "II", binary.BigEndian: "MM"}[order])
	fields := []any{uint16(42), uint32(8), uint16(len(tags))}
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		fields = append(fields, tag, uint16(3), uint32(1), tags[tag], uint16(0))
	}
	for _, field := range fields {
		must(t, binary.Write(file, order, field))
	}
	return file.Bytes()
}

func exif(t *testing.T, order binary.ByteOrder, value uint16) []byte {
	t.Helper()
	return directory(t, order, map[uint16]uint16{256: 3, 274: value})
}

// jpegWith puts a JFIF segment, the padding and then an EXIF segment at the start of a JPEG.
func jpegWith(plain []byte, padding string, exif []byte) []byte {
	const jfif = "\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"
	return slices.Concat(plain[:2], []byte(jfif+padding), []byte{0xFF, 0xE1, 0, byte(8 + len(exif))}, []byte("Exif\x00\x00"), exif, plain[2:])
}

func pngWith(plain []byte, at int, exif []byte) []byte {
	chunk := slices.Concat([]byte{0, 0, 0, byte(len(exif))}, []byte("eXIf"), exif)
	return slices.Concat(plain[:at], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])), plain[at:])
}

func webpWith(plain, exif []byte) []byte {
	file := slices.Concat(plain, []byte("odd \x01\x00\x00\x00x\x00EXIF"), []byte{byte(len(exif)), 0, 0, 0}, exif)
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-8))
	return file
}

// turnedFiles must each be turned clockwise by a quarter, which is orientation 6.
func turnedFiles(t *testing.T) map[string][]byte {
	t.Helper()
	const afterHeader, endSize = 33, 12
	turn := exif(t, binary.BigEndian, 6)
	plainJPEG := encoded(t, ".jpg", scene(23, 17, 0))
	plainPNG := encoded(t, ".png", scene(23, 17, 0))
	return map[string][]byte{
		"fill.jpg":     jpegWith(plainJPEG, "\xff", turn),
		"fills.jpg":    jpegWith(plainJPEG, "\xff\xff\xff\xff", turn),
		"stray.jpg":    jpegWith(plainJPEG, "\x00\xff\x00x", turn),
		"early.png":    pngWith(plainPNG, afterHeader, turn),
		"late.png":     pngWith(plainPNG, len(plainPNG)-endSize, turn),
		"prefixed.png": pngWith(plainPNG, afterHeader, append([]byte("Exif\x00\x00"), turn...)),
		"photo.webp":   webpWith(foreign(t, "alpha.webp"), turn),
		"scan.tif":     bytes.Replace(foreign(t, "lzw.tif"), exif(t, binary.LittleEndian, 1)[22:], exif(t, binary.LittleEndian, 6)[22:], 1),
	}
}

func TestOrientationInEachFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, contents := range turnedFiles(t) {
		t.Run(name, func(t *testing.T) {
			save(t, name, contents)
			stored := load(t, name)
			w, h := stored.Bounds().Dx(), stored.Bounds().Dy()
			shown := image.NewRGBA(image.Rect(0, 0, h, w))
			for y := range w {
				for x := range h {
					shown.Set(x, y, stored.At(y, h-1-x))
				}
			}
			runOnCPU(t, exitOK, name)
			wantSame(t, load(t, "edges/"+strings.TrimSuffix(name, filepath.Ext(name))+outputSuffix).(*image.Gray), reference(shown))
		})
	}
}

func TestEdgeMapsAreUpright(t *testing.T) {
	const w, h = 23, 17
	t.Chdir(t.TempDir())
	plain := encoded(t, ".jpg", scene(w, h, 0))
	// Each gives the stored pixel that a viewer shows at (x, y).
	for value, storedAt := range map[uint16]func(x, y int) (int, int){
		1: func(x, y int) (int, int) { return x, y },
		2: func(x, y int) (int, int) { return w - 1 - x, y },
		3: func(x, y int) (int, int) { return w - 1 - x, h - 1 - y },
		4: func(x, y int) (int, int) { return x, h - 1 - y },
		5: func(x, y int) (int, int) { return y, x },
		6: func(x, y int) (int, int) { return y, h - 1 - x },
		7: func(x, y int) (int, int) { return w - 1 - y, h - 1 - x },
		8: func(x, y int) (int, int) { return w - 1 - y, x },
	} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			save(t, "x.jpg", jpegWith(plain, "", exif(t, order, value)))
			stored, shown := load(t, "x.jpg"), image.NewRGBA(image.Rect(0, 0, w, h))
			if value >= 5 {
				shown = image.NewRGBA(image.Rect(0, 0, h, w))
			}
			for y := range shown.Rect.Dy() {
				for x := range shown.Rect.Dx() {
					shown.Set(x, y, stored.At(storedAt(x, y)))
				}
			}
			runOnCPU(t, exitOK, "x.jpg")
			wantSame(t, load(t, "edges/x.edges.png").(*image.Gray), reference(shown))
		}
	}
}

func TestDamagedEXIFMeansNoOrientation(t *testing.T) {
	turn := exif(t, binary.BigEndian, 6)
	for format, file := range map[string][]byte{
		"jpeg": jpegWith([]byte{0xFF, 0xD8}, "", turn),
		"png":  pngWith(make([]byte, 8), 8, turn)[:16+len(turn)], // without its checksum
		"webp": webpWith(make([]byte, 12), turn),
		"tiff": turn,
	} {
		for n := range len(file) + 1 {
			got := readOrientation(io.NewSectionReader(bytes.NewReader(file), 0, int64(n)), format)
			if found := got != (orientation{}); found != (n == len(file)) {
				t.Errorf("the first %d of a %s's %d bytes give %+v", n, format, len(file), got)
			}
		}
	}
	binary.BigEndian.PutUint32(turn[4:], 1<<32-1)
	if got := readTags(bytes.NewReader(turn)); got != nil {
		t.Errorf("a directory beyond the end gives %+v", got)
	}
}
