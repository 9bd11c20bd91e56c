package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func Example() {
	show()
	// Output: [12 24 36 48]
}

func TestEachKernelAgreesWithTheCPU(t *testing.T) {
	for backend, driver := range map[string]testenv.Driver{"opencl": testenv.PoCL, "cuda": testenv.CUDA} {
		t.Run(backend, func(t *testing.T) {
			rt, err := runtime.New(runtime.Config{Devices: []string{backend}})
			if err != nil {
				t.Fatal(err)
			}
			defer rt.Close()
			g, ys := rt.Group(t.Context()), []float32{10, 20, 30, 40}
			runtime.Submit(g, axpy, axpyArgs{N: 3, A: 2, X: data.Wrap([]float32{1, 2, 3, 4}).In(), Y: data.Wrap(ys).InOut()})
			if err = g.Wait(); errors.Is(err, runtime.ErrNoDevice) && rt.Devices(axpy)[0].Model == "" {
				driver.Missing(t, err)
			}
			if want := []float32{12, 24, 36, 40}; err != nil || !slices.Equal(ys, want) {
				t.Errorf("got %v, %v; want %v", ys, err, want)
			}
		})
	}
}
