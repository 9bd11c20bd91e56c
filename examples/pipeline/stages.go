package main

import (
	_ "embed"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// Each compute stage is a struct of arguments, which are also its kernels'
// parameters, and an implementation for each back end. All use only integers,
// so that they give the same bytes.

var (
	//go:embed kernels/stages.cl
	openclC string
	//go:embed kernels/stages.cu
	cudaCXX string
	//go:embed kernels/grey.ll
	greyNVVM string
	//go:embed kernels/zero.ptx
	zeroPTX string
)

func computeStages(denoising bool) []codelet.Any {
	stages := []codelet.Any{grey, blur, sobel, zero, histogram, levels, stretch}
	if denoising {
		return append(stages, denoise)
	}
	return stages
}

// shades is the number of values that a grey pixel can have.
const shades = 256

// launchItems asks for n work-items or a few more, in whole groups, so kernels
// check their index. Left to divide a prime n exactly, groups would have one item.
// The range has one dimension because CUDA's second is too short for a tall strip.
func launchItems(l *codelet.Launch, n int) {
	l.Range(n)
	l.GroupSize(shades) // the histogram kernels need an item for each shade
}

type greyArgs struct {
	N    int32
	RGBA data.In[uint8] // four bytes a pixel, with alpha premultiplied
	Grey data.Out[uint8]
}

func (a greyArgs) launch(l *codelet.Launch) { launchItems(l, a.Grey.Len()) }

// grey takes each pixel's luma. Behind transparent ones it puts mid-grey, against
// which both black and white drawings have edges.
var grey = codelet.New("grey",
	cpu.Func(greyOnCPU),
	opencl.Kernel[greyArgs]{Name: "grey", Source: openclC, Launch: greyArgs.launch},
	cuda.Kernel[greyArgs]{Name: "grey", NVVM: greyNVVM, Launch: greyArgs.launch},
)

// filterArgs serves the stages that read a pixel's neighbours. Beyond the border
// they repeat the nearest pixel, so that the border is not an edge.
type filterArgs struct {
	Width, Height int32
	Src           data.In[uint8]
	Dst           data.Out[uint8]
}

func (a filterArgs) launch(l *codelet.Launch) { launchItems(l, a.Dst.Len()) }

// blur is a 5x5 binomial filter, which keeps noise from passing for edges.
var blur = codelet.New("blur",
	cpu.Func(blurOnCPU),
	opencl.Kernel[filterArgs]{Name: "blur", Source: openclC, Launch: filterArgs.launch},
	cuda.Kernel[filterArgs]{Name: "blur", Source: cudaCXX, Launch: filterArgs.launch},
)

// sobel measures the gradient, as (|gx| + |gy|) / 4.
var sobel = codelet.New("sobel",
	cpu.Func(sobelOnCPU),
	opencl.Kernel[filterArgs]{Name: "sobel", Source: openclC, Launch: filterArgs.launch},
	cuda.Kernel[filterArgs]{Name: "sobel", Source: cudaCXX, Launch: filterArgs.launch},
)

type zeroArgs struct {
	Counts data.Out[uint32]
}

// zero clears a histogram, for new data is undefined. It needs no launch hook:
// the default is a work-item for each element.
var zero = codelet.New("zero",
	cpu.Func(zeroOnCPU),
	opencl.Kernel[zeroArgs]{Name: "zero", Source: openclC},
	cuda.Kernel[zeroArgs]{Name: "zero", PTX: zeroPTX},
)

type histogramArgs struct {
	N      int32
	Pixels data.In[uint8]
	Counts data.InOut[uint32]
}

// launch gives each item many pixels, so that few groups contend for the totals.
func (a histogramArgs) launch(l *codelet.Launch) { launchItems(l, a.Pixels.Len()/64+1) }

// histogram adds up the pixels of each shade.
var histogram = codelet.New("histogram",
	cpu.Func(histogramOnCPU),
	opencl.Kernel[histogramArgs]{Name: "histogram", Source: openclC, Launch: histogramArgs.launch},
	cuda.Kernel[histogramArgs]{Name: "histogram", Source: cudaCXX, Launch: histogramArgs.launch},
)

type levelsArgs struct {
	Outliers uint32 // how many pixels to disregard at each end
	Counts   data.In[uint32]
	Table    data.Out[uint8]
}

// levels makes the table that spreads the shades in use from black to white. It
// is too small to need a GPU, but running there saves a round trip to the host.
var levels = codelet.New("levels",
	cpu.Func(levelsOnCPU),
	opencl.Kernel[levelsArgs]{Name: "levels", Source: openclC},
	cuda.Kernel[levelsArgs]{Name: "levels", Source: cudaCXX},
)

type stretchArgs struct {
	N      int32
	Table  data.In[uint8]
	Pixels data.InOut[uint8]
}

func (a stretchArgs) launch(l *codelet.Launch) { launchItems(l, a.Pixels.Len()) }

// stretch passes each pixel through the table.
var stretch = codelet.New("stretch",
	cpu.Func(stretchOnCPU),
	opencl.Kernel[stretchArgs]{Name: "stretch", Source: openclC, Launch: stretchArgs.launch},
	cuda.Kernel[stretchArgs]{Name: "stretch", Source: cudaCXX, Launch: stretchArgs.launch},
)
