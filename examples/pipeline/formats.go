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

func explainDecoding(err error) error {
	if errors.Is(err, image.ErrFormat) {
		return errors.New("it is not a " + formatNames + " picture")
	}
	return fmt.Errorf("it cannot be decoded: %w", err)
}
