package cuda_test

import (
	"cmp"
	"embed"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/cuda"
)

//go:embed testdata
var testdata embed.FS

const irHeader = `target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
!nvvmir.version = !{!99}
!99 = !{i32 2, i32 0}
`

const ptxHeader = ".version 7.0\n.target sm_75\n.address_size 64\n"

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := testdata.ReadFile("testdata/" + name)
	succeed(t, err)
	return content
}

func stored(name string) cuda.Program {
	return cuda.Program{Files: kernel.Files{FS: testdata, Names: []string{"testdata/" + name}}}
}

// inline takes a name and a content for each source.
func inline(pairs ...string) cuda.Program {
	files := kernel.Files{Inline: map[string]string{}}
	for pair := range slices.Chunk(pairs, 2) {
		files.Names, files.Inline[pair[0]] = append(files.Names, pair[0]), pair[1]
	}
	return cuda.Program{Files: files}
}

func binaries(all ...[]byte) cuda.Program { return cuda.Program{Binaries: all} }

func with(p cuda.Program, o cuda.Options) cuda.Program {
	p.Options = o
	return p
}

// offline gives a program a target, unless it has one.
func offline(t *testing.T, p cuda.Program) *cuda.Program {
	t.Helper()
	for _, c := range compile.Compilers() {
		if c.Err != nil {
			testenv.CUDACompilers.Missing(t, c.Err)
		}
	}
	p.Options.Target = cmp.Or(p.Options.Target, "sm_90")
	if strings.HasPrefix(p.Options.Target, "sm_1") || strings.HasPrefix(p.Options.Target, "compute_1") {
		needsToolkit(t, 12, 9)
	}
	return &p
}

func hasToolkit(major, minor int) bool {
	library, err := nvrtc.Load()
	return err == nil && (library.Major > major || library.Major == major && library.Minor >= minor)
}

// needsToolkit skips the rest of a test on an older toolkit.
func needsToolkit(t *testing.T, major, minor int) {
	t.Helper()
	if !hasToolkit(major, minor) {
		t.Skipf("the rest needs CUDA %d.%d", major, minor)
	}
}

func built(t *testing.T, p cuda.Program) *cuda.Output {
	t.Helper()
	output, err := offline(t, p).Build("")
	succeed(t, err)
	return output
}

func compiled(t *testing.T, p cuda.Program) *cuda.Output {
	t.Helper()
	output, err := offline(t, p).Compile("")
	succeed(t, err)
	return output
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsWith(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("it succeeded, want an error with %q", phrases)
	}
	contains(t, "the error", err.Error(), phrases...)
}

// refused returns the log of a build that must fail.
func refused(t *testing.T, p cuda.Program, phrases ...string) string {
	t.Helper()
	_, err := offline(t, p).Build("")
	refusal, ok := errors.AsType[*codelet.BuildError](err)
	if !ok || !strings.HasPrefix(err.Error(), "starling: ") {
		t.Fatalf("got %v, want a BuildError with %q", err, phrases)
	}
	contains(t, "the log", refusal.Log, phrases...)
	return refusal.Log
}

func contains(t *testing.T, what, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s lacks %q:\n%s", what, phrase, text)
		}
	}
}

func hasKernels(t *testing.T, output *cuda.Output, want ...string) {
	t.Helper()
	var names []string
	for _, k := range output.Kernels {
		names = append(names, k.Name)
	}
	if !slices.Equal(names, want) {
		t.Fatalf("the kernels are %q, want %q\n%s", names, want, output.Log)
	}
}

// sections returns the contents of a cubin's sections whose names start with a prefix.
func sections(t *testing.T, output *cuda.Output, prefix string) string {
	t.Helper()
	cubin, err := testenv.OpenCubin(output.Binary)
	succeed(t, err)
	var all []byte
	for _, section := range cubin.Sections {
		if strings.HasPrefix(section.Name, prefix) {
			content, err := section.Data()
			succeed(t, err)
			all = append(all, content...)
		}
	}
	return string(all)
}
