package opencl

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

func TestEveryOptionReachesTheCompiler(t *testing.T) {
	for field := range reflect.TypeFor[Options]().Fields() {
		if !field.IsExported() {
			continue
		}
		options := Options{Defines: map[string]string{"N": "1"}, Language: CL20, Raw: []string{"-a"}}
		set := reflect.ValueOf(&options).Elem().FieldByIndex(field.Index)
		if set.Kind() == reflect.Bool {
			set.SetBool(true)
		}
		if got := reflect.ValueOf(options.request()).FieldByName(field.Name); !got.IsValid() || got.IsZero() {
			t.Errorf("%s is lost", field.Name)
		}
	}
}

// effects reports what options do. Its inputs are a denormal number, -0, 1 and 3.
const effects = `
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void effects(__global const float *in, __global int *out) {
	out[0] = __OPENCL_C_VERSION__;
	out[1] = sizeof(1.0) == 4;
	out[2] = as_int(in[0] * in[2]) == 0;
	out[3] = as_int(in[1] + 0.0f) != 0;
	out[4] = as_int((in[2] + 1e20f) - 1e20f) != 0;
	out[5] = __FINITE_MATH_ONLY__;
#ifdef __FAST_RELAXED_MATH__
	out[6] = 1;
#endif
	for (int i = 1; i <= 64; i++) out[7] += as_int(in[2] * i / (in[3] + 2 * i)) ^ as_int(sqrt(in[3] + i));
#ifdef __OPTIMIZE__
	out[8] = 1;
#endif
}`

type effectsArgs struct {
	In  data.In[float32]
	Out data.InOut[int32]
}

func (r *rig) effectsOf(rt *runtime.Runtime, o Options) (map[string]int32, error) {
	in, out := []float32{1e-40, float32(math.Copysign(0, -1)), 1, 3}, make([]int32, 9)
	k := Kernel[effectsArgs]{Name: "effects", Program: &Program{Source: effects, Options: o}, Launch: once[effectsArgs]}
	err := submit(r, rt, k, effectsArgs{data.Wrap(in).In(), data.Wrap(out).InOut()})
	found := map[string]int32{}
	for i, name := range []string{"version", "single", "flushes", "drops +0", "reassociates", "finite", "fast", "quotients", "optimises"} {
		found[name] = out[i]
	}
	return found, err
}

func roundedQuotients() (sum int32) {
	for i := float32(1); i <= 64; i++ {
		sum += int32(math.Float32bits(i/(3+2*i)) ^ math.Float32bits(float32(math.Sqrt(float64(3+i)))))
	}
	return sum
}

func TestOptionsTakeEffect(t *testing.T) {
	type shown = map[string]int32
	inParallel(t, func(r *rig) {
		rt, d := r.newRuntime(runtime.Config{}), r.abilities()
		// An option that only permits something shows it on these drivers.
		shownOn := func(s shown, drivers ...testDriver) shown {
			if slices.ContainsFunc(drivers, r.is) {
				return s
			}
			return nil
		}
		unless := func(able bool, refusal string) string {
			if able {
				return ""
			}
			return refusal
		}
		for name, c := range map[string]struct {
			Options
			want    shown
			refusal string
		}{
			"none":                 {want: shown{"single": 0, "flushes": 0, "drops +0": 0, "reassociates": 0, "finite": 0, "fast": 0}},
			"CL11":                 {Options{Language: CL11}, shown{"version": 110}, ""},
			"CL12":                 {Options{Language: CL12}, shown{"version": 120}, ""},
			"optimised by default": {want: shownOn(shown{"optimises": 1}, pocl)},
			"CL20":                 {Options{Language: CL20}, shown{"version": 200}, unless(slices.Contains(d.Languages, "CL2.0"), "lacks the Language CL2.0")},
			"CL30":                 {Options{Language: CL30}, shownOn(shown{"version": 300}, pocl), unless(!r.is(oclgrind), "lacks the Language CL3.0")},
			"Raw":                  {Options{Raw: []string{"-cl-std=CL1.1"}}, shown{"version": 110}, ""},

			"SinglePrecisionConstants": {Options{SinglePrecisionConstants: true}, shown{"single": 1}, unless(!r.is(oclgrind), "would ignore")},
			"FlushToZero":              {Options{FlushToZero: true}, shownOn(shown{"flushes": 1}, pocl, nvidia), ""},
			"PreciseDivSqrt":           {Options{PreciseDivSqrt: true}, shown{"quotients": roundedQuotients()}, unless(d.RoundedDivision, "cannot round")},

			"NoSignedZeros":               {Options{NoSignedZeros: true}, shownOn(shown{"drops +0": 1}, pocl), ""},
			"NoOptimization":              {Options{NoOptimization: true}, shownOn(shown{"optimises": 0}, pocl), ""},
			"UnsafeMath":                  {Options{UnsafeMath: true}, shownOn(shown{"reassociates": 1}, pocl), ""},
			"FiniteMath":                  {Options{FiniteMath: true}, shownOn(shown{"finite": 1, "fast": 0}, pocl), ""},
			"FastMath":                    {Options{FastMath: true}, shownOn(shown{"fast": 1, "reassociates": 1}, pocl, nvidia), ""},
			"NoSubgroupProgress":          {Options{NoSubgroupProgress: true}, nil, unless(d.Has("cl_khr_subgroups"), "lacks cl_khr_subgroups")},
			"those that change no result": {Options{MultiplyAdd: true, UniformGroups: true, Debug: true}, shown{"reassociates": 0}, ""},
		} {
			r.sub(name, func(r *rig) {
				got, err := r.effectsOf(rt, c.Options)
				if c.refusal != "" {
					wantError(r, err, d.Name, c.refusal)
					return
				}
				r.ok(err)
				want := maps.Clone(got)
				if maps.Copy(want, c.want); !maps.Equal(got, want) {
					r.Errorf("got %v, want %v, from a device with %+v", got, c.want, d.Abilities)
				}
			})
		}
	})
}

func TestPreprocessorAndWarningOptions(t *testing.T) {
	inParallel(t, func(r *rig) {
		r.sub("defines stay text", func(r *rig) {
			r.wantInts(&Program{
				Source: `__kernel void k(__global CELL *x) {
					int all[] = {SUM, sizeof(TEXT), BARE, TWICE(4), JOINED, APART, 7 EMPTY,
#ifndef GONE
					8
#endif
					};
					x[get_global_id(0)] = all[get_global_id(0)];
				}`,
				Options: Options{
					Defines: map[string]string{"CELL": "signed int", "SUM": "1 + 2", "TEXT": `"a  \"/*' -w"`, "BARE": "", "TWICE(n)": "(2 * n)", "GONE": "1"},
					Raw:     []string{"-DJOINED=2 + 3", "-D", "APART=6", "-DEMPTY=", "-U", "GONE"},
				},
			}, 3, 11, 1, 8, 5, 6, 7, 8)
		})
		const doubtful = "__kernel void k(__global int *x) { x[0] == 1; }"
		r.sub("NoWarnings", func(r *rig) {
			if log := r.output((&Program{Source: doubtful, Options: Options{NoWarnings: true}}).Build).Log; log != "" {
				r.Errorf("the log is %q", log)
			}
		})
		r.sub("warnings come back, each time", func(r *rig) {
			for range 2 {
				r.wantLog(r.output((&Program{Source: doubtful}).Build).Log, "comparison")
			}
		})
		r.sub("WarningsAsErrors", func(r *rig) {
			_, err := (&Program{Source: doubtful, Options: Options{WarningsAsErrors: true}}).Build(r.deviceName())
			r.wantRefusal(err, "Source:1:", "comparison")
		})
		r.sub("WarningsAsErrors spares the probes", func(r *rig) {
			p := &Program{Source: "typedef short s; __kernel void k(__global s *x) { x[0] = 1; }", Options: Options{WarningsAsErrors: true}}
			if param := r.output(p.Build).Kernels[0].Params[0]; param.Size.Value != 2 {
				r.Errorf("the parameter is %+v", param)
			}
		})
		r.sub("an unknown raw option", func(r *rig) {
			_, err := (&Program{Source: doubtful, Options: Options{Raw: []string{"-bogus"}}}).Build(r.deviceName())
			r.wantRefusal(err, "-bogus")
		})
	})
}
