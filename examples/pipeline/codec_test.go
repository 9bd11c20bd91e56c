package main

import (
	"bytes"
	"embed"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// Go cannot write these kinds of JPEG. They are a drawn gradient, saved by libjpeg through Pillow.
// The other files are chroma444.jpg, converted by libwebp and libtiff.
//
//go:embed testdata
var foreignFiles embed.FS

func foreign(t *testing.T, name string) []byte {
	t.Helper()
	contents, err := foreignFiles.ReadFile("testdata/" + name)
	must(t, err)
	return contents
}

func TestPicturesAsPeopleSaveThem(t *testing.T) {
	t.Chdir(t.TempDir())
	source := scene(29, 19, 0)
	for name, picture := range map[string]draw.Image{
		"grey.png":     image.NewGray(source.Rect),
		"grey16.png":   image.NewGray16(source.Rect),
		"alpha.png":    image.NewNRGBA(source.Rect),
		"alpha16.png":  image.NewNRGBA64(source.Rect),
		"paletted.png": image.NewPaletted(source.Rect, color.Palette{color.Transparent, color.Black, color.NRGBA{250, 200, 100, 200}}),
		"web.gif":      image.NewPaletted(source.Rect, palette.WebSafe),
		"colour.jpg":   image.NewRGBA(source.Rect),
		"mono.jpg":     image.NewGray(source.Rect),
		"scan.tif":     image.NewGray16(source.Rect),
		"layer.TIFF":   image.NewNRGBA(source.Rect),
		"screen.bmp":   image.NewRGBA(source.Rect),
		"icon.bmp":     image.NewPaletted(source.Rect, palette.WebSafe),
		"dot.jpg":      image.NewRGBA(image.Rect(0, 0, 1, 1)),
	} {
		draw.Draw(picture, source.Rect, source, image.Point{}, draw.Src)
		save(t, "in/"+name, encoded(t, name, picture))
	}
	must(t, os.CopyFS("in", foreignFiles))
	runOnCPU(t, exitOK, "in")
	for _, name := range filesIn(t, "in") {
		t.Run(name, func(t *testing.T) {
			wantEdgesOf(t, "in/"+name, "edges/"+name[:len(name)-len(filepath.Ext(name))]+outputSuffix)
		})
	}
}

func TestPaintTakesAnyChromaSubsampling(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		picture := image.NewYCbCr(image.Rect(0, 0, 13, 7), ratio)
		for _, plane := range [][]uint8{picture.Y, picture.Cb, picture.Cr} {
			_, _ = random.Read(plane) // it never fails
		}
		canvas := image.NewRGBA(picture.Rect)
		paint(canvas, picture)
		wantSame(t, reference(canvas), reference(picture))
	}
}

func TestGIFFrameSmallerThanItsCanvas(t *testing.T) {
	t.Chdir(t.TempDir())
	frame := image.NewPaletted(image.Rect(5, 8, 20, 15), palette.Plan9)
	draw.Draw(frame, frame.Rect, scene(30, 20, 0), frame.Rect.Min, draw.Src)
	second := image.NewPaletted(image.Rect(0, 0, 30, 20), palette.Plan9)
	var file bytes.Buffer
	must(t, gif.EncodeAll(&file, &gif.GIF{
		Image: []*image.Paletted{frame, second}, Delay: []int{1, 1}, Config: image.Config{Width: 30, Height: 20},
	}))
	save(t, "x.gif", file.Bytes())
	runOnCPU(t, exitOK, "x.gif")

	want := image.NewRGBA(second.Rect)
	draw.Draw(want, frame.Rect, frame, frame.Rect.Min, draw.Src)
	wantSame(t, load(t, "edges/x.edges.png").(*image.Gray), reference(want))

	dirty := &image.RGBA{Pix: bytes.Repeat([]byte{0xFF}, len(want.Pix)), Stride: want.Stride, Rect: want.Rect}
	if paint(dirty, frame); !bytes.Equal(dirty.Pix, want.Pix) {
		t.Error("paint left part of the canvas as it was")
	}
}

func TestDrawingsOnTransparencyHaveEdges(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, ink := range []image.Image{image.Black, image.White} {
		picture := image.NewNRGBA(image.Rect(0, 0, 30, 30))
		draw.Draw(picture, image.Rect(10, 10, 20, 20), ink, image.Point{}, draw.Src)
		save(t, "x.png", encoded(t, ".png", picture))
		runOnCPU(t, exitOK, "x.png")
		edges := load(t, "edges/x.edges.png").(*image.Gray)
		if border, inside := edges.GrayAt(10, 15).Y, edges.GrayAt(15, 15).Y; border < 128 || inside != 0 {
			t.Errorf("a square of %v has a border of %d and an inside of %d", ink.At(0, 0), border, inside)
		}
	}
}
