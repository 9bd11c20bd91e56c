package compile_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func toolchainOf(t *testing.T, language, text string, arch int) string {
	t.Helper()
	needCompilers(t)
	s, err := newSource(language, text)
	if err != nil {
		t.Fatal(err)
	}
	return s.Toolchain(arch)
}

func TestToolchainNamesWhatABuildNeeds(t *testing.T) {
	for _, c := range []struct {
		language, text string
		arch           int
		want           string
	}{
		{cxx, "not compiled", hopper, "format NVRTC"},
		{cxx, "not compiled", future, "format NVRTC nvJitLink"},
		{cxx, "#include <cuda_fp16.h>", hopper, "format headers NVRTC"},
		{cxx, "#include NAME", hopper, ""},
		{nvvmIR, samples[nvvmIR].good, hopper, "format libNVVM nvJitLink"},
		{nvvmIR, irCalling("__nv_expf"), hopper, "format libdevice libNVVM nvJitLink"},
		{nvvmIR, "no header", hopper, ""},
		{ptx, "not assembled", hopper, "format nvJitLink"},
	} {
		toolchain := toolchainOf(t, c.language, c.text, c.arch)
		var parts []string
		for line := range strings.Lines(toolchain) {
			parts = append(parts, strings.Fields(line)[0])
		}
		if strings.Join(parts, " ") != c.want {
			t.Errorf("for %.30q got\n%s\nwant %q", c.text, toolchain, c.want)
		}
	}
	if toolchainOf(t, ptx, "a", hopper) == toolchainOf(t, ptx, "a", blackwell) {
		t.Error("two architectures share a toolchain")
	}
}

func TestToolchainFollowsTheToolkitsHeaders(t *testing.T) {
	needCompilers(t)
	// An absolute name reaches the toolchain as a toolkit's header does, if it is absent when the program is read.
	folder := t.TempDir()
	outer, inner := filepath.Join(folder, "outer.h"), filepath.Join(folder, "inner.h")
	s, err := newSource(cxx, `#include "`+filepath.ToSlash(outer)+`"`)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{s.Toolchain(hopper): true}
	for _, content := range []string{"first", "second"} {
		if err := errors.Join(os.WriteFile(outer, []byte(`#include "inner.h"`), 0o600), os.WriteFile(inner, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
		seen[s.Toolchain(hopper)] = true
	}
	if len(seen) != 3 || seen[""] {
		t.Errorf("three states of the headers give the toolchains %v", seen)
	}
}

func TestCompilersAreFoundOrExplained(t *testing.T) {
	if inChild, _ := testenv.Child(t, "CUDA_HOME=", "CUDA_PATH=", "CONDA_PREFIX="); inChild {
		for _, c := range compile.Compilers() {
			if c.Err != nil {
				wantError(t, c.Err, "install", "CUDA_HOME")
			}
		}
		return
	}
	needCompilers(t)
	var names []string
	for _, c := range compile.Compilers() {
		names = append(names, c.Name)
		if _, err := os.Stat(c.Path); err != nil || c.Version == "" && c.Name != "libdevice" {
			t.Errorf("got %+v (%v)", c, err)
		}
	}
	if got := strings.Join(names, ", "); got != "NVRTC, libNVVM, libdevice, nvJitLink, CUDA headers" {
		t.Errorf("the parts are %s", got)
	}
}

func TestRestoreUndoesSave(t *testing.T) {
	a := build(t, cxx, "__constant__ float gain[2]; __global__ void k(const float* x, bool b) { int idle; }", hopper)
	a.Aliases["k<>"] = a.Kernels[0].Symbol
	saved, err := a.Save()
	if err != nil {
		t.Fatal(err)
	}
	if restored, err := compile.Restore(saved); err != nil || !reflect.DeepEqual(restored, a) || a.Log == "" || len(a.Constants) != 1 {
		t.Errorf("got %+v (%v), want %+v", restored, err, a)
	}
	if _, err := compile.Restore(saved[:len(saved)/2]); err == nil {
		t.Error("half of it is restored")
	}
}
