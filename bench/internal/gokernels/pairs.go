// Package gokernels has kernels that are written in Go, as a user would write them and with no tuning. Beside each
// is the same algorithm in CUDA C++ and OpenCL C, with 32-bit indices and no bounds checks, and a plain Go loop.
package gokernels

import (
	"context"
	_ "embed"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// A Pair is two codelets that do the same work, on any back end.
type Pair[A any] struct{ InGo, ByHand *codelet.Codelet[A] }

// The pairs.
var (
	Copy      = pair(duplicateKernel, copyLoop, byHand[CopyArgs]{name: "duplicate", launch: inGroups[CopyArgs]})
	Triad     = pair(triadKernel, triadLoop, byHand[TriadArgs]{name: "triad", launch: inGroups[TriadArgs]})
	Axpy      = pair(axpyKernel, axpyLoop, byHand[AxpyArgs]{name: "axpy"}) // with no hook, as the cheapest task that there is
	Dot       = pair(dotKernel, dotLoop, byHand[DotArgs]{name: "dot_product", launch: launchDot})
	Diffuse   = pair(diffuseKernel, diffuseLoop, byHand[StepArgs]{name: "diffuse", launch: launchDiffuse, strided: true})
	Histogram = pair(histogramKernel, histogramLoop, byHand[HistogramArgs]{name: "histogram", launch: launchHistogram})
	Multiply  = pair(multiplyKernel, multiplyLoop, byHand[MultiplyArgs]{name: "multiply", launch: launchMultiply})
	Attract   = pair(attractKernel, attractLoop, byHand[AttractArgs]{name: "attract", launch: launchAttract, fastMath: true})
	Untiled   = pair(multiplyUntiledKernel, multiplyUntiledLoop, byHand[MultiplyArgs]{name: "multiply_untiled", launch: launchUntiled})
	Blur      = pair(blurKernel, blurLoop, byHand[BlurArgs]{name: "blur", launch: launchBlur})
	Sparse    = pair(multiplySparseKernel, multiplySparseLoop, byHand[SparseArgs]{name: "multiply_sparse", launch: launchSparse})
)

var (
	//go:embed by_hand.cu
	cudaSource string
	//go:embed by_hand.cl
	openCLSource string
)

// byHand is a kernel of both those sources.
type byHand[A any] struct {
	name              string
	launch            func(A, *codelet.Launch)
	strided, fastMath bool
}

func pair[A any](inGo codelet.Impl[A], loop func(A), k byHand[A]) Pair[A] {
	forCUDA := &cuda.Program{Source: cudaSource, Options: cuda.Options{CXX: cuda.CXXOptions{FastMath: k.fastMath}}}
	forOpenCL := &opencl.Program{Source: openCLSource, Options: opencl.Options{FastMath: k.fastMath}}
	return Pair[A]{
		InGo: codelet.New(k.name+" in Go", inGo),
		ByHand: codelet.New(k.name+" by hand",
			cpu.Func(func(_ context.Context, a A) error {
				loop(a)
				return nil
			}),
			cuda.Kernel[A]{Name: k.name, Program: forCUDA, Launch: k.launch, Strided: k.strided},
			opencl.Kernel[A]{Name: k.name, Program: forOpenCL, Launch: k.launch, Strided: k.strided},
		),
	}
}

// groupSize is the sources' GROUP.
const groupSize = 256

func inGroups[A any](_ A, l *codelet.Launch) { l.GroupSize(groupSize) }

func launchDot(a DotArgs, l *codelet.Launch) {
	const mostGroups = 1024
	l.Range(min(a.X.Len(), mostGroups*groupSize))
	l.GroupSize(groupSize)
	l.Args(a.X, a.Y, a.Sum, int32(a.X.Len()))
}

func launchDiffuse(a StepArgs, l *codelet.Launch) {
	l.Range(a.Tile.Size(1), a.Tile.Size(0))
	l.GroupSize(64, 4)
	l.Args(
		a.Around, int32(a.Around.Offset()), int32(a.Around.Stride(0)),
		a.Tile, int32(a.Tile.Offset()), int32(a.Tile.Stride(0)),
		int32(a.Tile.Size(0)), int32(a.Tile.Size(1)),
	)
}

func launchHistogram(a HistogramArgs, l *codelet.Launch) {
	l.Range((a.Pixels.Len() + chunk - 1) / chunk * groupSize)
	l.GroupSize(groupSize)
	l.Args(a.Pixels, a.Bins, int32(a.Pixels.Len()))
}

func launchMultiply(a MultiplyArgs, l *codelet.Launch) {
	l.Range(a.C.Size(1), a.C.Size(0))
	l.GroupSize(tile, tile)
	l.Args(a.A, a.B, a.C, int32(a.C.Size(0)), int32(a.C.Size(1)), int32(a.A.Size(1)))
}

func launchAttract(a AttractArgs, l *codelet.Launch) {
	l.Range(a.Bodies.Len())
	l.GroupSize(groupSize)
	l.Args(a.Bodies, a.Pulls, int32(a.Bodies.Len()))
}

func launchUntiled(a MultiplyArgs, l *codelet.Launch) {
	l.Range(a.C.Size(1), a.C.Size(0))
	l.GroupSize(32, 8)
	l.Args(a.A, a.B, a.C, int32(a.C.Size(0)), int32(a.C.Size(1)), int32(a.A.Size(1)))
}

func launchBlur(a BlurArgs, l *codelet.Launch) {
	l.Range(a.Image.Size(1), a.Image.Size(0))
	l.GroupSize(32, 8)
	l.Args(a.Radius, a.Image, a.Sums, int32(a.Image.Size(0)), int32(a.Image.Size(1)))
}

func launchSparse(a SparseArgs, l *codelet.Launch) {
	l.Range(a.Y.Len())
	l.GroupSize(groupSize)
	l.Args(a.Starts, a.Columns, a.Values, a.X, a.Y, int32(a.Y.Len()))
}
