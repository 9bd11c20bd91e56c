package main

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/worker/cpu"
)

// These codelets compute, so they are Funcs and take turns on the cores.

type decodeArgs struct {
	Size size
	File data.In[byte]
	RGBA data.Out[uint8]
}

var decode = codelet.New("decode", cpu.Func(func(_ context.Context, a decodeArgs) error {
	picture, _, err := image.Decode(newDecoderInput(bytes.NewReader(a.File.Slice()), a.File.Len()))
	if err != nil {
		return explainDecoding(err)
	}
	paint(&image.RGBA{Pix: a.RGBA.Slice(), Stride: 4 * int(a.Size.width), Rect: a.Size.rect()}, picture)
	return nil
}))

// paint sets every pixel of canvas, as an Out requires.
func paint(canvas *image.RGBA, picture image.Image) {
	area := picture.Bounds().Intersect(canvas.Rect)
	if area != canvas.Rect { // a GIF's first frame may leave part transparent
		clear(canvas.Pix)
	}
	paletted, ok := picture.(*image.Paletted)
	if !ok {
		draw.Draw(canvas, area, picture, area.Min, draw.Src)
		return
	}
	// Package draw has a fast path for the other common types, but not for this one.
	var palette [256][4]uint8
	for i, entry := range paletted.Palette {
		c := color.RGBAModel.Convert(entry).(color.RGBA)
		palette[i] = [4]uint8{c.R, c.G, c.B, c.A}
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := canvas.Pix[canvas.PixOffset(area.Min.X, y):]
		for x, index := range paletted.Pix[paletted.PixOffset(area.Min.X, y):][:area.Dx()] {
			*(*[4]uint8)(row[4*x:]) = palette[index]
		}
	}
}

type encodeArgs struct {
	Size        size
	Orientation orientation
	Edges       data.In[uint8]
	PNG         data.Out[[]byte]
}

var encode = codelet.New("encode", cpu.Func(func(_ context.Context, a encodeArgs) error {
	// The filters are symmetric, so turning can wait until a pixel is one byte.
	edges := a.Orientation.upright(&image.Gray{Pix: a.Edges.Slice(), Stride: int(a.Size.width), Rect: a.Size.rect()})
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, edges)
	a.PNG.Slice()[0] = file.Bytes()
	return err
}))
