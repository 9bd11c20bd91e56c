package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/suites/testenv"
)

var openCLFiles = map[string]string{
	"Scale.CL": "\uFEFF#include \"inc/real.h\"\r\n#warning mind the gap\r\n" +
		"kernel __attribute__((reqd_work_group_size(8, 2, 1))) void scale(real by, global const real *restrict x, local int *s) { s[0] = x[0] * by * FACTOR; }\r\n",
	"other.cl":   "kernel void other(global int *x) { x[0] = 1; }",
	"inc/real.h": "typedef float real;\n",
	"inc/bad.h":  "\n\nint bad(void) { return misspelt; }\n",
	"bad.cl":     "#include <bad.h>\n",
	"caller.cl":  "#include \"named.h\"\nkernel void caller(global real *x) { x[0] = callee(x[0]); }",
	"callee.cl":  "float callee(float x) { return x + 1; }",
	"decl.h":     "typedef float real;\nfloat callee(float);\n",
}

func onOpenCL(t *testing.T, test func(*shell)) {
	for name, d := range map[string]struct {
		driver  testenv.Driver
		library string
	}{
		"pocl":     {testenv.PoCL, "libpocl.so.2"},
		"oclgrind": {testenv.Oclgrind, testenv.OclgrindLibrary},
		"nvidia":   {testenv.NVIDIAOpenCL, "libnvidia-opencl.so.1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh := newShell(t, openCLFiles)
			sh.settings = append(sh.settings, testenv.OnlyICD(t, d.library)...)
			sh.need(d.driver, "opencl")
			test(sh)
		})
	}
}

// damage checks that no part of a binary, and no flipped byte in its header, gets past the tool or kills it.
func (sh *shell) damage(binary, flags string) {
	sh.Helper()
	sound := sh.read(binary)
	for _, damaged := range []string{sound[:len(sound)/2], sound[:5], sound[:1] + "\xff" + sound[2:]} {
		sh.write("damaged"+binary, damaged)
		sh.run("build -b damaged"+binary+" "+flags, exitFailed, "Status: failed")
	}
}

func TestBuildingOpenCL(t *testing.T) {
	onOpenCL(t, func(sh *shell) {
		sh.run("build -l", 0, "0 opencl0")
		sh.run("build Scale.CL -s other.cl -0 '-D FACTOR=2 -cl-mad-enable' -o all.bin", 0,
			"Device: opencl0 (", "Status: succeeded", "Scale.CL:2", "mind the gap", "Kernel other", "Kernel scale", "Required group size: 8x2x1",
			"Registers: unavailable", "1 by real scalar 4 4", "2 x real* global 4 4 true true false none", "3 s int* local")

		loaded := runJSON[result](sh, "build -d 0 --bin all.bin -k scale", 0)
		if k := loaded.Kernels; len(k) != 1 || k[0].Name != "scale" || k[0].Params[0].Size != kernel.Known(4) || k[0].Registers.Known {
			sh.Errorf("from the binary: %+v", loaded)
		}
		sh.run("build -b all.bin -k absent", exitFailed, `no kernel "absent": it has other, scale`)
		sh.run("build other.cl -d opencl9", exitUsage, "no device opencl9")
		sh.damage("all.bin", "")
		sh.run("build --arch sm_90 -b all.bin", exitFailed, "it is an OpenCL program")

		sound := sh.read("all.bin")
		sh.run("build bad.cl -0 -Iinc -u log.txt -o all.bin", exitFailed, "Status: failed", "Log: in log.txt")
		if log := sh.read("log.txt"); !strings.Contains(log, "inc/bad.h:3") || !strings.Contains(log, "misspelt") || sh.read("all.bin") != sound {
			sh.Errorf("a failed build must keep the old binary, and log the user's file and line:\n%s", log)
		}
	})
}

func TestCompilingAndLinkingOpenCL(t *testing.T) {
	onOpenCL(t, func(sh *shell) {
		sh.run("build --task compile --src caller.cl --input-headers decl.h --header-include-names named.h --output caller.o", 0)
		sh.run("build -t 1 -s callee.cl -o callee.o", 0)
		sh.run("build -t 2 -b callee.o -0 -create-library -o callee.a", 0)
		sh.run("build -t link -b caller.o -b callee.a", 0, "Kernel caller", "1 x real* global 4")
		sh.run("build -t 1 bad.cl -i inc/bad.h -n bad.h", exitFailed, "inc/bad.h:3")
		sh.run("build -t 1 caller.cl -i decl.h", exitFailed, "named.h")
	})
}

const nvvmKernel = `target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
define void @halve(float* %x, float %by) {
  %old = load float, float* %x
  %new = fdiv float %old, %by
  store float %new, float* %x
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{void (float*, float)* @halve, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
`

func TestBuildingCUDAWithNoGPU(t *testing.T) {
	sh := newShell(t, map[string]string{
		"Scale.Cu":    "#include \"real.h\"\nnamespace ns { __global__ void scale(real by, const real *__restrict__ x, real *y) { *y = *x * by * FACTOR; } }\n",
		"real.h":      "typedef double real;\n",
		"bad.cu":      "\n__global__ void k() { misspelt(); }\n",
		"caller.cu":   "extern __device__ int callee(int);\n__global__ void caller(int *x) { *x = callee(*x); }\n",
		"callee.cu":   "__device__ int callee(int x) { return x + 1; }\n",
		"template.cu": "template <class T> __global__ void one(T *y) { *y = 1; }",
		"halve.ll":    nvvmKernel,
		"junk.bc":     "BC\xc0\xde and then nothing of the kind",
	})
	sh.need(testenv.CUDACompilers, "NVRTC", "libNVVM", "nvJitLink")
	sh.run("devices", 0, "COMPILER VERSION PATH NVRTC 1")
	sh.settings = append(sh.settings, "CUDA_VISIBLE_DEVICES=")

	built := runJSON[result](sh, "build --arch sm_90 Scale.Cu -0 -DFACTOR=2 -k ns::scale -o scale.cubin", 0)
	if k := built.Kernels; built.Device != "sm_90" || len(k) != 1 || k[0].Registers.Value < 1 || k[0].Params[0].Size.Value != 8 || !k[0].Params[1].Const.Value {
		t.Errorf("the result is %+v", built)
	}
	sh.run("build --arch sm_90 -b scale.cubin", 0, "Kernel ns::scale")
	sh.run("build -b scale.cubin", exitFailed, "--arch sm_90")
	sh.run("build --arch compute_90 callee.cu caller.cu -t 1 -k absent -o never.o", exitFailed)
	sh.run("build --arch sm_90 -b never.o", exitFailed, "cannot read never.o")
	sh.run("build --arch compute_90 halve.ll -o halve.cubin", exitFailed, "PTX, not a cubin")
	sh.run("build --arch sm_90 template.cu -k 'one<float>'", 0, "Kernel one<float>")
	sh.damage("scale.cubin", "--arch sm_90")
	sh.run("build --arch sm_90 bad.cu", exitFailed, "bad.cu(2)", "misspelt")
	sh.run("build --arch sm_90 bad.cu -0 --restrict", exitFailed, "__restrict__")
	sh.run("build --arch sm_90 junk.bc", exitFailed, "junk.bc")

	sh.run("build --arch sm_90 halve.ll -0 -prec-div=0 -o halve.ptx", 0, "Kernel halve")
	if ptx := sh.read("halve.ptx"); !slices.ContainsFunc([]string{"div.full", "div.approx"}, func(fast string) bool { return strings.Contains(ptx, fast) }) {
		t.Errorf("the option did not reach libNVVM:\n%s", ptx)
	}
	sh.run("build --arch sm_90 halve.ptx -0 --verbose", 0, "Kernel halve", "registers")

	sh.run("build --arch sm_90 -t compile caller.cu -o caller.o", 0)
	sh.run("build --arch sm_90 -t compile callee.cu -o callee.o", 0)
	sh.run("build --arch sm_90 -t link -b caller.o -b callee.o", 0, "Kernel caller")
	sh.run("build --arch sm_90 -t link -b caller.o", exitFailed, "callee")
}

func TestBuildingForTheFirstGPU(t *testing.T) {
	sh := newShell(t, map[string]string{"halve.ll": nvvmKernel})
	sh.need(testenv.CUDA, "cuda")
	sh.run("build halve.ll -o halve.bin", 0, "Device: cuda0 (NVIDIA", "Kernel halve")
	sh.run("build -b halve.bin", 0, "Device: cuda0", "Kernel halve")
}
