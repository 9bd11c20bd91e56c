package kernels

import (
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/suites/cudatext"
)

func TestTheKernelsCompileForCUDA(t *testing.T) {
	cudatext.MustCompile(t,
		codelet.New("sum", Sum[float32, float64]()), codelet.New("dot", Dot[uint64, uint64]()), codelet.New("first", First[uint64]()),
		codelet.New("scan", Scan[float64, float64]()), codelet.New("filter", Filter[uint64]()), codelet.New("histogram", Histogram[float64]()),
		codelet.New("wide", WideHistogram[uint32]()), codelet.New("pass", Pass[uint64, uint64]()), codelet.New("few", SortFew[uint64, uint32]()),
		codelet.New("narrow", Narrow[uint32]()), codelet.New("gather", Gather[uint32]()), codelet.New("transpose", Transpose[uint64]()),
		codelet.New("product", Product[float64]()), codelet.New("vector", VectorProduct[uint32]()),
		codelet.New("factor", Factor[float32]()), codelet.New("solve", Solve[float64]()), codelet.New("update", Update[float64]()))
}
