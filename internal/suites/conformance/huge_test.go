package conformance

import (
	"bytes"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/backends"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

type doubleBytesArgs struct {
	From data.In[uint8]
	To   data.Out[uint8]
}

var doubleBytes = codelet.New("double bytes",
	opencl.Kernel[doubleBytesArgs]{Name: "twice", Source: `kernel void twice(global const uchar *from, global uchar *to) {
		to[get_global_id(0)] = 2 * from[get_global_id(0)];
	}`},
	cuda.Kernel[doubleBytesArgs]{Name: "twice", Source: `__global__ void twice(const unsigned char *from, unsigned char *to) {
		int i = blockIdx.x * blockDim.x + threadIdx.x;
		to[i] = 2 * from[i];
	}`})

// Drivers have counted offsets in 31 or 32 bits. The matrix takes 4.6 GiB of the card.
func TestViewsFarIntoHugeData(t *testing.T) {
	backends.Each(t, func(r backends.Rig) {
		if r.Backend == "cpu" || r.Emulated || !testenv.Long() {
			r.Skip("it needs a GPU, and STARLING_TEST_LONG=1")
		}
		if err := r.Runtime.Prepare(r.Context(), doubleBytes); err != nil {
			r.Fatal(err)
		}
		const rows, columns, side = 70001, 70003, 5
		g, on := r.Runtime.Group(r.Context()), runtime.On(r.Backend)
		defer g.Close()
		matrix := data.New[uint8](rows*columns, data.Shape(rows, columns))
		runtime.Fill(g, matrix, 1, on)
		// These rows are around 2 GiB, around 4 GiB, and at the end.
		for _, row := range []int{1<<31/columns - 2, 1<<32/columns - 2, rows - side} {
			tiles := func(from, to int) data.Handle[uint8] {
				return matrix.Part(data.Span{From: row, To: row + side}, data.Span{From: 3 + from*side, To: 3 + to*side})
			}
			runtime.Fill(g, tiles(1, 2), 7, on)
			runtime.Copy(g, tiles(2, 3), tiles(1, 2), on)
			runtime.Submit(g, doubleBytes, doubleBytesArgs{tiles(2, 3).In(), tiles(3, 4).Out()}, on)
			if err := runtime.Write(g, tiles(4, 5), bytes.Repeat([]byte{20}, side*side)); err != nil {
				r.Fatal(err)
			}
			runtime.Submit(g, doubleBytes, doubleBytesArgs{tiles(4, 5).In(), tiles(5, 6).Out()}, on)

			var want []byte
			for _, value := range []byte{1, 7, 7, 14, 20, 40, 1} {
				want = append(want, bytes.Repeat([]byte{value}, side)...)
			}
			got := make([]byte, side*len(want))
			if err := runtime.Read(g, tiles(0, 7), got); err != nil || !bytes.Equal(got, bytes.Repeat(want, side)) {
				r.Fatalf("from row %d: got %v, %v", row, got, err)
			}
		}
	})
}
