package cuda_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/worker/cuda"
)

// These need no compiler: they are found when a codelet is defined.
func TestBadOptions(t *testing.T) {
	rawCXX := func(raw ...string) cuda.Options { return forCXX(cxx{Raw: raw}) }
	rawPTX := func(raw ...string) cuda.Options { return forPTX(assembler{Raw: raw}) }
	for _, c := range []struct {
		options cuda.Options
		want    string
	}{
		{cuda.Options{Target: "90"}, `"90" is not a target`},
		{cuda.Options{Target: "sm_90b"}, "is not a target"},
		{forCXX(cxx{Dialect: "c++98"}), `CXX.Dialect: "c++98" is none of`},
		{forCXX(cxx{Defines: map[string]string{"a b": ""}}), "cannot be the name of a macro"},
		{forCXX(cxx{Defines: map[string]string{"A": "1\n2"}}), "one line"},
		{forCXX(cxx{Undefines: []string{"F(x)"}}), "CXX.Undefines"},
		{forCXX(cxx{IncludePaths: []string{""}}), "CXX.IncludePaths"},
		{forCXX(cxx{FMA: 3}), "CXX.FMA: 3 is neither On nor Off"},
		{forCXX(cxx{ErrorNumbers: 3}), "CXX.ErrorNumbers"},
		{forCXX(cxx{MaxRegisters: 256}), "1 to 255 registers"},
		{forCXX(cxx{Suppress: []int{0}}), "CXX.Suppress: 0"},
		{cuda.Options{NVVM: cuda.NVVMOptions{Optimize: 5}}, "NVVM.Optimize"},
		{forPTX(assembler{MaxFunctionRegisters: -1}), "PTX.MaxFunctionRegisters"},
		{forPTX(assembler{ForceLoadCache: "wb"}), "PTX.ForceLoadCache"},
		{forPTX(assembler{Entries: []string{""}}), "PTX.Entries"},

		{forCXX(cxx{Defines: map[string]string{"A": "1"}, Undefines: []string{"A"}}), "the macro A twice"},
		{forCXX(cxx{Defines: map[string]string{"A": "1"}, Raw: []string{"-DA=2"}}), "the macro A twice"},
		{forCXX(cxx{FMA: cuda.Off, Raw: []string{"-fmad", "true"}}), "--fmad twice"},
		{forCXX(cxx{Relocatable: true, Raw: []string{"-dw"}}), "--relocatable-device-code twice"},
		{cuda.Options{NVVM: cuda.NVVMOptions{FMA: cuda.Off, Raw: []string{"-fma=0"}}}, "-fma twice"},
		{cuda.Options{CXX: cxx{Raw: []string{"-Xptxas=-O1"}}, PTX: assembler{Optimize: cuda.O2}}, "--opt-level twice"},
		{forCXX(cxx{Suppress: []int{177}, Raw: []string{"--diag-error=1,177"}}), "diagnostic 177"},
		{forCXX(cxx{Debug: true, OptimizedDebug: true}), "set only one"},
		{forCXX(cxx{Debug: true, LineInfo: true}), "includes line information"},
		{forCXX(cxx{ExtensibleWholeProgram: true, Raw: []string{"-dlto"}}), "extensible whole program"},
		{forCXX(cxx{ErrorNumbers: cuda.On, Raw: []string{"-no-err-no"}}), "both shown and hidden"},
		{cuda.Options{CXX: cxx{MaxRegisters: 32}, PTX: assembler{MaxRegisters: 40}}, "both NVRTC and ptxas"},
		{cuda.Options{CXX: cxx{Debug: true}, PTX: assembler{Optimize: cuda.O3}}, "cannot optimise"},
		{cuda.Options{NVVM: cuda.NVVMOptions{Debug: true, Optimize: cuda.O3}}, "level 0"},
		{forPTX(assembler{DefaultLoadCache: cuda.LoadGlobal, ForceLoadCache: cuda.LoadGlobal}), "mode of loads"},
		{forPTX(assembler{DefaultStoreCache: cuda.StoreGlobal, Raw: []string{"-fscm=wt"}}), "mode of stores"},

		{rawCXX("--restrict"), "__restrict__"}, {rawCXX("-restrict"), "__restrict__"}, {rawCXX(" --restrict=true"), "__restrict__"},
		{rawCXX("-w=--restrict"), "__restrict__"}, {rawCXX("-Xnvvm", "--kernel-params-are-restrict"), "__restrict__"},
		{rawCXX("--version-ident=true"), "cannot read the PTX"},
		{rawCXX("-arch", "sm_90"), "set the Target"},
		{rawCXX("-pch"), "writes files"},
		{rawCXX("--optix-ir"), "OptiX"},
		{rawCXX("-I"), "needs a path"},
		{rawCXX("fast"), "starts with a dash"},
		{rawCXX("-DA=\x00"), "one line"},
		{rawCXX("--ptxas-options=-c"), "Compile gives a relocatable"},
		{cuda.Options{NVVM: cuda.NVVMOptions{Raw: []string{"-gen-lto"}}}, "must be PTX"},
		{rawPTX("--compile-only"), "Compile gives"}, {rawPTX("-astoolspatch"), "Compile gives"}, {rawPTX("-ewp"), "Compile gives"},
		{rawPTX("--gpu-name=compute_90"), "set the Target"},
		{rawCXX("-DTILE=16 -DWIDE"), "a string of its own"},
		{rawCXX("--define-macro", "TILE=16 --use_fast_math"), "a string of its own"},
		{rawCXX("-Iinclude -DWIDE"), "a string of its own"},
		{rawCXX("-Xptxas", "-v -O1", "-lineinfo -DWIDE"), "holds a second one, -DWIDE"},
		{rawPTX("-O1 -v"), "a string of its own"},
		{cuda.Options{NVVM: cuda.NVVMOptions{Raw: []string{"-ftz=1 -fma=0"}}}, "a string of its own"},
		{rawPTX("-V"), "standard output"},
		{rawPTX("-optf", "more"), "writes files"},
	} {
		p := with(body(""), c.options)
		_, direct := p.Build("")
		for _, err := range []error{direct, codelet.New("c", cuda.Kernel[struct{}]{Name: "k", Program: &p}).Err()} {
			_, compiled := errors.AsType[*codelet.BuildError](err)
			if err == nil || compiled || !strings.HasPrefix(err.Error(), "starling: ") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		}
	}
}

func TestOptionsThatOnlyACompilerCanJudge(t *testing.T) {
	refused(t, with(body(""), forCXX(cxx{Raw: []string{"--bogus"}})), "bogus")
	refused(t, with(body(""), forPTX(assembler{Raw: []string{"--bogus"}})), "bogus")
	refused(t, with(stored("add.ptx"), forPTX(assembler{Raw: []string{"--bogus"}})), "bogus")
	for want, p := range map[string]cuda.Program{
		"gpu-architecture": body(""), "libNVVM does not know the architecture compute_199": stored("absolute.ll"),
		"nvJitLink does not know the architecture sm_199": stored("add.ptx"),
	} {
		_, err := offline(t, with(p, cuda.Options{Target: "sm_199"})).Build("")
		failsWith(t, err, want)
	}
}

// A compiler refuses an option that it does not know, and small programs show no more of these.
func TestOptionsThatLeaveNoTrace(t *testing.T) {
	for _, o := range []cuda.Options{
		forCXX(cxx{KeepStackLimit: true}), forCXX(cxx{ExtraVectorization: true}),
		forPTX(assembler{NoBlockMerging: true}), forPTX(assembler{ReturnAtEnd: true}),
	} {
		output := built(t, with(mixture(), o))
		if hasKernels(t, output, "add"); output.Log != "" {
			t.Errorf("with %+v the log is %s", o, output.Log)
		}
	}
}

func TestOptionsWithNoEffectWarn(t *testing.T) {
	all := cuda.Options{Target: "sm_80", CXX: cxx{FastMath: true}, NVVM: cuda.NVVMOptions{FMA: cuda.Off}, PTX: assembler{FMA: cuda.Off}}
	contains(t, "the log", built(t, with(stored("sm80.fatbin"), all)).Log, "for CUDA C++ have no effect", "for NVVM IR have no", "for PTX have no")
}

// Both stay on in NVRTC unless Starling sees to it.
func TestNoOptionOutlivesItsBuild(t *testing.T) {
	p := cuda.Program{Source: "__device__ int f(int* b) { return *b; }\n__global__ void k(int* a, int* b) { *a = f(b); *a += f(b); }"}
	built(t, with(p, forCXX(cxx{InliningRemarks: true})))
	_, err := offline(t, with(p, forCXX(cxx{Raw: []string{"--restrict"}}))).Build("")
	failsWith(t, err, "every later compilation")
	if later := built(t, p); later.Log != "" || strings.Count(later.PTX, "ld.global") != 2 {
		t.Errorf("want no log and two loads, got\n%s\n%s", later.Log, later.PTX)
	}
}

func TestAMacroMayBeAboutRestrict(t *testing.T) {
	p := cuda.Program{Source: "__global__ void k(const float* restrict x, float* restrict y) { *y = *x; }"}
	contains(t, "the PTX", built(t, with(p, forCXX(cxx{Raw: []string{"-Drestrict=__restrict__"}}))).PTX, "ld.global.nc")
}
