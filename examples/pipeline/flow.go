package main

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// submitPicture submits the calls that turn one file into another, in the order
// in which a serial program would make them. Starling infers the rest from how
// each uses its data: what waits for what, and what to copy to a device and back.
//
// It returns the last task. If any call fails, that one is skipped, and has the error.
// The temporaries need no Free: they are garbage once their tasks have ended.
func submitPicture(g *runtime.Group, j job, denoising bool, on runtime.Option) (runtime.Task, error) {
	h, err := readHeader(j.input)
	if err != nil {
		return runtime.Task{}, err
	}
	label := runtime.Label(j.input) // so that a trace names the picture
	file := data.Temp[byte](h.fileSize, data.Name("file"))
	rgba := data.Temp[uint8](4*h.pixels(), data.Name("rgba"))
	runtime.Submit(g, read, readArgs{Path: j.input, File: file.Out()}, label)
	runtime.Submit(g, decode, decodeArgs{Size: h.size, File: file.In(), RGBA: rgba.Out()}, label)

	edges := submitEdges(g, h.size, rgba, denoising, on, label)

	// The PNG's length is not known yet, so the data is one element: a slice.
	png := data.Temp[[]byte](1, data.Name("png"))
	runtime.Submit(g, encode, encodeArgs{Size: h.size, Orientation: h.orientation, Edges: edges.In(), PNG: png.Out()}, label)
	return runtime.Submit(g, write, writeArgs{Path: j.output, File: png.In()}, label), nil
}

// submitEdges submits the compute stages. A temporary takes memory only where it
// is used, so on a GPU rgba is the one upload and the result the one download.
func submitEdges(g *runtime.Group, s size, rgba data.Handle[uint8], denoising bool, options ...runtime.Option) data.Handle[uint8] {
	n := s.pixels()
	plane := func(name string) data.Handle[uint8] { return data.Temp[uint8](n, data.Name(name)) }
	sharp := plane("sharp")
	smooth := plane("smooth")
	edges := plane("edges")
	counts, table := data.Temp[uint32](shades, data.Name("counts")), data.Temp[uint8](shades, data.Name("table"))

	runtime.Submit(g, grey, greyArgs{N: int32(n), RGBA: rgba.In(), Grey: sharp.Out()}, options...)
	if denoising {
		noisy := sharp
		sharp = plane("denoised")
		runtime.Submit(g, denoise, filterArgs{Width: s.width, Height: s.height, Src: noisy.In(), Dst: sharp.Out()}, options...)
	}
	runtime.Submit(g, blur, filterArgs{Width: s.width, Height: s.height, Src: sharp.In(), Dst: smooth.Out()}, options...)
	runtime.Submit(g, sobel, filterArgs{Width: s.width, Height: s.height, Src: smooth.In(), Dst: edges.Out()}, options...)
	runtime.Submit(g, zero, zeroArgs{Counts: counts.Out()}, options...)
	runtime.Submit(g, histogram, histogramArgs{N: int32(n), Pixels: edges.In(), Counts: counts.InOut()}, options...)
	runtime.Submit(g, levels, levelsArgs{Outliers: uint32(n / 100), Counts: counts.In(), Table: table.Out()}, options...)
	runtime.Submit(g, stretch, stretchArgs{N: int32(n), Table: table.In(), Pixels: edges.InOut()}, options...)
	return edges
}
