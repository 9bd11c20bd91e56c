package compile_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/internal/support/clib"
)

const (
	hopper = 90
	// blackwell is the first architecture that libNVVM compiles with a newer LLVM.
	blackwell = 100
	// future is newer than any compiler.
	future = 199
)

// A language is the name of a file in it.
const (
	cxx    = "kernel.cu"
	nvvmIR = "kernel.ll"
	ptx    = "kernel.ptx"
)

// samples has, in each language, a program with a kernel k, and one that names the word bogus in its error.
var samples = map[string]struct{ good, bad string }{
	cxx:    {"__global__ void k(float* x) {\n*x += *x;\n}\n", "__global__ void k(float* x) {\n*x = bogus;\n}\n"},
	nvvmIR: {irComputing("fadd float %v, %v", ""), irComputing("fadd float %v, %bogus", "")},
	ptx:    {ptxFor("7.0", "sm_75", emptyEntry), ptxFor("7.0", "sm_75", ".visible .entry k() { bogus; }")},
}

func needCompilers(t *testing.T) {
	t.Helper()
	for _, c := range compile.Compilers() {
		if c.Err != nil {
			testenv.CUDACompilers.Missing(t, c.Err)
		}
	}
}

func newSource(language, text string) (*compile.Source, error) {
	return compile.NewSource(compile.Request{Request: source.Request{Units: []source.File{{Name: language, Content: text}}}})
}

func tryBuild(language, text string, arch int) (*compile.Artefact, error) {
	s, err := newSource(language, text)
	if err != nil {
		return nil, err
	}
	return s.Build(arch, compile.ToRun)
}

func build(t *testing.T, language, text string, arch int) *compile.Artefact {
	t.Helper()
	needCompilers(t)
	a, err := tryBuild(language, text, arch)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func wantRefusal(t *testing.T, language, text string, arch int, phrases ...string) {
	t.Helper()
	needCompilers(t)
	_, err := tryBuild(language, text, arch)
	if _, ok := errors.AsType[*codelet.BuildError](err); !ok {
		t.Fatalf("for architecture %d got %v, want a BuildError", arch, err)
	}
	wantError(t, err, phrases...)
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

// kernel also checks that the driver will find the kernel in the cubin.
func kernel(t *testing.T, a *compile.Artefact, name string) *compile.Kernel {
	t.Helper()
	k, err := a.Kernel(name)
	if err != nil {
		t.Fatal(err)
	}
	cubin, err := testenv.OpenCubin(a.Cubin)
	if err != nil {
		t.Fatalf("reading the cubin: %v", err)
	}
	symbols, err := cubin.Symbols()
	if !slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == k.Symbol }) {
		t.Fatalf("the cubin lacks %s (%v)", k.Symbol, err)
	}
	return k
}

func describe(p abi.Param) string {
	kind := [...]string{abi.Value: "value", abi.Pointer: "pointer", abi.Word: "word", abi.Unsupported: "unsupported"}
	return strings.TrimSpace(fmt.Sprintf("%s %v", kind[p.Kind], p.Type))
}

func TestSourceMustBeText(t *testing.T) {
	for text, want := range map[string]string{"\uFEFF \r\n": "empty", "a\nb\x00": "NUL byte on line 2"} {
		_, err := newSource(cxx, text)
		wantError(t, err, want)
	}
}

func TestKeyTellsProgramsApart(t *testing.T) {
	key := func(language, text string) string {
		s, err := newSource(language, text)
		if err != nil {
			t.Fatal(err)
		}
		return s.Key()
	}
	plain := key(ptx, "a\nb")
	if key(ptx, "\uFEFFa\r\nb") != plain {
		t.Error("a BOM and CRLF change the key")
	}
	if key(ptx, "a\nc") == plain || key(cxx, "a\nb") == plain {
		t.Error("different programs share a key")
	}
}

// known returns the architectures that this toolkit compiles for.
func known(t *testing.T, archs ...int) []int {
	t.Helper()
	needCompilers(t)
	library, _ := nvrtc.Load() // needCompilers has loaded it
	return slices.DeleteFunc(archs, func(arch int) bool { return !slices.Contains(library.Archs, arch) })
}

func TestEveryLanguage(t *testing.T) {
	for language, sample := range samples {
		t.Run(language, func(t *testing.T) {
			for _, arch := range known(t, 75, hopper, blackwell) {
				kernel(t, build(t, language, sample.good, arch), "k")
				wantRefusal(t, language, sample.bad, arch, "bogus")
			}
			fromWindows := build(t, language, "\uFEFF"+strings.ReplaceAll(sample.good, "\n", "\r\n"), hopper)
			if !bytes.Equal(fromWindows.Cubin, build(t, language, sample.good, hopper).Cubin) {
				t.Error("a BOM and CRLF change the cubin")
			}
			if a := build(t, language, sample.good, future); a.Cubin != nil || !strings.Contains(a.PTX, ".entry") {
				t.Error("a device newer than the compilers should get PTX alone")
			}
		})
	}
}

func TestDeviceOlderThanTheCompiler(t *testing.T) {
	needCompilers(t)
	for _, language := range []string{cxx, nvvmIR} {
		_, err := tryBuild(language, samples[language].good, 30)
		wantError(t, err, "compute capability 3.0", "older toolkit")
	}
}

// Goroutines that compete for threads change them between calls, which nvJitLink does not survive.
func TestConcurrentBuilds(t *testing.T) {
	needCompilers(t)
	var builders sync.WaitGroup
	for language, rounds := range map[string]int{cxx: 2, nvvmIR: 10, ptx: 30} {
		for range 4 {
			builders.Go(func() {
				for range rounds {
					if _, err := tryBuild(language, samples[language].good, hopper); err != nil {
						t.Error(err)
					}
					_, err := tryBuild(language, samples[language].bad, hopper)
					wantError(t, err, "bogus")
				}
			})
		}
	}
	builders.Wait()
}

func TestNothingIsPrinted(t *testing.T) {
	needCompilers(t)
	inChild, output := testenv.Child(t)
	if !inChild {
		if !strings.Contains(output, "<begin><end>") {
			t.Errorf("the compilers printed something:\n%s", output)
		}
		return
	}
	fmt.Print("<begin>")
	for language, sample := range samples {
		for _, arch := range []int{30, hopper, blackwell, future} {
			for _, text := range []string{sample.good, sample.bad, ".version 8.0 junk"} {
				_, _ = tryBuild(language, text, arch) // other tests judge the outcomes
			}
		}
	}
	// C buffers its standard output, and Go exits without flushing it.
	if libc, err := clib.Open("libc.so.6"); err == nil {
		libc.Lookup("fflush").Call(0)
	}
	fmt.Println("<end>")
}
