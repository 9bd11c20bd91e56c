package compile_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi"
)

const cxxTypes = `
typedef float real;
typedef const real* reals;
struct Padded { char c; double d; };
struct Nested { short s; Padded in[2]; };
struct Derived : Padded { int i; };
struct __align__(16) Aligned { float f; };
struct Bits { int a : 3, b : 5; float f; };
struct Large { float f[100000]; };
struct Linked { Linked* next; int i; };
struct Incomplete;
class Private { float x; int y; public: __device__ Private(float x) : x(x), y(0) {} };
union Either { int i; float f; };
struct Tagged { Either e; float f; };
template <class T> struct Pair { T a, b; };
namespace space { enum class Mode : short { on }; }
`

func TestCXXParameters(t *testing.T) {
	cases := []struct{ declared, want string }{
		{"int", "value int (int32)"},
		{"const unsigned char", "value unsigned char (uint8)"},
		{"bool", "value bool"},
		{"size_t", "value size_t (uint64)"},
		{"real", "value real (float32)"},
		{"space::Mode", "value space::Mode (int16)"},
		{"float3", "value float3 (12 bytes: float32 at 0, float32 at 4, float32 at 8)"},
		{"Nested", "value Nested (40 bytes: int16 at 0, int8 at 8, float64 at 16, int8 at 24, float64 at 32)"},
		{"Derived", "value Derived (24 bytes: int8 at 0, float64 at 8, int32 at 16)"},
		{"const __grid_constant__ Aligned", "value Aligned (16 bytes: float32 at 0)"},
		{"Private", "value Private (8 bytes: float32 at 0, int32 at 4)"},
		{"Pair<real>", "value Pair<real> (8 bytes: float32 at 0, float32 at 4)"},
		{"Either", "value Either (4 bytes)"},
		{"Tagged", "value Tagged (8 bytes: float32 at 4)"},
		{"Bits", "value Bits (8 bytes: float32 at 4)"},
		{"reals __restrict__", "pointer real (float32)"},
		{"volatile double* const", "pointer double (float64)"},
		{"float**", "pointer float* (uint64)"},
		{"Linked*", "pointer Linked (16 bytes: uint64 at 0, int32 at 8)"},
		{"Large*", "pointer Large (400000 bytes)"},
		{"Grid*", "pointer Grid (8 bytes: int16 at 0, int16 at 2, int16 at 4, int16 at 6)"},
		{"void*", "pointer void"},
		{"Incomplete*", "pointer Incomplete"},
		{"int&", "unsupported a reference"},
		{"Callback", "unsupported a function pointer"},
	}
	var declared []string
	for i, c := range cases {
		declared = append(declared, fmt.Sprintf("%s p%d", c.declared, i))
	}
	text := cxxTypes + "typedef short Grid[2][2]; typedef void (*Callback)(int);\n" +
		"__global__ void k(" + strings.Join(declared, ", ") + ") { int local = p18->i; p19->f[1] = local; }"
	for _, arch := range known(t, hopper, blackwell) {
		for i, p := range kernel(t, build(t, cxx, text, arch), "k").Params {
			got := strings.Replace(describe(p), "Pair<float>", "Pair<real>", 1) // CUDA 12.4 resolves the typedef
			if got != cases[i].want || p.Name != fmt.Sprint("p", i) {
				t.Errorf("architecture %d: %s is %q, named %q; want %q", arch, declared[i], got, p.Name, cases[i].want)
			}
		}
	}
}

// The compiler describes a struct only if the program needs its layout.
func TestCXXPointeeIsKnownHoweverItIsUsed(t *testing.T) {
	for _, body := range []string{"s->i = 1;", "s[0] = s[1];", "set(s);", "*(char*)(s + 1) = 0;"} {
		text := "struct S { int i; float f; }; template <class T> __device__ void set(T* t) { t->f = 1; }\n" +
			"__global__ void k(S* s) { " + body + " }"
		const want = "pointer S (8 bytes: int32 at 0, float32 at 4)"
		if got := describe(kernel(t, build(t, cxx, text, hopper), "k").Params[0]); got != want {
			t.Errorf("with %s got %q, want %q", body, got, want)
		}
	}
}

func TestCXXArgumentsAreChecked(t *testing.T) {
	type (
		padded struct {
			C int8
			D float64
		}
		swapped struct {
			D float64
			C int8
		}
	)
	text := cxxTypes + "__global__ void k(int n, real scale, Padded p, reals x, size_t count, bool flag, unsigned* y) {}"
	k := kernel(t, build(t, cxx, text, hopper), "k")
	check := func(at int, value any) ([]abi.Condition, error) {
		args := make([]abi.Argument, len(k.Params))
		for i, fitting := range []any{int32(0), float32(0), padded{}, []float32{}, uint64(0), false, []uint32{}} {
			if i == at {
				fitting = value
			}
			if args[i].Type = reflect.TypeOf(fitting); args[i].Type.Kind() == reflect.Slice {
				args[i] = abi.Argument{Kind: abi.Pointer, Type: args[i].Type.Elem(), Writes: i == 6 && i != at}
			}
		}
		return abi.Check("k", k.Params, args, false)
	}
	if conditions, err := check(-1, nil); err != nil || conditions != nil {
		t.Fatal(err, conditions)
	}
	for _, c := range []struct {
		at    int
		value any
		want  string
	}{
		{0, 0, "(n): the kernel takes int (int32)"},
		{1, 0.0, "(scale): the kernel takes real (float32)"},
		{2, swapped{}, "(p): the kernel takes Padded"},
		{3, []int32{}, "(x): the kernel takes a pointer to real"},
		{4, uint32(0), "(count): the kernel takes size_t (uint64)"},
		{5, int32(0), "(flag): the kernel takes bool"},
		{5, uint8(0), "a bool must be 0 or 1"},
		{6, []int32{}, "the signs differ"},
	} {
		_, err := check(c.at, c.value)
		if wantError(t, err, c.want); !errors.Is(err, abi.ErrArgument) {
			t.Errorf("%v is not an ErrArgument", err)
		}
	}
}

func TestCXXKernelNames(t *testing.T) {
	a := build(t, cxx, `
__global__ void plain(char) {}
static __global__ void local(short) {}
namespace { __global__ void hidden(int) {} }
namespace space {
__global__ void inner(long long) {}
extern "C" __global__ void unmangled(float) {}
}
template <class T, int N> __global__ void generic(T) {}
template __global__ void generic<double, 2>(double);
__global__ void twice(int*) {}
__global__ void twice(float*) {}
`, hopper)
	for name, want := range map[string]string{
		"plain": "char", "local": "short", "hidden": "int", "space::inner": "long long", "unmangled": "float",
		"generic<double,2>": "double", "generic<double, 2>": "double", "_Z5twicePf": "float",
	} {
		if got := kernel(t, a, name).Params[0].Type.Name; got != want {
			t.Errorf("%s takes %s, want %s", name, got, want)
		}
	}
	_, err := a.Kernel("plane")
	wantError(t, err, `"plane"`, "generic<double, 2>, hidden, local, plain, space::inner, twice, unmangled")
	_, err = a.Kernel("twice")
	wantError(t, err, "overloaded", "_Z5twicePi for twice(int*)")
}

func TestCXXLaunchBounds(t *testing.T) {
	a := build(t, cxx, "__global__ void __launch_bounds__(96, 2) k() {}", hopper)
	if got := kernel(t, a, "k").MaxThreads; got != 96 {
		t.Errorf("the limit is %d threads, want 96", got)
	}
}

func TestCXXRefusals(t *testing.T) {
	wantRefusal(t, cxx, samples[cxx].bad, hopper, "NVRTC", "kernel.cu(2)")
	wantRefusal(t, cxx, "template <class T> __global__ void k(T) {}", hopper, "no kernel")
	wantRefusal(t, cxx, "__device__ int absent(); __global__ void k(int* x) { *x = absent(); }", hopper, "absent")
	wantRefusal(t, cxx, "#include <vector>\n__global__ void k() {}", hopper, "vector")
}

func TestCXXIgnoresTheCurrentDirectory(t *testing.T) {
	needCompilers(t)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("near.h", []byte("__global__ void k() {}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{`#include "near.h"`, "#define NAME \"near.h\"\n#include NAME"} {
		wantRefusal(t, cxx, text, hopper, `open source file "near.h"`)
	}
}

func TestCXXKeepsWarnings(t *testing.T) {
	if a := build(t, cxx, "__global__ void k() { int idle; }", hopper); !strings.Contains(a.Log, "idle") {
		t.Errorf("the log is %q", a.Log)
	}
}

func TestCXXWithoutDebugBuild(t *testing.T) {
	a := build(t, cxx, "#ifdef __CUDACC_DEBUG__\n#error release only\n#endif\n__global__ void k(float f) {}", hopper)
	if got := describe(kernel(t, a, "k").Params[0]); got != "value float (float32)" || !strings.Contains(a.Log, "release only") {
		t.Errorf("the parameter is %q and the log %q", got, a.Log)
	}
}

// Options can outlive a compilation in NVRTC, and every build is followed by a debug one.
func TestCXXBuildLeavesNoTrace(t *testing.T) {
	const aliased = "__global__ void k(int* a, int* b) { *a = *b; *a += *b; }"
	first, second := build(t, cxx, aliased, hopper), build(t, cxx, aliased, hopper)
	if first.PTX != second.PTX || strings.Contains(second.PTX, "debug") || strings.Count(second.PTX, "ld.global") != 2 {
		t.Errorf("want the same optimised code, with two loads; got\n%s\nand then\n%s", first.PTX, second.PTX)
	}
}
