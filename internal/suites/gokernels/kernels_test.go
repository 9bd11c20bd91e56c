package gokernels

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/backends"
	"github.com/starling-go/starling/internal/suites/cudatext"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

type rig = backends.Rig

// agree runs a kernel as plain Go and as translated, each on new arguments, and compares what setUp says are the results.
func agree[A, R any](r rig, name string, plain func(par.Range, A), translated codelet.Impl[A], setUp func() (A, R)) {
	r.Run(name, func(t *testing.T) {
		run := func(impl codelet.Impl[A], on string) R {
			args, results := setUp()
			g := r.Runtime.Group(t.Context())
			runtime.Submit(g, codelet.New(name, impl), args, runtime.On(on))
			if err := g.Wait(); err != nil {
				t.Fatal(err)
			}
			return results
		}
		want := run(cpu.Func(func(_ context.Context, a A) error { plain(par.Range{}, a); return nil }), "cpu")
		if got := run(translated, r.Backend); !reflect.DeepEqual(got, want) {
			t.Errorf("got %.200s, want %.200s", fmt.Sprint(got), fmt.Sprint(want))
		}
	})
}

// numbers returns the same every time: from 1 to below a limit, with fractions if the type has them.
func numbers[T data.Number](n int, limit float64) []T {
	values, random := make([]T, n), rand.New(rand.NewPCG(uint64(n), 1))
	for i := range values {
		values[i] = T(1 + random.Float64()*(limit-1))
	}
	return values
}

func TestTranslationsAgreeWithGo(t *testing.T) {
	backends.Each(t, func(r rig) {
		checkEach(r)
		checkGroups(r)
		checkSerialCode(r)
	})
}

func checkEach(r rig) {
	n := r.Size(100003)
	for _, n := range []int{0, 1, n} {
		agree(r, "axpy", axpy, axpyKernel[float32](), func() (axpyArgs[float32], []float32) {
			y := numbers[float32](n, 9)
			return axpyArgs[float32]{A: 0.1, X: data.Wrap(numbers[float32](n+1, 9)).In(), Y: data.Wrap(y).InOut()}, y
		})
	}
	agree(r, "axpy that wraps", axpy, axpyKernel[int16](), func() (axpyArgs[int16], []int16) {
		y := numbers[int16](n, 30000)
		return axpyArgs[int16]{A: -12345, X: data.Wrap(numbers[int16](n+1, 30000)).In(), Y: data.Wrap(y).InOut()}, y
	})
	agree(r, "diffuse", diffuse, diffuseKernel, func() (stepArgs, []float32) {
		rows, columns := r.Size(301)+6, r.Size(517)+6
		shape, next := data.Shape(rows, columns), make([]float32, rows*columns)
		around := data.Wrap(numbers[float32](rows*columns, 9), shape).Part(data.Span{From: 1, To: rows}, data.Span{From: 2, To: columns})
		tile := data.Wrap(next, shape).Part(data.Span{From: 2, To: rows - 1}, data.Span{From: 3, To: columns - 1})
		return stepArgs{around.In(), tile.Out()}, next
	})
	agree(r, "dot", dot, dotKernel, func() (dotArgs, []float64) {
		whole, sum := make([]float64, n), []float64{7} // whole numbers add up exactly in any order
		for i, v := range numbers[int](n, 100) {
			whole[i] = float64(v)
		}
		x := data.Wrap(whole)
		return dotArgs{x.In(), x.In(), data.Wrap(sum).Reduce(data.Sum[float64]())}, sum
	})
	agree(r, "plainHistogram", plainHistogram, plainHistogramKernel, pixels(10*n))
	agree(r, "wave", wave, waveKernel, func() (waveArgs, *waves) {
		w := new(waves)
		return waveArgs{data.Wrap(w.turned[:]).Out(), data.Wrap(w.hashes[:]).Out()}, w
	})
	agree(r, "mix", mix, mixKernel, func() (mixArgs, []float32) {
		shape, y := data.Shape(3, 5, 7), make([]float32, 3*5*7)
		a := mixArgs{Label: "unused", Weights: [3]float32{0.1, 0.2, 0.3}, Y: data.Wrap(y, shape).Out()}
		for i := range 5 {
			a.Inputs = append(a.Inputs, data.Wrap(numbers[float32](len(y), float64(2+i)), shape).In())
		}
		return a, y
	})
}

type waves struct {
	turned [9]complex64
	hashes [9]uint32
}

func pixels(n int) func() (histogramArgs, []uint32) {
	return func() (histogramArgs, []uint32) {
		bins := numbers[uint32](256, 9)
		return histogramArgs{data.Wrap(numbers[uint8](n, 256)).In(), data.Wrap(bins).InOut()}, bins
	}
}

func checkGroups(r rig) {
	agree(r, "histogram", histogram, histogramKernel, pixels(r.Size(1000003)))
	agree(r, "product", product, productKernel, func() (productArgs, []float32) {
		rows, inner, columns := r.Size(67)+14, r.Size(45)+14, r.Size(130)
		matrix := func(rows, columns int) data.In[float32] {
			return data.Wrap(numbers[float32](rows*columns, 9), data.Shape(rows, columns)).In()
		}
		c := make([]float32, rows*columns)
		return productArgs{matrix(rows, inner), matrix(inner, columns), data.Wrap(c, data.Shape(rows, columns)).Out()}, c
	})
	agree(r, "compact", compact, compactKernel, func() (compactArgs, [2][]int32) {
		chunks := r.Size(40)
		x, kept, counts := numbers[int32](chunks*300-17, 101), make([]int32, chunks*300), make([]int32, chunks)
		copy(x[300:], slices.Repeat([]int32{1}, 300))
		return compactArgs{data.Wrap(x).In(), data.Wrap(kept).InOut(), data.Wrap(counts).InOut()}, [2][]int32{kept, counts}
	})
}

func checkSerialCode(r rig) {
	n := r.Size(50021)
	pair := func(x []float32) func() (pairArgs, []float32) {
		return func() (pairArgs, []float32) {
			y := numbers[float32](n, 5)
			out := data.Wrap(y)
			if x == nil {
				return pairArgs{out.In(), out.InOut()}, y
			}
			return pairArgs{data.Wrap(x).In(), out.InOut()}, y
		}
	}
	agree(r, "relative", relative, relativeKernel, pair(numbers[float32](n, 9)))
	agree(r, "relative in place", relative, relativeKernel, pair(nil))
	agree(r, "normalise", normalise, normaliseKernel, pair(numbers[float32](n, 9)))
	agree(r, "normalise zeros", normalise, normaliseKernel, pair(make([]float32, n)))
}

func lineOf(t *testing.T, text string) int {
	source, err := starlingSources.ReadFile("kernels.go")
	before, _, found := strings.Cut(string(source), text)
	if err != nil || !found {
		t.Fatalf("kernels.go has no %q: %v", text, err)
	}
	return strings.Count(before, "\n") + 1
}

func TestAPanicNamesTheLineOfTheFirstTurn(t *testing.T) {
	backends.Each(t, func(r rig) {
		c, n := codelet.New("lookup", lookupKernel), r.Size(100000)
		for _, bad := range []struct {
			index      int32
			code, text string
		}{
			{-1, "/= index", "integer divide by zero"},
			{-2, "<<= index", "negative shift amount"},
			{-3, "panic(", "minus three"},
			{-4, "squares[:]", "slice bounds out of range"},
			{5, "squares[index]", "index out of range"},
			{index: 4},
		} {
			indices, y := make([]int32, n), make([]int32, n)
			indices[n/2] = bad.index
			for i := n/2 + 1; i < n && bad.code != ""; i++ {
				indices[i] = int32(-1 - i%4)
			}
			g := r.Runtime.Group(r.Context())
			runtime.Submit(g, c, lookupArgs{data.Wrap(indices).In(), data.Wrap(y).InOut()}, runtime.On(r.Backend))
			switch err := g.Wait(); {
			case bad.code == "" && (err != nil || y[n/2] != 16):
				r.Errorf("the task after those that panicked gave %d, %v", y[n/2], err)
			case bad.code == "":
			case !errors.As(err, new(*runtime.TaskError)) || !strings.Contains(err.Error(), fmt.Sprintf("kernels.go:%d: %s", lineOf(r.T, bad.code), bad.text)):
				r.Errorf("index %d gave the error %v", bad.index, err)
			}
		}
	})
}

// On CUDA the requests' tasks share captures.
func TestOfManyRequestsOnlyThoseThatPanicFail(t *testing.T) {
	backends.Each(t, func(r rig) {
		const clients = 16
		c, requests, on := codelet.New("lookup", lookupKernel), 300, runtime.On(r.Backend)
		if r.Emulated {
			requests = 3
		}
		var serving sync.WaitGroup
		for client := range clients {
			serving.Go(func() {
				for request := range requests {
					g, index, y := r.Runtime.Group(r.Context()), int32(client+request)%5, []int32{0, 0, 0}
					if (client+request)%17 == 0 {
						index = 5
					}
					indices := data.Temp[int32](len(y))
					runtime.Fill(g, indices, 0, on)
					runtime.Submit(g, c, lookupArgs{data.Wrap([]int32{0, 1, 2}).In(), indices.InOut()}, on)
					runtime.Submit(g, c, lookupArgs{data.Wrap([]int32{0, index, 0}).In(), data.Wrap(make([]int32, 3)).InOut()}, on)
					runtime.Submit(g, c, lookupArgs{indices.In(), data.Wrap(y).InOut()}, on)
					if err := g.Wait(); (err != nil) != (index == 5) || !slices.Equal(y, []int32{0, 1, 16}) {
						r.Errorf("a request with index %d gave %v and %v", index, y, err)
						return
					}
				}
			})
		}
		serving.Wait()
	})
}

func TestCheckNamesTheLineWhereTwoTurnsWriteOneElement(t *testing.T) {
	rt, err := runtime.New(runtime.Config{Devices: []string{"cpu"}, Check: true})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	r := rig{T: t, Runtime: rt, Backend: "cpu", Simulated: true}
	checkEach(r)
	checkGroups(r)
	checkSerialCode(r)
	for code, kernel := range map[string]codelet.Impl[histogramArgs]{"*count++": racyHistogramKernel, "[t]] += 2": racyGroupKernel} {
		for pixels, races := range map[string]bool{"abcd": false, "abcb": true} {
			g := rt.Group(t.Context())
			runtime.Submit(g, codelet.New("racy", kernel), histogramArgs{data.Wrap([]byte(pixels)).In(), data.Wrap(make([]uint32, 256)).InOut()})
			err := g.Wait()
			if named := strings.Contains(fmt.Sprint(err), fmt.Sprintf("kernels.go:%d: another turn has written", lineOf(t, code))); named != races || (err != nil) != races {
				t.Errorf("%s on %s gave %v", code, pixels, err)
			}
		}
	}
}

func TestATypeThatWasNotGeneratedIsAnError(t *testing.T) {
	err := codelet.New("axpy", axpyKernel[float64]()).Err()
	if err == nil || !strings.Contains(err.Error(), "not generated for float64: add that to its directive") {
		t.Errorf("got %v", err)
	}
}

func TestTheCUDACompiles(t *testing.T) {
	cudatext.MustCompile(t,
		codelet.New("axpy", axpyKernel[int16]()), codelet.New("diffuse", diffuseKernel), codelet.New("dot", dotKernel),
		codelet.New("histogram", histogramKernel), codelet.New("product", productKernel), codelet.New("relative", relativeKernel),
		codelet.New("normalise", normaliseKernel), codelet.New("compact", compactKernel), codelet.New("mix", mixKernel),
		codelet.New("wave", waveKernel), codelet.New("lookup", lookupKernel))
}
