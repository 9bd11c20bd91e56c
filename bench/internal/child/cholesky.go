package child

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/examples/cholesky/matrix"
	"github.com/starling-go/starling/examples/cholesky/tiled"
	"github.com/starling-go/starling/runtime"
)

func cholesky(b *bench) error {
	if b.word == "float32" {
		return factor[float32](b)
	}
	return factor[float64](b)
}

// factor times the example's factorisation from the first Submit until the
// factor is back in the host's memory. Only the tiles of one triangle travel.
func factor[T tiled.Float](b *bench) error {
	n := b.numbers[0]
	tile := b.numbers[2]
	on := runtime.On(b.on)
	if err := tiled.Prepare[T](b.ctx, b.rt, on); err != nil {
		return err
	}
	version := fmt.Sprintf("%s, tiles of %d", b.model(tiled.Codelets[T]()[0]), tile)
	if b.on == "cpu" {
		version = fmt.Sprintf("tiles of %d", tile)
	}
	a, release, err := runtime.PageLocked[T](b.rt, n*n)
	if err != nil {
		return err
	}
	defer release()
	return b.warmThenSample(b.numbers[1], func() (Sample, error) {
		matrix.Generate(a, n)
		g, began := b.rt.Group(b.ctx), time.Now()
		defer g.Close()
		if err := cmp.Or(tiled.Submit(g, data.Wrap(a, data.Shape(n, n)), tile, on), g.Wait()); err != nil {
			return Sample{}, err
		}
		took := time.Since(began)
		_, err := matrix.Check(a, n)
		return Sample{Figures: figures{"gflops": math.Pow(float64(n), 3) / 3 / float64(took)}, Version: version}, err
	})
}
