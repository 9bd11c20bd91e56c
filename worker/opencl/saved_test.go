package opencl

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/opencl/compile"
	"github.com/starling-go/starling/internal/support/checksum"
	"github.com/starling-go/starling/runtime"
)

const hinted = `#warning beware
typedef int cell;
__kernel __attribute__((work_group_size_hint(2, 1, 1))) void k(__global cell *x) { x[0] = 42; }`

func TestBinaries(t *testing.T) {
	inParallel(t, func(r *rig) {
		out := r.output((&Program{Source: hinted}).Build)
		of := func(binaries ...[]byte) *Program { return &Program{Binaries: binaries} }
		r.sub("load with all that was known", func(r *rig) {
			if again := r.output(of(out.Binary).Build); !reflect.DeepEqual(again.Report, out.Report) {
				r.Errorf("got %+v, want %+v", again.Report, out.Report)
			}
			r.wantInts(of(out.Binary), 42)
		})
		r.sub("keep an option that acts at run time", func(r *rig) {
			const flush = "__kernel void k(__global int *x) { x[0] = as_int(as_float(x[0] + 1000) * (x[0] + 1)) == 0; }"
			if r.is(oclgrind) {
				r.Skip("Oclgrind never flushes denormal numbers")
			}
			r.wantInts(of(r.output((&Program{Source: flush, Options: Options{FlushToZero: true}}).Build).Binary), 1)
		})
		saved, err := compile.Decode(out.Binary)
		r.ok(err)
		if !bytes.HasPrefix(out.Binary, saved.Code) {
			r.Error("the driver's bytes do not start the file")
		}
		r.sub("that are wrong are refused", func(r *rig) {
			flipped := slices.Clone(out.Binary)
			flipped[len(saved.Code)/2] ^= 1
			foreign := *saved
			foreign.Device.Driver = "0.1"
			otherDriver, err := foreign.Encode()
			r.ok(err)
			for want, p := range map[string]*Program{
				"cut short":             of(out.Binary[:len(out.Binary)/2]),
				"not saved by Starling": of(saved.Code),
				"checksum":              of(flipped),
				"format version":        of(checksum.Wrap(checksum.OpenCL, compile.FormatVersion+1, saved.Code)),
				"not an OpenCL program": of(checksum.Wrap(checksum.OpenCL, compile.FormatVersion, []byte("no manifest here"))),
				"driver 0.1), not for":  of(otherDriver),
				"cannot be linked":      {Source: kernels, Binaries: [][]byte{out.Binary}},
				"with no options":       {Options: Options{FastMath: true}, Binaries: [][]byte{out.Binary}},
				"the program is nil":    nil,
			} {
				_, err := p.Build(r.deviceName())
				wantError(r, err, "starling: ", want)
			}
			_, err = of(out.Binary).Library(r.deviceName())
			wantError(r, err, "cannot be linked")
			_, err = of(out.Binary).Compile(r.deviceName())
			wantError(r, err, "no Parts or Binaries")
			_, err = of(out.Binary).Build("opencl99")
			wantError(r, err, `no device "opencl99"`)
		})
		r.sub("of a program with no kernel", func(r *rig) {
			if got := r.output((&Program{Source: "int f(int n) { return n; }"}).Build); len(got.Kernels) > 0 {
				r.Errorf("the kernels are %+v", got.Kernels)
			}
		})
	})
}

func TestDiskCache(t *testing.T) {
	inParallel(t, func(r *rig) {
		cache, headers := r.TempDir(), r.TempDir()
		header := func(text string) { r.ok(os.WriteFile(filepath.Join(headers, "n.h"), []byte(text), 0o600)) }
		run := func(p *Program, want int32, wantBuilds int) []kernel.Report {
			r.Helper()
			rt, got := r.newRuntime(runtime.Config{CacheDir: cache}), []int32{0}
			k := Kernel[intsArgs]{Name: "k", Program: p}
			r.ok(submit(r, rt, k, intsArgs{data.Wrap(got).InOut()}))
			reports, err := rt.Inspect(r.Context(), codelet.New("the same program", k))
			r.ok(err)
			if builds := buildsOf(rt); got[0] != want || builds != wantBuilds {
				r.Errorf("got %d after %d builds, want %d after %d", got[0], builds, want, wantBuilds)
			}
			return reports
		}
		p := &Program{Source: "#include <n.h>\n#warning beware\ntypedef int cell; __kernel void k(__global cell *x) { x[0] = N; }", Options: Options{Raw: []string{"-I" + headers}}}
		header("#define N 1")
		cold := run(p, 1, 1)
		if warm := run(p, 1, 0); !reflect.DeepEqual(warm, cold) {
			r.Errorf("a warm start reports %+v, and a cold one %+v", warm, cold)
		}
		r.wantLog(cold[0].Log, "beware")
		header("#define N 2")
		run(p, 2, 1)

		// PoCL would generate the code of all these for a binary, so the cache has only their description.
		many := &Program{Source: p.Source + "\n" + kernels, Options: p.Options}
		cold = run(many, 2, 1)
		if warm := run(many, 2, 0); !reflect.DeepEqual(warm, cold) {
			r.Errorf("a warm start of many kernels reports %+v, and a cold one %+v", warm, cold)
		}
		if entry, err := r.build(kernels).Save(); r.is(pocl) && (err != nil || bytes.Contains(entry, []byte("poclbin"))) {
			r.Errorf("the cache asked PoCL for a binary (%v)", err)
		}

		linked, callee := linkedParts()
		linked.Parts = []*Program{callee}
		run(linked, 15, 1)
		run(linked, 15, 0)

		r.sub("the toolchain", func(r *rig) {
			toolchain := func(text string) string {
				src, err := (&Program{Source: text}).read()
				r.ok(err)
				return r.context.Toolchain(src)
			}
			plain := toolchain(kernels)
			if r.Setenv("POCL_CACHE_DIR", cache); toolchain(kernels) != plain || toolchain("#include MACRO") != "" {
				r.Errorf("got %q and %q, want %q and none", toolchain(kernels), toolchain("#include MACRO"), plain)
			}
			if r.Setenv("POCL_EXTRA_BUILD_FLAGS", "-DN=3"); toolchain(kernels) == plain {
				r.Errorf("%q ignores the environment", plain)
			}
			if r.Setenv("POCL_EXTRA_BUILD_FLAGS", "-include x.h"); toolchain(kernels) != "" {
				r.Error("a program with an unseen header is kept")
			}
		})
	})
}

func buildsOf(rt *runtime.Runtime) (count int) {
	for _, b := range rt.Stats().Builds {
		count += int(b.Builds)
	}
	return count
}
