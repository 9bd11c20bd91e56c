package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
)

const (
	// maxPixels admits a 200-megapixel camera, and lets kernels index with an int32.
	maxPixels   = 250_000_000
	maxFileSize = 2_000_000_000
)

type size struct{ width, height int32 }

func (s size) pixels() int           { return int(s.width) * int(s.height) }
func (s size) rect() image.Rectangle { return image.Rect(0, 0, int(s.width), int(s.height)) }

// header is what can be known about a picture without the memory to decode it.
type header struct {
	size
	orientation orientation
	fileSize    int
}

func readHeader(path string) (header, error) {
	// Stat comes first, because opening a pipe would wait for a writer.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return header{}, err
	case !info.Mode().IsRegular():
		return header{}, errors.New("it is not a regular file")
	case info.Size() == 0:
		return header{}, errors.New("it is empty")
	case info.Size() > maxFileSize:
		return header{}, fmt.Errorf("it has %d bytes, and the limit is %d GB", info.Size(), maxFileSize/1_000_000_000)
	}
	file, err := os.Open(path)
	if err != nil {
		return header{}, err
	}
	defer file.Close() //nolint:errcheck // it is only read

	config, format, err := image.DecodeConfig(newDecoderInput(file, int(info.Size())))
	switch pixels := int64(config.Width) * int64(config.Height); {
	case err != nil:
		return header{}, explainDecoding(err)
	case pixels == 0:
		return header{}, errors.New("it has no pixels")
	case pixels > maxPixels:
		return header{}, fmt.Errorf("it has %d x %d pixels, and the limit is %d megapixels", config.Width, config.Height, maxPixels/1_000_000)
	}
	if err := checkKind(file, format); err != nil {
		return header{}, err
	}
	return header{
		size:        size{int32(config.Width), int32(config.Height)},
		orientation: readOrientation(io.NewSectionReader(file, 0, info.Size()), format),
		fileSize:    int(info.Size()),
	}, nil
}
