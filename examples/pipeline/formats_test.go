package main

import (
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"
)

func TestDamagedFilesFailOnlyThemselves(t *testing.T) {
	saveScenes(t, "in/good.png")
	files := turnedFiles(t)
	files["lossless.webp"] = foreign(t, "lossless.webp")
	files["screen.bmp"] = encoded(t, ".bmp", scene(9, 7, 0))
	var damaged []string
	for name, whole := range files {
		random := rand.New(rand.NewPCG(1, 0))
		for i := range 12 {
			contents := slices.Clone(whole)
			switch at := random.IntN(len(whole)); i % 3 {
			case 0:
				contents = contents[:at]
			case 1:
				clear(contents[at:])
			default:
				contents[at] ^= 1 << random.IntN(8)
			}
			damaged = append(damaged, fmt.Sprint(i, "-", name))
			save(t, "in/"+damaged[len(damaged)-1], contents)
		}
	}
	_, stderr := runOnCPU(t, exitFailed, "in")
	for _, name := range damaged {
		stem, _, _ := strings.Cut(name, ".")
		_, err := os.Stat("edges/" + stem + outputSuffix)
		if skipped := strings.Contains(stderr, string(os.PathSeparator)+name+": "); skipped == (err == nil) {
			t.Errorf("%s must be either converted or skipped:\n%s", name, stderr)
		}
	}
	wantEdgesOf(t, "in/good.png", "edges/good.edges.png")
}

func TestTheHeaderOfATIFFIsReadWithoutItsPixels(t *testing.T) {
	const side = 2000
	t.Chdir(t.TempDir())
	save(t, "x.tif", encoded(t, ".tif", image.NewGray(image.Rect(0, 0, side, side))))
	var before, after goruntime.MemStats
	goruntime.ReadMemStats(&before)
	h, err := readHeader("x.tif")
	goruntime.ReadMemStats(&after)
	must(t, err)
	if used := after.TotalAlloc - before.TotalAlloc; h.pixels() != side*side || used > side*side/2 {
		t.Errorf("it took %d bytes to find %+v", used, h)
	}
}
