package cuda_test

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/worker/cuda"
)

type assembler = cuda.PTXOptions

func forPTX(o assembler) cuda.Options { return cuda.Options{PTX: o} }

// asPTX compiles C++, so that a test of the assembler can be short.
func asPTX(t *testing.T, p cuda.Program, o cxx) cuda.Program {
	t.Helper()
	return cuda.Program{PTX: compiled(t, with(p, cuda.Options{Target: "compute_75", CXX: o})).PTX}
}

// recorded is for options whose effect a small program does not show. A cubin lists those that made it.
func recorded(option string) effect {
	return whenBuilt(func(t *testing.T, o *cuda.Output) bool {
		needsToolkit(t, 13, 0)
		return strings.Contains(sections(t, o, ".note.nv.tkinfo"), option)
	})
}

func TestPTXCodeOptions(t *testing.T) {
	add, greedy := stored("add.ptx"), asPTX(t, body(hungry), cxx{})
	caller := asPTX(t, after("__noinline__ __device__ void f(float* x) {"+hungry+"}", body("f(x);")), cxx{})
	unfused := asPTX(t, body("x[0] = x[1] * x[2] + x[3];"), cxx{FMA: cuda.Off})
	unfused.PTX = strings.ReplaceAll(unfused.PTX, ".rn.", ".")
	named := asPTX(t, body("__stcs(x, __ldcs(x + 1));"), cxx{})
	constants := asPTX(t, body("double* d = (double*)x; *d = *d * 1.2345678912 + 3.3333333331;"), cxx{})
	global := asPTX(t, after("__device__ float g;", body("*x = g;")), cxx{})
	three := after("__global__ void other() {} __global__ void third() {}", body(""))
	onlyK := whenBuilt(func(t *testing.T, o *cuda.Output) bool {
		return len(o.Kernels) == 1 && sections(t, o, ".text._Z5other") == ""
	})
	old := cuda.Options{Target: "sm_75"}
	prove(t, map[string]proof{
		"O0":                 {add, forPTX(assembler{Optimize: cuda.O0}), nil},
		"O1":                 {with(add, forPTX(assembler{Optimize: cuda.O0})), forPTX(assembler{Optimize: cuda.O1}), nil},
		"O2":                 {with(add, forPTX(assembler{Optimize: cuda.O0})), forPTX(assembler{Optimize: cuda.O2}), nil},
		"O3":                 {with(add, forPTX(assembler{Optimize: cuda.O0})), forPTX(assembler{Optimize: cuda.O3}), nil},
		"registers":          {greedy, forPTX(assembler{MaxRegisters: 32}), registersAtMost(32)},
		"function registers": {caller, forPTX(assembler{MaxFunctionRegisters: 32}), registersAtMost(40)},
		"forced load":        {with(named, forPTX(assembler{DefaultLoadCache: cuda.LoadGlobal})), forPTX(assembler{ForceLoadCache: cuda.LoadGlobal}), nil},
		"forced store": {with(named, forPTX(assembler{DefaultStoreCache: cuda.StoreGlobal})),
			forPTX(assembler{ForceStoreCache: cuda.StoreGlobal}), nil},
		"no FMA":           {unfused, forPTX(assembler{FMA: cuda.Off}), nil},
		"entries":          {asPTX(t, three, cxx{}), forPTX(assembler{Entries: []string{"k"}}), onlyK},
		"entries by name":  {three, forPTX(assembler{Entries: []string{"third"}}), onlyK},
		"entries of parts": {inline("k.cu", three.Source, "add.ptx", string(fixture(t, "add.ptx"))), forPTX(assembler{Entries: []string{"add"}}), onlyK},
		"unknown entry":    {three, forPTX(assembler{Raw: []string{"-e", "k,absent"}}), rejects(`"absent" is none of the program's kernels: k, other`)},
		"debug":            {add, forPTX(assembler{Debug: true}), hasSection(".nv_debug_info_reg_sass")},
		"lines":            {add, forPTX(assembler{LineInfo: true}), hasSection(".nv_debug_line_sass")},
		"no constants":     {with(constants, old), cuda.Options{Target: old.Target, PTX: assembler{NoOptimizerConstants: true}}, nil},
		"relocations":      {global, forPTX(assembler{PreserveRelocations: true}), inLog("preserve-relocs")},
		"raw":              {greedy, forPTX(assembler{Raw: []string{"-O2", "-maxrregcount", "32"}}), registersAtMost(32)},

		"no expensive optimisations": {add, forPTX(assembler{ExpensiveOptimizations: cuda.Off}), recorded("expensive-optimizations false")},

		"for C++": {body(hungry), forPTX(assembler{MaxRegisters: 32}), registersAtMost(32)},
		"for LTO": {with(body(""), forCXX(cxx{LTO: true})), cuda.Options{CXX: cxx{LTO: true}, PTX: assembler{Verbose: true}}, inLog("registers")},
		"for IR":  {stored("absolute.ll"), forPTX(assembler{Optimize: cuda.O0}), nil},
	})
}

func TestPTXCacheModes(t *testing.T) {
	add, proofs := stored("add.ptx"), map[string]proof{}
	loads, stores := with(add, forPTX(assembler{DefaultLoadCache: cuda.LoadStreaming})), with(add, forPTX(assembler{DefaultStoreCache: cuda.StoreStreaming}))
	for _, mode := range []cuda.LoadCache{cuda.LoadAllLevels, cuda.LoadGlobal, cuda.LoadLastUse, cuda.LoadVolatile} {
		proofs["load "+string(mode)] = proof{loads, forPTX(assembler{DefaultLoadCache: mode}), nil}
	}
	for _, mode := range []cuda.StoreCache{cuda.StoreWriteBack, cuda.StoreGlobal, cuda.StoreWriteThrough} {
		proofs["store "+string(mode)] = proof{stores, forPTX(assembler{DefaultStoreCache: mode}), nil}
	}
	prove(t, proofs)
}

func TestPTXWarningOptions(t *testing.T) {
	recursive := asPTX(t, after("__device__ float f(float* x) { return *x > 0 ? f(x + 1) / f(x + 2) + *x : 1; }", body("*x = f(x);")), cxx{})
	indexed := asPTX(t, body("float a[50]; for (int i = 0; i < 50; i++) a[i] = x[i]; *x = a[(int)*x];"), cxx{})
	doubles := asPTX(t, body("*x *= 1.1;"), cxx{})
	squeezed := with(asPTX(t, body(hungry), cxx{}), forPTX(assembler{MaxRegisters: 24}))
	warnsNoMore := func(t *testing.T, o outcome) bool {
		needsToolkit(t, 12, 9) // earlier linkers warn on standard error
		return !inLog("Stack size")(t, o)
	}
	prove(t, map[string]proof{
		"verbose":          {doubles, forPTX(assembler{Verbose: true}), inLog("registers")},
		"double precision": {doubles, forPTX(assembler{WarnOnDoublePrecision: true}), inLog("double precision")},
		"local memory":     {indexed, forPTX(assembler{WarnOnLocalMemory: true}), inLog("Local memory used")},
		"spills":           {squeezed, forPTX(assembler{MaxRegisters: 24, WarnOnSpills: true}), inLog("spilled")},
		"stack size":       {recursive, forPTX(assembler{NoStackSizeWarning: true}), warnsNoMore},
		"double demotion":  {doubles, forPTX(assembler{NoDoubleDemotionWarning: true}), recorded("suppress-double-demote")},
	})
	if local := built(t, recursive).Kernels[0].PrivateMemory; local.Known {
		t.Errorf("a stack without a bound has the size %v", local)
	}
}
