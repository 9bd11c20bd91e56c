package conformance

import (
	"embed"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/gosource"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/par/generated"
)

// These kernels have the form that "starling gen" writes, but come from no Go function.
// So they test what runs a translation apart from what makes one, and can do what none would.

//go:embed translated_kernels_test.go
var translatedFiles embed.FS

// panicSites is the declaration that every site is in.
const panicSites = "panicSites"

const translatedFile = "translated_kernels_test.go"

func sitesDeclaration() *gosource.Declaration {
	text, _ := translatedFiles.ReadFile(translatedFile) // it is embedded, and it has compiled
	file, _ := gosource.Parse(translatedFile, text)
	return file.Declaration(panicSites)
}

// The sites of every kernel.
const siteRange, siteDivide = 0, 1

// panicAt returns the error's text for a site.
func panicAt(site int) string {
	return fmt.Sprintf("panic at example.com/suite/%s:%d: %s", translatedFile, sitesDeclaration().Line(0), sites[site].Text)
}

var sites = []generated.Site{{Text: "index out of range"}, {Text: "integer divide by zero"}}

// complete gives a kernel its declarations, its sites, and what its device code is written with.
func complete[A, M any](k generated.Kernel[A, M]) *generated.Kernel[A, M] {
	k.Files, k.Sites = &translatedFiles, sites
	k.Declarations = []generated.Declaration{{Package: "example.com/suite", File: translatedFile, Name: panicSites, Hash: sitesDeclaration().Hash}}
	k.Device.Text = deviceMacros + k.Device.Text
	if k.Aliased.Text != "" {
		k.Aliased.Text = deviceMacros + k.Aliased.Text
	}
	return &k
}

const deviceMacros = `
#ifdef __OPENCL_VERSION__
#define TEST_ENTRY __kernel void
#define TEST_FIRST(axis, name) get_global_id(axis)
#define TEST_STEP(axis, name) get_global_size(axis)
#define TEST_MAX atom_max
#define TEST_ADD atomic_add
#else
#define TEST_ENTRY extern "C" __global__ void
#define TEST_FIRST(axis, name) ((u64)blockIdx.name * blockDim.name + threadIdx.name)
#define TEST_STEP(axis, name) ((u64)gridDim.name * blockDim.name)
#define TEST_MAX(p, v) atomicMax((unsigned long long *)(p), (unsigned long long)(v))
#define TEST_ADD atomicAdd
#endif
#define TEST_EACH(i, n, axis, name) for (u64 i = TEST_FIRST(axis, name); i < (n); i += TEST_STEP(axis, name))
#define TEST_PANIC(turn, site) { TEST_MAX(GO_FAULT, ~((u64)(turn) << 14 | (site + 1))); GO_RAISE(); continue; }
`

// divide sets each element of Y to K plus itself over the element of X. It panics where X is too short, or has a 0.
type divideArgs struct {
	K    uint32
	Note string
	X    data.In[uint32]
	Y    data.InOut[uint32]
}

type divideMirror struct {
	K    uint32
	_    [20]byte
	X, Y generated.Access[uint32]
}

var divideLoop = generated.Loop{Cost: 10}

// divideText adds extra to each result, which tells the two programs apart.
func divideText(extra int) string {
	return strings.ReplaceAll(`
typedef struct { u64 unused; u32 k, pad; u64 x, x_len, y, y_len; } test_block;
TEST_ENTRY divide(GO_RUNTIME_PARAMS, test_block a, GLOBAL const u32 *x, GLOBAL u32 *y) {
	TEST_EACH(i, a.y_len, 0, x) {
		if (i >= a.x_len) TEST_PANIC(i, 0)
		if (x[a.x + i] == 0) TEST_PANIC(i, 1)
		y[a.y + i] = a.k + y[a.y + i] / x[a.x + i] + EXTRA;
	}
}`, "EXTRA", fmt.Sprint(extra))
}

const aliasedExtra = 1000

var divideLaunches = []generated.Launch[divideMirror]{{Entry: "divide", Dims: 1, Turns: func(a *divideMirror) [3]int { return [3]int{a.Y.Len()} }}}

var divideKernel = complete(generated.Kernel[divideArgs, divideMirror]{
	Name: "divide", Properties: generated.Len,
	CPU: func(t *generated.Task, a *divideMirror) {
		generated.Run(t, &divideLoop, a.Y.Len(), a, func(a *divideMirror, turns generated.Turns) {
			if site := divideTurns(a.K, a.X.Slice(), a.Y.Slice(), turns); site >= 0 {
				panic(generated.Panic(site))
			}
		})
	},
	Device:  generated.Program[divideMirror]{Text: divideText(0), Launches: divideLaunches},
	Aliased: generated.Program[divideMirror]{Text: divideText(aliasedExtra), Launches: divideLaunches},
})

// divideTurns returns the site that panics, or -1.
func divideTurns(k uint32, x, y []uint32, turns generated.Turns) (site int) {
	for i := turns.From; i < turns.To; i++ {
		switch {
		case i >= len(x):
			return siteRange
		case x[i] == 0:
			return siteDivide
		}
		y[i] = k + y[i]/x[i]
	}
	return -1
}

func turnsBelow(n int) generated.Turns { return generated.Turns{To: n} }

func blockWord(block []byte, index int) int { return int(binary.NativeEndian.Uint64(block[8*index:])) }

// fakeDivide does nothing if its word is set already, as a later launch would.
func fakeDivide(d *fakedevice.Driver) *codelet.Codelet[divideArgs] {
	return codelet.New("divide", fakedevice.Translated[divideArgs](d, fakedevice.Untyped(divideKernel), func(fault fakedevice.Fault, a [][]byte) {
		if fault.Set() {
			return
		}
		x, y := words(a[1], blockWord(a[0], 2)), words(a[2], blockWord(a[0], 4))
		if site := divideTurns(words(a[0], 1)[0], x, y, turnsBelow(len(y))); site >= 0 {
			fault.Panic(site)
		}
	}))
}

// share sets each element of Y to itself over the sum of X, in three launches.
type shareArgs struct {
	X data.In[uint32]
	Y data.InOut[uint32]
}

type shareMirror struct{ X, Y generated.Access[uint32] }

var shareKernel = complete(generated.Kernel[shareArgs, shareMirror]{
	Name: "share", Properties: generated.Len,
	CPU: func(_ *generated.Task, a *shareMirror) {
		var sum uint32
		for _, x := range a.X.Slice() {
			sum += x
		}
		for i := range a.Y.Slice() {
			if sum == 0 {
				panic(generated.Panic(siteDivide))
			}
			a.Y.Slice()[i] /= sum
		}
	},
	Device: generated.Program[shareMirror]{
		FrameBytes: 4,
		Text: `
typedef struct { u64 unused; u64 x, x_len, y, y_len; } test_block;
#define TEST_PARAMS GO_RUNTIME_PARAMS, test_block a, GLOBAL const u32 *x, GLOBAL u32 *y
#define TEST_SUM (GLOBAL u32 *)GO_FRAME
TEST_ENTRY begin(TEST_PARAMS) { *TEST_SUM = 0; }
TEST_ENTRY gather(TEST_PARAMS) { TEST_EACH(i, a.x_len, 0, x) TEST_ADD(TEST_SUM, x[a.x + i]); }
TEST_ENTRY share(TEST_PARAMS) {
	TEST_EACH(i, a.y_len, 0, x) {
		if (*TEST_SUM == 0) TEST_PANIC(i, 1)
		y[a.y + i] /= *TEST_SUM;
	}
}`,
		Launches: []generated.Launch[shareMirror]{
			{Entry: "begin"},
			{Entry: "gather", Dims: 1, Accumulates: true},
			{Entry: "share", Dims: 1, Turns: func(*shareMirror) [3]int { panic("the counts are only a guide") }},
		},
	},
})

// number adds to each element of each tile its tile's K, and its own coordinates in the whole as decimal digits.
// Facts gets the Len, Gaps and Dims of each tile.
type numberArgs struct {
	Tiles []numberedTile
	Facts data.Out[uint32]
}

type numberedTile struct {
	K    uint8
	Tile data.InOut[uint32]
}

type numberMirror struct {
	Tiles []struct {
		K    uint8
		Tile generated.Access[uint32]
	}
	Facts generated.Access[uint32]
}

var numberKernel = complete(generated.Kernel[numberArgs, numberMirror]{
	Name: "number",
	Properties: generated.Len | generated.Gaps | generated.Dims | generated.Size0 | generated.Size1 | generated.Size2 |
		generated.Origin0 | generated.Origin1 | generated.Origin2 | generated.Stride0 | generated.Stride1,
	CPU: func(_ *generated.Task, a *numberMirror) {
		for i, each := range a.Tiles {
			tile, facts := each.Tile, a.Facts.Slice()[3*i:]
			copy(facts, []uint32{uint32(tile.Len()), 0, uint32(tile.Dims())})
			if tile.Gaps() {
				facts[1] = 1
			}
			for z := range tile.Size(0) {
				for y := range tile.Size(1) {
					for x := range tile.Row(z, y) {
						tile.Row(z, y)[x] += uint32(each.K) + uint32(1e6*(tile.Origin(0)+z)+1e4*(tile.Origin(1)+y)+1e2*(tile.Origin(2)+x))
					}
				}
			}
		}
	},
	Device: generated.Program[numberMirror]{
		Text: `
typedef struct { u64 first, len, gaps, dims, size[3], origin[3], stride[2]; } test_access;
typedef struct { u8 k, pad[7]; test_access tile; } test_element;
typedef struct { u64 unused; u64 tiles, count; test_access facts; } test_block;
TEST_ENTRY number(GO_RUNTIME_PARAMS, test_block a, GLOBAL u32 *facts) {
	for (u64 i = 0; i < a.count; i++) {
		test_element e = ((GLOBAL test_element *)(GO_TABLES + a.tiles))[i];
		test_access t = e.tile;
		if (TEST_FIRST(0, x) + TEST_FIRST(1, y) + TEST_FIRST(2, z) == 0) {
			GLOBAL u32 *own = facts + a.facts.first + 3 * i;
			own[0] = t.len; own[1] = t.gaps; own[2] = t.dims;
		}
		TEST_EACH(plane, t.size[0], 2, z) TEST_EACH(row, t.size[1], 1, y) TEST_EACH(column, t.size[2], 0, x)
			((GLOBAL u32 *)t.first)[plane * t.stride[0] + row * t.stride[1] + column] +=
				e.k + 1000000 * (t.origin[0] + plane) + 10000 * (t.origin[1] + row) + 100 * (t.origin[2] + column);
	}
}`,
		Launches: []generated.Launch[numberMirror]{{Entry: "number", Dims: 3, Turns: func(*numberMirror) [3]int { return [3]int{2, 3, 5} }}},
	},
})

// xorKernel is a reducer's fold, and also contributes to its reduction.
func xorKernel[A, M any](open func(*M) (into, from generated.Access[uint32])) *generated.Kernel[A, M] {
	return complete(generated.Kernel[A, M]{
		Name: "xor", Properties: generated.Len,
		CPU: func(_ *generated.Task, a *M) {
			into, from := open(a)
			for i, x := range from.Slice() {
				into.Slice()[i] ^= x
			}
		},
		Device: generated.Program[M]{
			Text: `
typedef struct { u64 unused; u64 into, into_len, from, from_len; } test_block;
TEST_ENTRY fold_xor(GO_RUNTIME_PARAMS, test_block a, GLOBAL u32 *into, GLOBAL const u32 *from) {
	TEST_EACH(i, a.from_len, 0, x) into[a.into + i] ^= from[a.from + i];
}`,
			Launches: []generated.Launch[M]{{Entry: "fold_xor", Dims: 1, GroupSize: 3}},
		},
	})
}

type xorArgs struct {
	Into data.Reduce[uint32]
	From data.In[uint32]
}

type xorMirror struct {
	Into generated.Access[uint32]
	_    [8]byte
	From generated.Access[uint32]
}

var (
	translatedDivide = codelet.New("divide", divideKernel)
	translatedShare  = codelet.New("share", shareKernel)
	translatedNumber = codelet.New("number", numberKernel)
	translatedFold   = codelet.New("xor fold", xorKernel[data.Fold[uint32]](func(a *shareMirror) (into, from generated.Access[uint32]) { return a.X, a.Y }))
	translatedXor    = codelet.New("xor", xorKernel[xorArgs](func(a *xorMirror) (into, from generated.Access[uint32]) { return a.Into, a.From }))
)
