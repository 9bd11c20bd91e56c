package main

import (
	"errors"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/cudatext"
	"github.com/starling-go/starling/runtime"
)

// referenceDenoise is non-local means, written to be obvious. It shares no code with the program.
func referenceDenoise(noisy *image.Gray) *image.Gray {
	w, h := noisy.Rect.Dx(), noisy.Rect.Dy()
	patchAt := func(x, y int) (patch [49]int) {
		for i := range patch {
			patch[i] = int(noisy.Pix[min(max(y+i/7-3, 0), h-1)*w+min(max(x+i%7-3, 0), w-1)])
		}
		return patch
	}
	patches := map[image.Point][49]int{}
	for y := -10; y < h+10; y++ {
		for x := -10; x < w+10; x++ {
			patches[image.Pt(x, y)] = patchAt(x, y)
		}
	}
	result := image.NewGray(noisy.Rect)
	for i := range result.Pix {
		x, y := i%w, i/w
		here := patches[image.Pt(x, y)]
		var total, weights int
		for v := y - 10; v <= y+10; v++ {
			for u := x - 10; u <= x+10; u++ {
				there := patches[image.Pt(u, v)]
				distance := 0
				for k := range here {
					distance += (here[k] - there[k]) * (here[k] - there[k])
				}
				c := max(32768-distance, 0) / 256
				weight := c * c * c * c / 16384
				total += weight * there[len(there)/2]
				weights += weight
			}
		}
		result.Pix[i] = uint8((total + weights/2) / weights)
	}
	return result
}

// chequers has squares of two shades, with Gaussian noise of that standard deviation.
func chequers(s size, noise float64) *image.Gray {
	random := rand.New(rand.NewPCG(1, 0))
	picture := image.NewGray(s.rect())
	for y := range int(s.height) {
		for x := range int(s.width) {
			shade := float64(90+((x+24)/29+(y+20)/23)%2*70) + noise*random.NormFloat64()
			picture.SetGray(x, y, color.Gray{Y: uint8(min(max(math.Round(shade), 0), 255))})
		}
	}
	return picture
}

func denoised(t *testing.T, rt *runtime.Runtime, on string, noisy *image.Gray) *image.Gray {
	t.Helper()
	g := rt.Group(t.Context())
	defer g.Close()
	result := image.NewGray(noisy.Rect)
	dst := data.Temp[uint8](len(result.Pix))
	runtime.Submit(g, denoise, filterArgs{
		Width: int32(noisy.Rect.Dx()), Height: int32(noisy.Rect.Dy()), Src: data.Wrap(noisy.Pix).In(), Dst: dst.Out(),
	}, runtime.On(on))
	must(t, errors.Join(runtime.Read(g, dst, result.Pix), g.Wait()))
	return result
}

// denoises is false for Oclgrind, which is too slow.
func (b backEnd) denoises() bool { return b.name != "oclgrind" }

func (b backEnd) testDenoise(t *testing.T, rt *runtime.Runtime) {
	t.Helper()
	white := image.NewGray(image.Rect(0, 0, 5, 4)) // it has the largest sums
	white.Pix = slices.Repeat([]uint8{255}, len(white.Pix))
	pictures := []*image.Gray{white, chequers(size{11, 9}, 500)}
	for _, s := range slices.Concat(awkwardSizes, []size{{2, 131}, {32, 32}, {65, 33}}) {
		pictures = append(pictures, chequers(s, 10))
	}
	for _, noisy := range pictures {
		wantSame(t, denoised(t, rt, b.on, noisy), referenceDenoise(noisy))
	}
	checked := chequers(size{9, 9}, 10)
	wantSame(t, denoised(t, newRuntime(t, runtime.Config{Check: true}), b.on, checked), referenceDenoise(checked))
	if slices.Equal(b.large, gpuSizes) {
		// The reference is too slow for these. The last has more rows of tiles than a CUDA grid.
		for _, s := range []size{{1009, 751}, {100_003, 1}, {1, 2_100_001}} {
			noisy := chequers(s, 10)
			wantSame(t, denoised(t, rt, b.on, noisy), denoised(t, rt, "cpu", noisy))
		}
	}
}

func (b backEnd) testDenoiseCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	noisy := chequers(size{35, 9}, 10)
	save(t, "x.png", encoded(t, ".png", noisy))
	stdout, _ := runWith(t.Context(), t, exitOK, "-on", b.on, "-denoise", "x.png")
	wantText(t, strings.Join(strings.Fields(stdout), " "), "denoise "+b.on)
	wantSame(t, load(t, "edges/x.edges.png").(*image.Gray), reference(referenceDenoise(noisy)))
}

// A blur would fail this, by what it does to the squares' borders.
func TestDenoisingBringsAPictureCloserToTheTruth(t *testing.T) {
	rt := newRuntime(t, runtime.Config{})
	s := size{70, 50}
	truth := chequers(s, 0)
	rmsError := func(picture *image.Gray) float64 {
		sum := 0.0
		for i, shade := range picture.Pix {
			sum += math.Pow(float64(shade)-float64(truth.Pix[i]), 2)
		}
		return math.Sqrt(sum / float64(len(truth.Pix)))
	}
	for _, noise := range []float64{0, 5, 10} {
		noisy := chequers(s, noise)
		before, after := rmsError(noisy), rmsError(denoised(t, rt, "cpu", noisy))
		t.Logf("the error went from %.1f to %.1f", before, after)
		if after > max(before/2, 1) {
			t.Error("want at most half the error, or one shade")
		}
	}
}

func TestDenoiseCompilesForCUDA(t *testing.T) { cudatext.MustCompile(t, denoise) }
