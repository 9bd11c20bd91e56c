package main

import (
	"encoding/json"
	"errors"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/starling-go/starling/internal/suites/cudatext"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func TestEveryBackEndMatchesTheExactSolution(t *testing.T) {
	for on, driver := range map[string]testenv.Driver{"cpu": {}, "opencl": testenv.PoCL, "cuda": testenv.CUDA} {
		t.Run(on, func(t *testing.T) {
			output := filepath.Join(t.TempDir(), "heat.png")
			for _, steps := range []int{10, 11} {
				_, err := run(t.Context(), settings{on: on, n: 70, tile: 33, steps: steps}, output)
				if errors.Is(err, runtime.ErrNoDevice) {
					driver.Missing(t, err)
				} else if err != nil {
					t.Fatal(err)
				}
			}
			file, err := os.Open(output)
			if err != nil {
				t.Fatal(err)
			}
			size, err := png.DecodeConfig(file)
			if err = errors.Join(err, file.Close()); err != nil || size.Width != 70 {
				t.Errorf("the picture is %+v, %v", size, err)
			}
		})
	}
}

func TestTheCheckFindsAWrongPlate(t *testing.T) {
	spoiled := exact(1024, 300)
	spoiled[5000] = float32(math.NaN())
	for name, plate := range map[string][]float32{"a step short": exact(1024, 299), "a NaN": spoiled} {
		if _, err := check(plate, 1024, 300); err == nil {
			t.Errorf("%s passed", name)
		}
	}
}

func TestTheKernelCompilesForCUDA(t *testing.T) { cudatext.MustCompile(t, step) }

func TestThePictureReplacesNoTrace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	for _, trace := range []string{path, ""} { // this run's, and then an earlier one's
		_, err := run(t.Context(), settings{on: "cpu", trace: trace, n: 70, tile: 33, steps: 2}, path)
		left, unread := os.ReadFile(path)
		if err == nil || unread != nil || !json.Valid(left) {
			t.Errorf("the run gave %v, and left %.20q, %v", err, left, unread)
		}
	}
}
