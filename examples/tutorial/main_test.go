package main

import (
	"errors"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func Example() {
	main()
	// Output:
	// Half of the island is gone when the sea has risen 159 m:
	// .................................................
	// .................................................
	// ..........+++++++++++++++........................
	// .......+++***#######****+++++....................
	// .......+++***#######******+++++++++++............
	// ..........+++++++****+++++++*********+++++.......
	// ....................+++++++++**********+++.......
	// ............................+++++++++++..........
	// .................................................
	// .................................................
}

func TestOnlyWrappedHeightsAreUploadedForEverySurvey(t *testing.T) {
	const mapBytes = 4 * size * size
	for backend, driver := range map[string]testenv.Driver{"opencl": testenv.PoCL, "cuda": testenv.CUDA} {
		t.Run(backend, func(t *testing.T) {
			defer func(before runtime.Option) { device = before }(device)
			device = runtime.On(backend)
			rt, err := runtime.New(runtime.Config{})
			if err != nil {
				t.Fatal(err)
			}
			defer rt.Close()
			if err := rt.Prepare(t.Context(), survey, device); errors.Is(err, runtime.ErrNoDevice) {
				driver.Missing(t, err)
			}

			points := make([]float32, size*size)
			for i := range points {
				points[i] = height(i%size, i/size)
			}
			for uploads, heights := range map[int64]data.Handle[float32]{160: data.Wrap(points), 1: data.Clone(points)} {
				before := copied(rt)
				if sea, err := flood(t.Context(), rt, heights); sea != 159 || err != nil {
					t.Fatalf("the sea rose %v m, %v", sea, err)
				}
				if got := (copied(rt) - before) / mapBytes; got != uploads {
					t.Errorf("the map was uploaded %d times, not %d", got, uploads)
				}
			}
		})
	}
}

func copied(rt *runtime.Runtime) (bytes int64) {
	for _, link := range rt.Stats().Links {
		bytes += link.Bytes
	}
	return bytes
}
