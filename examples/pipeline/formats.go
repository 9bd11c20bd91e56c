package main

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"
	"io"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

const formatNames = "JPEG, PNG, GIF, WebP, TIFF or BMP"

var pictureExtensions = []string{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".webp", ".tif", ".tiff", ".bmp"}

// decoderInput reaches a decoder as it is, because it has the Peek that package image wants.
// Without its ReadAt, the TIFF decoder would copy the whole file to find a header at the end.
type decoderInput struct {
	*bufio.Reader
	io.ReaderAt
}

func newDecoderInput(file io.ReaderAt, size int) decoderInput {
	return decoderInput{bufio.NewReader(io.NewSectionReader(file, 0, int64(size))), file}
}

// checkKind refuses the kinds of a format that its decoder would misread, or would call damaged.
func checkKind(file io.ReaderAt, format string) error {
	switch {
	case format == "tiff":
		return checkTIFF(file)
	case format == "webp" && isAnimatedWebP(file):
		return errors.New("it is an animated WebP: save one frame as a picture")
	}
	return nil
}

func isAnimatedWebP(file io.ReaderAt) bool {
	const firstChunk, flags, animated = 12, 8, 1 << 1
	var chunk [flags + 1]byte
	_, err := file.ReadAt(chunk[:], firstChunk)
	return err == nil && string(chunk[:4]) == "VP8X" && chunk[flags]&animated != 0
}

func explainDecoding(err error) error {
	if errors.Is(err, image.ErrFormat) {
		return errors.New("it is not a " + formatNames + " picture")
	}
	return fmt.Errorf("it cannot be decoded: %w", err)
}
