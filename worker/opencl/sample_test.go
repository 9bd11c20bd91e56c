package opencl

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/cl"
	"github.com/starling-go/starling/runtime"
)

// A runtime left this in its kernel cache after it ran sampleSource on Oclgrind. Never regenerate it: add another.
//
//go:embed testdata/entry-v1.kernel
var version1Entry []byte

const sampleSource = "__kernel void k(__global int *x) { x[0] = 7; }"

var sampleDevice = identity{Platform: "Oclgrind", Name: "Oclgrind Simulator", Driver: "Oclgrind 21.10"}

// version1Binary is the entry without the cache's seal, which is what a user keeps of Program.Build.
func version1Binary() []byte {
	const sealBytes = 44
	return bytes.Clone(version1Entry[:len(version1Entry)-sealBytes])
}

func TestTheVersion1Sample(t *testing.T) {
	got, err := unseal(version1Binary())
	if err != nil {
		t.Fatal(err)
	}
	no, integer := kernel.Known(false), abi.Vector("int", abi.Signed, 4, 1)
	integer.Align = 4
	want := manifest{Stage: executable, Device: sampleDevice, Kernels: []description{{
		Name:        "k",
		Parameters:  []abi.Param{{Name: "x", Kind: abi.Pointer, Type: integer, Const: no, Restrict: no, Volatile: no}},
		Needs:       cl.Needs{SafeGroup: 1024, PreferredMultiple: 1},
		LocalMemory: kernel.Known(0),
	}}}
	if !reflect.DeepEqual(got.manifest, want) {
		t.Errorf("got %+v, want %+v", got.manifest, want)
	}
	if !bytes.Equal(got.code, version1Entry[:2588]) {
		t.Errorf("the code has %d bytes, and is not the start of the file", len(got.code))
	}
}

func TestASampleOfANewerVersionIsRefused(t *testing.T) {
	_, err := unseal(bytes.Replace(version1Binary(), []byte("\x01\x00\x00\x00STARLING"), []byte("\x63\x00\x00\x00STARLING"), 1))
	wantError(t, err, "format version 99")
}

func TestTheVersion1SampleRunsOrIsRebuilt(t *testing.T) {
	inParallel(t, func(r *rig) {
		kept := &Program{Binaries: [][]byte{version1Binary()}}
		if identify(r.context.(*deviceContext).device) == sampleDevice {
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
