package child

import (
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

type touchArgs struct {
	N uint32
	P data.InOut[uint32]
}

// touch changes every word, so that the checksum shows any that did not make the trip.
var touch = codelet.New("touch",
	opencl.Kernel[touchArgs]{Name: "touch", Source: `kernel void touch(uint n, global uint *p) {
		uint i = get_global_id(0);
		if (i < n) p[i] += i;
	}`},
	cuda.Kernel[touchArgs]{Name: "touch", Source: `extern "C" __global__ void touch(unsigned n, unsigned *p) {
		unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
		if (i < n) p[i] += i;
	}`},
)

// transfer times one slice's upload, one kernel and the download. The warm-up
// leaves Starling with its device and staging memory, as the peer has its buffer.
func transfer(b *bench) error {
	if err := b.rt.Prepare(b.ctx, touch, runtime.On(b.on)); err != nil {
		return err
	}
	n := (b.numbers[0] + 3) / 4
	var words []uint32
	if b.word == "locked" {
		locked, release, err := runtime.PageLocked[uint32](b.rt, n)
		if err != nil {
			return err
		}
		defer release()
		words = locked
	} else {
		words = make([]uint32, n)
	}
	for i := range words {
		words[i] = ^uint32(i)
	}
	return b.warmThenSample(b.numbers[1], func() (Sample, error) {
		g, began := b.rt.Group(b.ctx), time.Now()
		defer g.Close()
		runtime.Submit(g, touch, touchArgs{uint32(n), data.Wrap(words).InOut()}, runtime.On(b.on))
		err := g.Wait()
		took, sum := time.Since(began), uint64(0)
		for i, word := range words {
			sum += uint64(word) * uint64(i+1)
		}
		return Sample{Figures: figures{"gb_per_s": 2 * 4 * float64(n) / float64(took)}, Checksum: checksum(sum), Version: b.model(touch)}, err
	})
}
