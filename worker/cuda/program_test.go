package cuda_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/cuda"
)

func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, content := range inline(pairs...).Files.Inline {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

func TestBadPrograms(t *testing.T) {
	named := func(names ...string) *cuda.Program {
		return &cuda.Program{Files: kernel.Files{FS: tree("k.cu", "k", "empty.cu", "", "blank.ll", " \n", "k.cl", "k"), Names: names}}
	}
	for want, p := range map[string]*cuda.Program{
		"is nil":                    nil,
		"has no code":               {},
		"cannot read absent.cu":     named("absent.cu"),
		"empty.cu is empty":         named("k.cu", "empty.cu"),
		"blank.ll is empty":         named("blank.ll"),
		"the language of k.cl":      named("k.cl"),
		"sources are named k.cu":    named("k.cu", "k.cu"),
		"binary 2 is empty":         {Binaries: [][]byte{{1}, nil}},
		"but has no CUDA C++":       {PTX: "a", Instances: []string{"k<int>"}},
		"a template's instance":     {Source: "a", Instances: []string{"k<int>\n"}},
		"checked for syntax":        {PTX: "a", Options: forCXX(cxx{SyntaxOnly: true})},
		"folder nowhere does not e": {Source: "a", Files: kernel.Files{Include: []string{"nowhere"}}},
	} {
		_, err := p.Build("")
		failsWith(t, err, "starling: ", want)
	}
}

func TestBadDevices(t *testing.T) {
	p := body("")
	for _, name := range []string{"cuda", "opencl0", "cuda-1", "cuda01", "cuda0 ", "sm_90"} {
		_, err := p.Build(name)
		failsWith(t, err, "starling: ", "not the name of a CUDA device")
	}
	_, err := p.Compile("cuda999")
	failsWith(t, err, "starling: there is no device cuda999")
}

func TestATargetLoadsNoDriver(t *testing.T) {
	offline(t, body(""))
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	if toolkit.NVRTC.AsksDriver() || toolkit.NVVM.AsksDriver() || toolkit.NVJitLink.AsksDriver() {
		t.Skip("the driver decides between this machine's toolkits")
	}
	if device := built(t, mixture()).Device; device != "sm_90" {
		t.Errorf("the report is for %s", device)
	}
	loaded, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip(err)
	}
	for line := range strings.Lines(string(loaded)) {
		if strings.Contains(line, "libcuda.so") {
			t.Fatalf("the driver is loaded: %s", line)
		}
	}
}

func TestHeaders(t *testing.T) {
	const once = "#pragma once\nstruct Once { float f; };\n"
	files := tree(
		"src/K.CU", "#include \"near.h\"\n#include <lib/once.h>\n#include \"../inc/lib/once.h\"\n#include <memory.h>\n"+
			"#define NAME <named.h>\n#include NAME\n__global__ void k(Once o, Near n, Memory m, Named d) {}",
		"src/near.h", "#include <lib/once.h>\ntypedef char Near;\n__device__ void f() { int idle; }",
		"inc/lib/once.h", once, "inc/named.h", "#include <lib/once.h>\ntypedef double Named;",
	)
	output := built(t, cuda.Program{Files: kernel.Files{
		FS: files, Names: []string{"src/K.CU"}, Include: []string{"inc"}, Inline: map[string]string{"memory.h": "typedef short Memory;"},
	}})
	contains(t, "the log", output.Log, "src/near.h(3): warning", "idle")
	for i, size := range []int{4, 1, 2, 8} {
		if got := output.Kernels[0].Params[i]; got.Size != kernel.Known(size) {
			t.Errorf("got %+v, want %d bytes", got, size)
		}
	}
}

func TestLogsNameTheUsersFiles(t *testing.T) {
	for _, toolkit := range []string{"", "#include <cuda_fp16.h>"} {
		for header, want := range map[string]string{
			"\n\nbogus;": "dir/h.h(3): error", "\n#include <absent.h>": `dir/h.h(2): catastrophic error`, `#include "h.h"`: "dir/h.h",
		} {
			p := cuda.Program{Files: kernel.Files{FS: tree("dir/k.cu", toolkit+"\n#include \"h.h\"", "dir/h.h", header), Names: []string{"dir/k.cu"}}}
			if log := refused(t, p, want, `"dir/k.cu"`); strings.Contains(log, "starling") {
				t.Errorf("the log shows a name of ours:\n%s", log)
			}
		}
	}
}

func TestToolkitHeaders(t *testing.T) {
	for header, statements := range map[string]string{
		"<cuda_fp16.h>": "*x = __half2float(__float2half(*x));", `"cuda_bf16.h"`: "*x = sizeof(__nv_bfloat16);",
		"<cuda/std/cstdint>": "*x = sizeof(cuda::std::uint32_t);",
		// This one includes its neighbours by their bare names.
		"<cooperative_groups/details/driver_abi.h>": "",
	} {
		t.Run(header, func(t *testing.T) {
			p := after("#include "+header, body(statements))
			hasKernels(t, built(t, with(p, forCXX(cxx{SyntaxOnly: statements == ""}))), map[bool][]string{true: {"k"}}[statements != ""]...)
		})
	}
}

func TestAHeaderCannotReachTheCurrentFolder(t *testing.T) {
	folder := t.TempDir()
	succeed(t, os.WriteFile(filepath.Join(folder, "near.h"), nil, 0o600))
	t.Chdir(folder)
	p := after("#include <h.h>", body(""))
	p.Files.Inline = map[string]string{"h.h": `#include "near.h"`}
	refused(t, p, `open source file "near.h"`)
}

func TestFilesFromWindowsBuildTheSame(t *testing.T) {
	wide := func(text string) string {
		var encoded []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			encoded = append(encoded, byte(unit), byte(unit>>8))
		}
		return string(encoded)
	}
	for _, name := range []string{"add.cu", "absolute.ll", "add.ptx"} {
		text := string(fixture(t, name))
		want, marked := built(t, inline(name, text)).Binary, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")
		marked += map[string]string{"add.cu": "//", "absolute.ll": ";", "add.ptx": "//"}[name] + " 5 µs\r\n"
		for encoding, saved := range map[string]string{"UTF-8": marked, "UTF-16": wide(marked)} {
			if !bytes.Equal(built(t, inline(name, saved)).Binary, want) {
				t.Errorf("%s in %s gives another cubin", name, encoding)
			}
		}
	}
}

const templates = `namespace ns {
typedef float real;
template <class T, int N> __global__ void scale(T* x) { static_assert(N < 100, "too large"); x[threadIdx.x] *= N; }
}`

func TestInstances(t *testing.T) {
	p := cuda.Program{Source: templates, Instances: []string{"ns::scale<ns::real, 2+2>", "ns::scale<int,3>"}}
	hasKernels(t, built(t, p), "ns::scale<float, 4>", "ns::scale<int, 3>")

	parts := inline("a.cu", templates, "b.cu", "template <int N> __global__ void other() {}")
	parts.Instances = []string{"ns::scale<int, 3>", "other<1>"}
	hasKernels(t, built(t, parts), "ns::scale<int, 3>", "other<1>")

	for instance, want := range map[string]string{"ns::scale<int, 100>": "too large", "absent<int>": "absent<int>"} {
		p.Instances, parts.Instances = []string{instance}, []string{instance}
		refused(t, p, want)
		refused(t, parts, want)
	}
}
