package nvjitlink

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func TestAComplaintAfterLinkTimeOptimisationIsNotFatal(t *testing.T) {
	compiler, noCompiler := nvrtc.Load()
	linker, noLinker := Load()
	if err := errors.Join(noCompiler, noLinker); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const arch = "-arch=sm_90"
	unit := source.File{Name: "k.cu", Content: "__global__ void k() {}"}
	lto, ltoErr := compiler.Compile(nvrtc.Job{Unit: unit, Options: []string{arch, "-dlto"}})
	plain, plainErr := compiler.Compile(nvrtc.Job{Unit: unit, Options: []string{arch, "-rdc=true"}})
	_, err := linker.Link([]Input{{"k", LTO, lto.LTO}}, []string{arch, "-lto"})
	if err := errors.Join(ltoErr, plainErr, err); err != nil {
		t.Fatal(err)
	}
	// It complains of the second definition, though so far only on standard error.
	if result, err := linker.Link([]Input{{"a", Cubin, plain.Cubin}, {"b", Cubin, plain.Cubin}}, []string{arch}); (result.Cubin == nil) == (err == nil) {
		t.Errorf("got a cubin of %d bytes and the error %v", len(result.Cubin), err)
	}
}

func TestOnlyAnUnknownArchitectureIsErrArch(t *testing.T) {
	linker, err := Load()
	if err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	inputs := []Input{{"k.ptx", PTX, []byte(".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry k() { ret; }\n")}}
	for options, want := range map[string]bool{"-arch=sm_990": true, "-arch=sm_30": true, "-arch=sm_90 -search": false} {
		if _, err := linker.Link(inputs, strings.Fields(options)); err == nil || errors.Is(err, ErrArch) != want {
			t.Errorf("%s gives %v", options, err)
		}
	}
}
