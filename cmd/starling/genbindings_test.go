package main

import (
	"os"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/kernel/binding"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/opencl"
)

var bindingFiles = map[string]string{
	"kernels/include/body.h": "typedef struct { char tag; double mass; float4 at; } Body;",
	"kernels/nbody.cl": `#include <body.h>
kernel void weigh(float by, global Body *bodies, global float *d_out) { d_out[get_global_id(0)] = by * bodies[get_global_id(0)].mass + EXTRA; }
kernel void staged(global int *x, local int *tile) { tile[0] = x[0]; x[0] = 2 * tile[0]; }
kernel void picture(read_only image2d_t image) {}`,
	"kernels/nbody.cu": `#include <body.h>
__global__ void weigh(float by, Body *bodies, float *d_out) { d_out[threadIdx.x] = by * bodies[threadIdx.x].mass + EXTRA; }
template <class T> __global__ void batch(T **from, T **to) { *to[0] = *from[0]; }`,
	"add.ll": `target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
define void @set(i32 %n, i32* %x) { store i32 %n, i32* %x
  ret void }
!nvvm.annotations = !{!0}
!0 = !{void (i32, i32*)* @set, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}`,
	"main.go": `package main

import (
	"context"
	"fmt"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

var (
	_ = batchFloatArgs{From: []data.In[float32]{}, To: []data.InOut[float32]{}}
	_ = setArgs{N: int32(0), X: data.InOut[int32]{}}
)

func main() {
	rt, _ := runtime.New(runtime.Config{Devices: []string{"opencl"}})
	defer rt.Close()
	g, weights, x := rt.Group(context.Background()), make([]float32, 2), []int32{21}
	bodies := data.Wrap([]nbodyBody{{Mass: 1}, {Mass: 2}})
	runtime.Submit(g, codelet.New("weigh", weighOpenCL, weighCUDA), weighArgs{By: 10, Bodies: bodies.In(), DOut: data.Wrap(weights).Out()})
	runtime.Submit(g, codelet.New("staged", stagedOpenCL), stagedArgs{X: data.Wrap(x).InOut(), TileLen: 1})
	err := g.Wait()
	fmt.Println(weights, x, err, codelet.New("batch", batchFloatCUDA).Err(), codelet.New("set", setCUDA).Err())
}
`,
}

func TestGenBindsKernelsInCAndIR(t *testing.T) {
	if _, err := (&opencl.Program{Source: "kernel void k(global int *x) {}"}).Build(""); err != nil {
		testenv.PoCL.Missing(t, err)
	}
	for _, c := range compile.Compilers() {
		if c.Err != nil {
			testenv.CUDACompilers.Missing(t, c.Err)
		}
	}
	sh := newShell(t, nil)
	testenv.NewModule(t, sh.dir, bindingFiles)
	const both = "gen kernels/nbody.cl kernels/nbody.cu -0 '-I kernels/include -I kernels/unused -D EXTRA=3' "
	sh.write("kernels/unused/nothing.h", "")
	sh.run(both+"-k weigh -k staged -k 'batch<float>' --out d_out", 0)
	sh.run("gen add.ll", 0)
	sh.wantProgramToPrint("[13 23] [42] <nil> <nil> <nil>")

	sh.run("gen -check add.ll", 0)
	sh.write("add.ll", strings.ReplaceAll(bindingFiles["add.ll"], "%n", "%count"))
	sh.run("gen -check add.ll", exitFailed, "out of date: add_kernels.go")
	sh.run("gen add.ll -k absent", exitFailed, "no kernel absent")
	sh.run("gen add.ll --out set.count", exitFailed, "does not write it")
	sh.run("gen add.ll --out misspelt", exitFailed, "no kernel writes")
	sh.run("gen kernels/nbody.cl -0 '-I kernels/include -DEXTRA=3' -o other.go", 0, "picture is left out")
}

func TestGenMatchesCXXNamesAndSaysWhatItLeavesOut(t *testing.T) {
	sh := newShell(t, map[string]string{
		"main.go": "package main",
		"k.cl":    "kernel void f(global float *y) { *y = 1; } kernel void spare() {}",
		"only.cu": "template <class T> __global__ void alone() {}",
		"k.cu": `namespace n { __global__ void f(float *y) { *y = 1; } }
template <class T> __global__ void made(T *z) { *z = 1; }
template __global__ void made<int>(int *);
// template <class T> __global__ void remark() {}
template <class T, int N = sizeof(T)> __global__ void __launch_bounds__(2 * (N + 1)) unmade(T *y) {}`,
	})
	sh.settings = append(sh.settings, testenv.OnlyICD(t, "libpocl.so.2")...) // NVIDIA's driver cannot describe spare
	sh.need(testenv.PoCL, "opencl")
	sh.need(testenv.CUDACompilers, "NVRTC")
	sh.run("gen k.cu k.cl --out f.y", 0, "template unmade in k.cu is left out", "-k 'unmade<float>'")
	var b bindings
	b.noteTemplates(os.DirFS(sh.dir), []string{"k.cu"}, []binding.Kernel{{Name: "made<int>"}})
	if len(b.omitted) != 1 {
		t.Errorf("a comment, or a template that has an instance, is among %q", b.omitted)
	}
	for _, want := range []string{"opencl.Kernel[fArgs]", `nfCUDA = cuda.Kernel[fArgs]{Name: "n::f"`, "Y data.Out[float32]", `Name: "made<int>"`, `Instances: []string{"made<int>"}`} {
		if text := sh.read("k_kernels.go"); !strings.Contains(text, want) {
			t.Errorf("there is no %s in\n%s", want, text)
		}
	}
	sh.run("gen k.cu k.cl -k n::f --out m::f.y", exitFailed, "OpenCL kernels are left out, because no -k names them: 'f', 'spare'", "name one of n::f.y")
	sh.run("gen only.cu", exitFailed, "-k 'alone<float>'")
}

func TestGenRefusesWhatItCannotBind(t *testing.T) {
	sh := newShell(t, map[string]string{"main.go": "package main", "k.ll": "junk"})
	sh.run("gen k.ll -o main.go", exitFailed, "main.go was not written by starling gen")
	sh.run("gen absent.cu", exitFailed, "cannot read absent.cu")
	sh.run("gen ../k.cu", exitUsage, "cannot be embedded")
	sh.run("gen k.ll -o sub/k.go", exitUsage, "current folder")
	sh.run("gen k.ll ./...", exitUsage, "a run of their own")
	sh.run("gen --out x", exitUsage, "only for .cl")
}
