package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// These kernels do not check their index. spread uses two elements of scratch for each work-item.
var unguarded = sources{
	openCL: `kernel void bump(global uint *x) { x[get_global_id(0)] += 7; }
		kernel void spread(volatile global uint *spare, global uint *x) {
			size_t i = get_global_id(0);
			spare[2 * i] = 3;
			spare[2 * i + 1] = 4;
			x[i] += spare[2 * i] + spare[2 * i + 1];
		}
		kernel void last(global uint *x) {
			volatile size_t end = get_global_size(0) - 1; // volatile avoids ../testdata/drivers/intel_build_hangs.c
			if (get_global_id(0) == end) x[0] = x[get_global_id(0)]++;
		}`,
	cxx: `#define I (blockIdx.x * blockDim.x + threadIdx.x)
		__global__ void bump(unsigned *x) { x[I] += 7; }
		__global__ void spread(volatile unsigned *spare, unsigned *x) {
			spare[2 * I] = 3;
			spare[2 * I + 1] = 4;
			x[I] += spare[2 * I] + spare[2 * I + 1];
		}
		__global__ void last(unsigned *x) { if (I == gridDim.x * blockDim.x - 1) x[0] = x[I]++; }`,
}

type bumpArgs struct{ X data.InOut[uint32] }

type spreadArgs struct {
	Spare data.Scratch[uint32]
	X     data.InOut[uint32]
}

func inGroups[A any](name string, size int) *codelet.Codelet[A] {
	return define(unguarded, name, nil, func(_ A, l *codelet.Launch) { l.GroupSize(size) })
}

var plainBump = define[bumpArgs](unguarded, "bump", nil, nil)

// amongNeighbours runs a task on a handle of 50 zeros, whose block lies among those of another group's data. It returns the contents.
func amongNeighbours(t *testing.T, r rig, submit func(*runtime.Group, data.Handle[uint32])) []uint32 {
	t.Helper()
	owner, all := r.rt.Group(t.Context()), make([]data.Handle[uint32], 32)
	for i := range all {
		all[i] = data.Clone(slices.Repeat([]uint32{^uint32(6)}, 50), data.Shape(5, 10))
		runtime.Submit(owner, plainBump, bumpArgs{all[i].InOut()})
	}
	succeed(t, owner.Wait())
	g, got := r.rt.Group(t.Context()), make([]uint32, 50)
	submit(g, all[16])
	succeed(t, g.Wait())
	for _, h := range slices.Concat(all[:16], all[17:]) {
		succeed(t, runtime.Read(owner, h, got))
		same(t, "a neighbour", got, make([]uint32, 50))
	}
	succeed(t, runtime.Read(g, all[16], got))
	return got
}

func sevens(n int) []uint32 { return slices.Repeat([]uint32{7}, n) }

var paddingCases = map[string]func(*testing.T, rig){
	"resident data": func(t *testing.T, r rig) {
		// Under the limit, a task's own data just fits.
		for _, config := range []runtime.Config{{}, limited(50), limited(1 << 20)} {
			for _, size := range []int{96, 256} {
				got := amongNeighbours(t, r.restart(t, config), func(g *runtime.Group, x data.Handle[uint32]) {
					runtime.Submit(g, inGroups[bumpArgs]("bump", size), bumpArgs{x.InOut()})
				})
				same(t, "the result", got, sevens(50))
			}
		}
	},
	"a view, behind a task in flight": func(t *testing.T, r rig) {
		got := amongNeighbours(t, r, func(g *runtime.Group, x data.Handle[uint32]) {
			row := x.Tiles(1, 10).At(2, 0)
			runtime.Submit(g, plainBump, bumpArgs{row.InOut()})
			runtime.Submit(g, inGroups[bumpArgs]("bump", 256), bumpArgs{row.InOut()})
		})
		same(t, "the result", got, slices.Concat(make([]uint32, 20), slices.Repeat([]uint32{14}, 10), make([]uint32, 20)))
	},
	"scratch": func(t *testing.T, r rig) {
		got := amongNeighbours(t, r, func(g *runtime.Group, x data.Handle[uint32]) {
			runtime.Submit(g, inGroups[spreadArgs]("spread", 256), spreadArgs{data.NewScratch[uint32](100), x.InOut()})
		})
		same(t, "the result", got, sevens(50))
	},
	"an offset": func(t *testing.T, r rig) {
		if !strings.HasPrefix(r.devices[0], "opencl") {
			t.Skip("only OpenCL has one")
		}
		from := func(first int) *codelet.Codelet[bumpArgs] {
			return define(unguarded, "bump", nil, func(_ bumpArgs, l *codelet.Launch) { l.Offset(first) })
		}
		got := amongNeighbours(t, r, func(g *runtime.Group, x data.Handle[uint32]) {
			runtime.Submit(g, from(2000), bumpArgs{x.InOut()})
			runtime.Submit(g, from(40), bumpArgs{x.InOut()})
		})
		same(t, "the result", got, append(make([]uint32, 40), sevens(10)...))
		g := r.rt.Group(t.Context())
		runtime.Submit(g, from(1<<40), bumpArgs{data.Wrap(got).InOut()})
		failWith(t, g.Wait(), runtime.ErrOutOfMemory, "give the Range")
	},
	"what another group left past the end": func(t *testing.T, r rig) {
		last, x, got := inGroups[bumpArgs]("last", 64), data.Clone(make([]uint32, 50)), make([]uint32, 50)
		for range 3 {
			stain(t, r, 4096)
			g := r.rt.Group(t.Context())
			runtime.Submit(g, last, bumpArgs{x.InOut()})
			succeed(t, runtime.Read(g, x, got))
			same(t, "what the last work-item read", got, make([]uint32, 50))
		}
	},
	"no copy for each launch": func(t *testing.T, r rig) {
		g, bump := r.rt.Group(t.Context()), inGroups[bumpArgs]("bump", 256)
		for range 10 {
			got := make([]uint32, 50)
			x := data.Wrap(got)
			for _, c := range []*codelet.Codelet[bumpArgs]{plainBump, bump, bump, plainBump, bump} {
				runtime.Submit(g, c, bumpArgs{x.InOut()})
			}
			succeed(t, g.Wait())
			same(t, "the result", got, slices.Repeat([]uint32{35}, 50))
		}
		// Only the first slice moves to a larger block.
		copied(t, g.Stats(), "host "+r.devices[0]+" 11", r.devices[0]+" host 11")
	},
}

func TestWorkItemsPastTheEndTouchNoOtherData(t *testing.T) {
	for _, m := range append(realDevices, oclgrind) {
		m.run(t, func(t *testing.T, r rig) {
			for name, check := range paddingCases {
				t.Run(name, func(t *testing.T) { check(t, r.restart(t, runtime.Config{})) })
			}
		})
	}
}
