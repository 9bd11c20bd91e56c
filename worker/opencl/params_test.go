package opencl

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi"
)

const declarations = `
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef float real;
typedef float3 point;
typedef __global real *reals;
typedef sampler_t lookup;
typedef image3d_t volume;
typedef ushort count;
typedef struct { uint4 v; long l; ulong u; bool b; char c; } flags;
typedef struct { float4 position; int id; } body;
struct mixed { char c; short s; double d; struct { uchar b[2]; float f; } inner; long l; };
typedef union { float f; long l; } either;
typedef struct { int table[300]; } large;
typedef struct { int table[1 << 20]; } huge;
typedef struct __attribute__((packed)) { char c; int i; } tight;
typedef struct { __global int *next; int n; } node;
enum colour { red, green };
struct opaque;

__kernel void builtin(uchar a, unsigned int b, double c, float3 d, __global const short2 *restrict e,
	__constant ulong *f, __global void *g, __global half *h) {}

__kernel void named(real a, point b, body c, struct mixed d, enum colour e, __global real *f,
	__global const volatile body *g, __constant struct mixed *h, __global size_t *i, __global float (*j)[2], reals k,
	__global const float (*l)[2], __global tight *m) {}

__kernel void vague(either a, large b, __global node *c, __global struct opaque *d, __global real *e, __global huge *f) {}

__kernel void special(__local real *a, __read_only image1d_t b, __write_only image2d_t c, sampler_t d, lookup e, volume f, image2d_array_t g) {}

__kernel void signs(count a, __global flags *b, __global ptrdiff_t *c) {}

__kernel void unpack(__global int *out, real a, point b, body c) {
	out[0] = a; out[1] = b.x; out[2] = b.z; out[3] = c.position.w; out[4] = c.id;
}
// The probe must survive a source that ends like this: \`

type goBody struct {
	Position [4]float32
	ID       int32
	_        [12]byte
}

func describeParam(p abi.Param) string {
	unnamed := p.Type
	unnamed.Name = "T" // drivers spell types differently
	return p.Name + ": " + map[abi.Kind]string{abi.Value: "", abi.Pointer: "*", abi.Local: "local ", abi.Image: fmt.Sprint(p.Dims, "-D "), abi.Sampler: "sampler ", abi.Unsupported: "unsupported "}[p.Kind] + unnamed.String()
}

func TestParams(t *testing.T) {
	const (
		float3 = "T (16 bytes: float32 at 0, float32 at 4, float32 at 8)"
		body   = "T (32 bytes: float32 at 0, float32 at 4, float32 at 8, float32 at 12, int32 at 16)"
		mixed  = "T (32 bytes: int8 at 0, int16 at 2, float64 at 8, uint8 at 16, uint8 at 17, float32 at 20, int64 at 24)"
	)
	inParallel(t, func(r *rig) {
		built := r.build(declarations)
		for name, want := range map[string][]string{
			"builtin": {
				"a: T (uint8)", "b: T (uint32)", "c: T (float64)", "d: " + float3, "e: *T (4 bytes: int16 at 0, int16 at 2)",
				"f: *T (uint64)", "g: *T", "h: *T (float16)",
			},
			"named": {
				"a: T (float32)", "b: " + float3, "c: " + body, "d: " + mixed, "e: T (uint32)", "f: *T (float32)", "g: *" + body,
				"h: *" + mixed, "i: *T (uint64)", "j: *T (8 bytes: float32 at 0, float32 at 4)", "k: *T (float32)",
				"l: *T (8 bytes: float32 at 0, float32 at 4)", "m: *T (5 bytes: int8 at 0, int32 at 1)",
			},
			"vague": {
				"a: T (8 bytes: float32 at 0)", "b: T (1200 bytes)", "c: *T (16 bytes...", "d: *T", "e: *T (float32)", "f: *T (4194304 bytes)",
			},
			"special": {"a: local T (float32)", "b: 1-D T", "c: 2-D T", "d: sampler T", "e: sampler T", "f: 3-D T", "g: unsupported T"},
			"signs": {
				"a: T (uint16)",
				"b: *T (48 bytes: uint32 at 0, uint32 at 4, uint32 at 8, uint32 at 12, int64 at 16, uint64 at 24, bool at 32, int8 at 33)",
				"c: *T (int64)",
			},
		} {
			r.sub(name, func(r *rig) {
				params := r.kernel(built, name).Params()
				if len(params) != len(want) {
					r.Fatalf("got %v, want %q", params, want)
				}
				for i, p := range params {
					// Only some compilers let a probe initialise a pointer.
					start, open := strings.CutSuffix(want[i], "...")
					if got := describeParam(p); got != want[i] && (!open || !strings.HasPrefix(got, start)) {
						r.Errorf("%s\n got %s\nwant %s", p.Type.Name, got, want[i])
					}
				}
			})
		}

		if named := r.kernel(built, "named").Params(); named[9].Const.Value || !named[11].Const.Value {
			r.Errorf("only the second of these arrays is const: %+v and %+v", named[9], named[11])
		}

		unpack := r.kernel(built, "unpack")
		r.sub("what passes the check arrives whole", func(r *rig) {
			_, err := abi.Check("unpack", unpack.Params(), []abi.Argument{
				{Name: "Out", Type: reflect.TypeFor[int32](), Kind: abi.Pointer, Writes: true},
				{Name: "A", Type: reflect.TypeFor[float32]()}, {Name: "B", Type: reflect.TypeFor[[4]float32]()}, {Name: "C", Type: reflect.TypeFor[goBody]()},
			}, false)
			r.ok(err)
			out := r.alloc(5 * 4)
			r.ok(r.stream.Launch(unpack, over(1, buffer(out), value[float32](1), value([4]float32{2, 0, 3}),
				value(goBody{Position: [4]float32{3: 4}, ID: 5}))))
			r.want(out, 1, 2, 3, 4, 5)
		})
	})
}
