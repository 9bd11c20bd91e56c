package opencl

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/runtime"
)

// A runtime left this in its kernel cache after it ran sampleSource on Oclgrind. Never regenerate it: add another.
//
//go:embed testdata/entry-v1.kernel
var version1Entry []byte

const sampleSource = "__kernel void k(__global int *x) { x[0] = 7; }"

// version1Binary is the entry without the cache's seal, which is what a user keeps of Program.Build.
func version1Binary() []byte {
	const sealBytes = 44
	return bytes.Clone(version1Entry[:len(version1Entry)-sealBytes])
}

func TestTheVersion1SampleRunsOrIsRebuilt(t *testing.T) {
	inParallel(t, func(r *rig) {
		kept := &Program{Binaries: [][]byte{version1Binary()}}
		if d := r.abilities(); d.Platform == driver.Oclgrind && d.Name == "Oclgrind Simulator" && d.DriverVersion == "Oclgrind 21.10" {
			r.wantInts(kept, 7)
		} else {
			_, err := kept.Build(r.deviceName())
			wantError(r, err, "build it again")
		}

		cache := r.TempDir()
		run := func() (builds int) {
			rt, got := r.newRuntime(runtime.Config{CacheDir: cache}), []int32{0}
			r.ok(submit(r, rt, Kernel[intsArgs]{Name: "k", Source: sampleSource}, intsArgs{data.Wrap(got).InOut()}))
			wantSlice(r, got, []int32{7})
			return buildsOf(rt)
		}
		run() // to learn the entry's name, which depends on the user and the driver
		entries, err := filepath.Glob(filepath.Join(cache, "kernels", "*.kernel"))
		if err != nil || len(entries) != 1 {
			r.Fatalf("the cache has %v (%v), want one entry", entries, err)
		}
		r.ok(os.WriteFile(entries[0], version1Entry, 0o600))
		run()
		if builds := run(); builds != 0 {
			r.Errorf("the sample was neither used nor replaced: the next run had %d builds", builds)
		}
	})
}
