package opencl

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

const described = `
typedef struct { float4 position; int id; } body;
typedef struct __attribute__((packed)) { char c; int i; } tight;

__kernel void plain(__global int *x) { x[0] = 1; }

__kernel __attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((work_group_size_hint(8, 1, 1))) __attribute__((vec_type_hint(uint4)))
void full(__global const float3 *restrict a, __constant int *b, __local volatile short *c, body d, __global tight *e,
	__global void *f, __read_only image2d_t g, __write_only image2d_t h, sampler_t i) {
	__local int tile[100];
	tile[b[0]] = d.id;
	barrier(CLK_LOCAL_MEM_FENCE);
	e->i = tile[b[1]];
}`

func TestMetadata(t *testing.T) {
	inParallel(t, func(r *rig) {
		kernels := r.output((&Program{Source: described}).Build).Kernels
		if len(kernels) != 2 || kernels[0].Name != "full" || kernels[1].Name != "plain" {
			r.Fatalf("the kernels are %+v", kernels)
		}
		full, plain := kernels[0], kernels[1]
		var params []string
		for _, p := range full.Params {
			params = append(params, fmt.Sprint([]fmt.Stringer{p.Name, p.Type, p.Kind, p.Size, p.Align, p.Const, p.Restrict, p.Volatile, p.Access}))
		}
		wantSlice(r, params, []string{
			// name, type, kind, size, alignment, const, restrict, volatile, access
			"[a float3* global 16 16 true true false none]",
			"[b int* constant 4 4 true false false none]",
			"[c short* local 2 2 false false true none]",
			"[d body scalar 32 16 false false false none]",
			"[e tight* global 5 1 false false false none]",
			"[f void* global unavailable unavailable false false false none]",
			"[g image2d_t image unavailable unavailable false false false read_only]",
			"[h image2d_t image unavailable unavailable false false false write_only]",
			"[i sampler_t sampler unavailable unavailable false false false none]",
		})

		hints := func(k kernel.Info) string { return fmt.Sprint(k.RequiredGroup, k.HintedGroup, k.VectorHint) }
		want := []string{"[4 2 1] [8 1 1] uint4", "[0 0 0] [0 0 0] "}
		if r.is(oclgrind) {
			want = []string{"[4 2 1] unavailable unavailable", "[0 0 0] unavailable unavailable"}
		}
		wantSlice(r, []string{hints(full), hints(plain)}, want)

		countsLocal := !r.is(pocl) || strings.HasPrefix(r.abilities().DriverVersion, "3.")
		for fact, holds := range map[string]bool{
			"MaxGroup":          plain.MaxGroup.Value >= 64,
			"PreferredMultiple": plain.PreferredMultiple.Value >= 1,
			"LocalMemory":       full.LocalMemory.Value >= 400 || !countsLocal && !full.LocalMemory.Known,
			"PrivateMemory":     plain.PrivateMemory.Known == (!r.is(pocl) && !r.is(oclgrind)),
			"Registers":         !plain.Registers.Known,
		} {
			if !holds {
				r.Errorf("%s is wrong in %+v", fact, kernels)
			}
		}
	})
}

const typed = `
typedef float real;
typedef uint count;
typedef struct { float4 position; int id; } body;
__kernel void of_real(real a) {}
__kernel void of_count(count a) {}
__kernel void of_body(body a) {}
__kernel void of_float3(float3 a) {}
__kernel void of_sizes(__global size_t *a) {}
__kernel void of_differences(__global ptrdiff_t *a) {}
__kernel void of_addresses(__global uintptr_t *a) {}`

// prepare checks a kernel of typed against one field of type T.
func prepare[T any](r *rig, rt *runtime.Runtime, name string) error {
	type args struct{ A T }
	return rt.Prepare(r.Context(), codelet.New(name, Kernel[args]{Name: name, Source: typed}))
}

func TestWrongTypesAreRefused(t *testing.T) {
	type unpadded struct {
		Position [4]float32
		ID       int32
	}
	inParallel(t, func(r *rig) {
		rt := r.newRuntime(runtime.Config{})
		for want, err := range map[string]error{
			"real (float32), but field A is float64": prepare[float64](r, rt, "of_real"),
			"real (float32), but field A is int32":   prepare[int32](r, rt, "of_real"),
			"body (32 bytes":                         prepare[unpadded](r, rt, "of_body"),
			"float3 (16 bytes":                       prepare[[3]float32](r, rt, "of_float3"),
			"size_t (uint64)":                        prepare[data.InOut[uint32]](r, rt, "of_sizes"),
			"ptrdiff_t (int64)":                      prepare[data.InOut[int32]](r, rt, "of_differences"),
			"uintptr_t (uint64)":                     prepare[data.InOut[float64]](r, rt, "of_addresses"),
		} {
			if wantError(r, err, want); !errors.Is(err, codelet.ErrArgument) {
				r.Errorf("%v is not ErrArgument", err)
			}
		}
		r.ok(errors.Join(prepare[float32](r, rt, "of_real"), prepare[goBody](r, rt, "of_body"), prepare[data.InOut[uint64]](r, rt, "of_sizes")))
		if stats := rt.Stats(); len(stats.Warnings) > 0 || buildsOf(rt) != 1 {
			r.Errorf("want one build and no warning: %+v", stats)
		}
		r.ok(prepare[int32](r, rt, "of_count")) // whether it fits depends on each value

		// The language forbids these as values, whose width Go could not know.
		for _, name := range []string{"size_t", "ptrdiff_t", "bool"} {
			type args struct{ A int32 }
			err := rt.Prepare(r.Context(), codelet.New(name, Kernel[args]{Name: "k", Source: "__kernel void k(" + name + " a) {}"}))
			if wantError(r, err, name); !refused(err) && !errors.Is(err, codelet.ErrArgument) {
				r.Errorf("%v is neither a BuildError nor ErrArgument", err)
			}
		}
	})
}
