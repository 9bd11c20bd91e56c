package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

// exifPrefix comes before the metadata in a JPEG. Some programs also write it in a PNG or a WebP.
const exifPrefix = "Exif\x00\x00"

// readOrientation finds a picture's EXIF orientation, which package image ignores.
// Like a viewer, it takes damaged metadata for none.
func readOrientation(file *io.SectionReader, format string) orientation {
	var exif io.ReaderAt
	switch format {
	case "jpeg":
		exif = exifOfJPEG(bufio.NewReader(file))
	case "png":
		exif = exifOfPNG(file)
	case "webp":
		exif = exifOfWebP(file)
	case "tiff":
		exif = file
	}
	if exif == nil {
		return orientation{}
	}
	return exifOrientations[readTags(exif)[tagOrientation]]
}

func exifOfJPEG(file *bufio.Reader) io.ReaderAt {
	const firstRestart, startOfImage, startOfScan, app1 = 0xD0, 0xD8, 0xDA, 0xE1
	for {
		marker, err := nextMarker(file)
		if err != nil || marker == startOfScan {
			return nil
		}
		if firstRestart <= marker && marker <= startOfImage { // these have no length and no body
			continue
		}
		var length uint16
		if binary.Read(file, binary.BigEndian, &length) != nil || length < 2 {
			return nil
		}
		body := make([]byte, length-2)
		if _, err := io.ReadFull(file, body); err != nil {
			return nil
		}
		if exif, ok := bytes.CutPrefix(body, []byte(exifPrefix)); ok && marker == app1 {
			return bytes.NewReader(exif)
		}
	}
}

// nextMarker passes over fill bytes, which are 0xFF, and over stray ones, as the JPEG decoder does.
func nextMarker(file io.ByteReader) (byte, error) {
	var previous byte
	for {
		b, err := file.ReadByte()
		if err != nil || previous == 0xFF && b != 0xFF && b != 0 {
			return b, err
		}
		previous = b
	}
}

// exifOfPNG looks through all the chunks, since some programs put the metadata after the pixels.
func exifOfPNG(file io.ReaderAt) io.ReaderAt {
	const signatureSize, checksumSize = 8, 4
	var head [8]byte
	for at := int64(signatureSize); ; {
		if _, err := file.ReadAt(head[:], at); err != nil {
			return nil
		}
		at += int64(len(head))
		length := int64(binary.BigEndian.Uint32(head[:]))
		switch string(head[4:]) {
		case "eXIf":
			return exifInChunk(file, at, length)
		case "IEND", "\x00\x00\x00\x00": // the end, or a part of the file that was never written
			return nil
		}
		at += length + checksumSize
	}
}

func exifOfWebP(file io.ReaderAt) io.ReaderAt {
	const signatureSize = 12
	var head [8]byte
	for at := int64(signatureSize); ; {
		if _, err := file.ReadAt(head[:], at); err != nil {
			return nil
		}
		at += int64(len(head))
		length := int64(binary.LittleEndian.Uint32(head[4:]))
		switch string(head[:4]) {
		case "EXIF":
			return exifInChunk(file, at, length)
		case "\x00\x00\x00\x00": // a part of the file that was never written
			return nil
		}
		at += length + length%2
	}
}

func exifInChunk(file io.ReaderAt, at, length int64) io.ReaderAt {
	const n = int64(len(exifPrefix))
	var start [n]byte
	if _, err := file.ReadAt(start[:], at); err == nil && length >= n && string(start[:]) == exifPrefix {
		return io.NewSectionReader(file, at+n, length-n)
	}
	return io.NewSectionReader(file, at, length)
}
