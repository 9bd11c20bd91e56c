package cuda_test

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
)

// Each of mirror, nested and pointer adds n to the elements and reverses them, which is right only if every block waits for the others.
const gridCXX = `#include <cooperative_groups.h>
namespace cg = cooperative_groups;
template <class Wait> __device__ __forceinline__ void reverse(unsigned n, unsigned* x, Wait wait) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, other = x[gridDim.x * blockDim.x - 1 - i];
  wait();
  x[i] = other + n;
}
__device__ __noinline__ void all() { cg::this_grid().sync(); }
__device__ void (*chosen)() = all;
extern "C" __global__ void mirror(unsigned n, unsigned* x) { reverse(n, x, [] { cg::this_grid().sync(); }); }
extern "C" __global__ void nested(unsigned n, unsigned* x) { reverse(n, x, [] { all(); }); }
extern "C" __global__ void pointer(unsigned n, unsigned* x) { reverse(n, x, [] { chosen(); }); }
extern "C" __global__ void ranked(unsigned n, unsigned* x) { cg::this_thread_block().sync(); atomicAdd(x + cg::this_grid().thread_rank(), n); }
extern "C" __global__ void plain(unsigned n, unsigned* x) { if (!x) __trap(); __syncthreads(); atomicAdd(x + blockIdx.x * blockDim.x + threadIdx.x, n); }`

const clusterCXX = `#include <cooperative_groups.h>
extern "C" __global__ void __cluster_dims__(4, 1, 1) clustered(unsigned n, unsigned* x) {
  cooperative_groups::this_cluster().sync();
  x[blockIdx.x * blockDim.x + threadIdx.x] += n * cooperative_groups::this_cluster().num_blocks() / 4;
}
extern "C" __global__ void unsized(unsigned n, unsigned* x) {
  cooperative_groups::this_cluster().sync();
  x[blockIdx.x * blockDim.x + threadIdx.x] += n * cooperative_groups::this_cluster().num_blocks() / 4;
}`

// needsHeaders skips a test if the toolkit has no cooperative groups.
func needsHeaders(t *testing.T) {
	t.Helper()
	if _, err := toolkit.Headers(""); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
}

// launchesOf reads a program's PTX and its cubin apart, since either may be all that a program has.
func launchesOf(t *testing.T, output *cuda.Output) map[string]map[string]compile.Launch {
	t.Helper()
	var kernels []compile.Kernel
	for _, k := range output.Kernels {
		kernels = append(kernels, compile.Kernel{Kernel: cubin.Kernel{Symbol: k.Name}})
	}
	forms := map[string]*compile.Artefact{"cubin": {Cubin: output.Binary, Kernels: kernels}}
	if output.PTX != "" {
		forms["PTX"] = &compile.Artefact{PTX: output.PTX, Kernels: kernels}
	}
	launches := map[string]map[string]compile.Launch{}
	for form, a := range forms {
		var err error
		launches[form], err = a.Launches()
		succeed(t, err)
	}
	return launches
}

func TestKernelsThatSynchroniseTheirGridAreFound(t *testing.T) {
	needsHeaders(t)
	all := map[string]cuda.Options{
		"sm_75": {Target: "sm_75"}, "sm_90": {}, "sm_120": {Target: "sm_120"}, "debug": forCXX(cxx{Debug: true}),
	}
	if testenv.Long() {
		for _, target := range []string{"sm_80", "sm_86", "sm_89", "sm_100", "sm_103", "sm_110", "sm_121"} {
			all[target] = cuda.Options{Target: target}
			all[target+" debug"] = cuda.Options{Target: target, CXX: cxx{Debug: true}}
		}
		all["relocatable"], all["LTO"] = forCXX(cxx{Relocatable: true}), forCXX(cxx{LTO: true})
	}
	for name, o := range all {
		t.Run(name, func(t *testing.T) {
			for form, got := range launchesOf(t, built(t, with(cuda.Program{Source: gridCXX}, o))) {
				for _, kernel := range []string{"mirror", "nested", "pointer"} {
					if got[kernel].Cooperation != compile.Synchronised {
						t.Errorf("by its %s, %s needs no cooperative launch", form, kernel)
					}
				}
				if got["ranked"].Cooperation == compile.Synchronised || got["plain"].Cooperation != compile.Independent {
					t.Errorf("by the %s, a kernel that waits for no other block needs a cooperative launch: %v", form, got)
				}
			}
		})
	}
}

func TestAGridThatCountsClustersIsFound(t *testing.T) {
	const text = ".version 9.0\n.target sm_90\n.address_size 64\n" +
		".visible .entry counts() .reqntid 32 .reqnctapercluster 2 .blocksareclusters { ret; }\n" +
		".visible .entry blocks() .reqntid 32 .reqnctapercluster 2 { ret; }"
	output, err := offline(t, cuda.Program{PTX: text}).Build("")
	if err != nil && compile.RefusesVersion(err.Error()) {
		t.Skip("it needs CUDA 13")
	}
	succeed(t, err)
	for form, got := range launchesOf(t, output) {
		if !got["counts"].CountsClusters || got["blocks"].CountsClusters {
			t.Errorf("by the %s, the launches are %v", form, got)
		}
	}
}

func mirrored(x []uint32, n uint32) []uint32 {
	x = slices.Clone(x)
	slices.Reverse(x)
	for i := range x {
		x[i] += n
	}
	return x
}

func counting(n int) []uint32 {
	x := make([]uint32, n)
	for i := range x {
		x[i] = uint32(i)
	}
	return x
}

func TestGPUSynchronisesAGrid(t *testing.T) {
	folder := t.TempDir() + "/cache"
	onGPU(t, runtime.NoCache)
	needsHeaders(t)
	output, err := (&cuda.Program{Source: gridCXX}).Build("")
	succeed(t, err)
	for range 2 { // the second time, from the disk cache
		rt := onGPU(t, folder)
		for form, p := range map[string]cuda.Program{
			"C++": {Source: gridCXX}, "PTX": {PTX: output.PTX}, "cubin": binaries(output.Binary),
			"linked": with(cuda.Program{Source: gridCXX}, forCXX(cxx{Relocatable: true})),
		} {
			for _, name := range []string{"mirror", "nested", "pointer"} {
				g, x := rt.Group(t.Context()), counting(16<<8)
				want := mirrored(x, 7)
				runtime.Submit(g, define[addArgs](name, p, nil), addArgs{7, data.Wrap(x).InOut()})
				if err := g.Wait(); err != nil || !slices.Equal(x, want) {
					t.Fatalf("%s as %s gives %v... and the error %v", name, form, x[:4], err)
				}
			}
		}
		succeed(t, rt.Close())
	}
}

func TestGPURefusesAGridThatCannotBeResident(t *testing.T) {
	rt, p := onGPU(t, runtime.NoCache), cuda.Program{Source: gridCXX}
	needsHeaders(t)
	submit := func(c *codelet.Codelet[addArgs]) error {
		g := rt.Group(t.Context())
		runtime.Submit(g, c, addArgs{7, data.Wrap(make([]uint32, 1<<22)).InOut()})
		return g.Wait()
	}
	failsWith(t, submit(define[addArgs]("mirror", p, nil)), "must be resident at once")
	succeed(t, submit(define[addArgs]("ranked", p, nil)))
	succeed(t, submit(define[addArgs]("ranked", with(p, forCXX(cxx{Debug: true})), nil)))
}

func TestGPUReplaysAKernelThatSynchronisesItsGrid(t *testing.T) {
	rt, p := onGPU(t, runtime.NoCache), cuda.Program{Source: gridCXX}
	needsHeaders(t)
	mirror, plain := define[addArgs]("mirror", p, nil), define[addArgs]("plain", p, nil)
	x := counting(16 << 8)
	want, handle := slices.Clone(x), data.Wrap(x)
	recording, err := runtime.Record(func(g *runtime.Group) {
		for _, c := range []*codelet.Codelet[addArgs]{plain, plain, plain, mirror, plain, plain, plain, plain} {
			runtime.Submit(g, c, addArgs{1, handle.InOut()})
		}
	})
	succeed(t, err)
	for range 5 {
		g := rt.Group(t.Context())
		for range 11 {
			runtime.Replay(g, recording)
			want = mirrored(want, 8)
		}
		succeed(t, g.Wait())
	}
	if !slices.Equal(x, want) {
		t.Errorf("got %v..., want %v...", x[:4], want[:4])
	}
}

func TestGPULaunchesClusters(t *testing.T) {
	rt, p := onGPU(t, runtime.NoCache), cuda.Program{Source: clusterCXX}
	if _, err := p.Build(""); err != nil {
		t.Skipf("it needs compute capability 9.0: %v", err)
	}
	adds(t, rt, define[addArgs]("clustered", p, nil)) // blocks of the usual size would be too few
	for _, n := range []int{512, 1001} {              // the default range is rounded up to whole clusters
		addsToEach(t, rt, define("clustered", p, func(_ addArgs, l *codelet.Launch) { l.GroupSize(256) }), n)
		addsToEach(t, rt, define("unsized", p, func(_ addArgs, l *codelet.Launch) {
			l.GroupSize(64)
			l.ClusterSize(4)
		}), n)
	}
	adds(t, rt, define("unsized", p, func(_ addArgs, l *codelet.Launch) { l.ClusterSize(4) }))
	for phrase, hook := range map[string]func(addArgs, *codelet.Launch){
		"whole number of the kernel's clusters": func(_ addArgs, l *codelet.Launch) {
			l.Range(512)
			l.GroupSize(256)
		},
		"the kernel declares [4 1 1]": func(_ addArgs, l *codelet.Launch) { l.ClusterSize(2) },
	} {
		g := rt.Group(t.Context())
		runtime.Submit(g, define("clustered", p, hook), addArgs{7, data.Wrap(make([]uint32, 512)).InOut()})
		failsWith(t, g.Wait(), phrase)
	}
}

// addsToEach is adds for some number of elements, and for enough tasks in a row that they may become a graph.
func addsToEach(t *testing.T, rt *runtime.Runtime, c *codelet.Codelet[addArgs], n int) {
	t.Helper()
	g, x := rt.Group(t.Context()), make([]uint32, n)
	handle := data.Wrap(x)
	for range 300 {
		runtime.Submit(g, c, addArgs{7, handle.InOut()})
	}
	succeed(t, g.Wait())
	if at := slices.IndexFunc(x, func(v uint32) bool { return v != 2100 }); at >= 0 {
		t.Errorf("element %d of %d is %d, want 2100", at, n, x[at])
	}
}

// Each kernel reverses x into y, and then that back into x with 1 added.
const loopingCXX = `#include <cooperative_groups.h>
__device__ __forceinline__ void twice(unsigned n, unsigned* x, volatile unsigned* y) {
  auto grid = cooperative_groups::this_grid();
  for (unsigned i = grid.thread_rank(); i < n; i += grid.size()) y[n - 1 - i] = x[i];
  grid.sync();
  for (unsigned i = grid.thread_rank(); i < n; i += grid.size()) x[i] = y[i] + 1;
}
__global__ void looping(unsigned n, unsigned* x, unsigned* y) { twice(n, x, y); }
#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(4, 1, 1) loopingClusters(unsigned n, unsigned* x, unsigned* y) { twice(n, x, y); }
#endif`

type loopingArgs struct {
	N uint32
	X data.InOut[uint32]
	Y data.Scratch[uint32]
}

func reverses(t *testing.T, rt *runtime.Runtime, c *codelet.Codelet[loopingArgs], lengths ...int) {
	t.Helper()
	for _, n := range lengths {
		g, x := rt.Group(t.Context()), counting(n)
		want := mirrored(x, 1)
		runtime.Submit(g, c, loopingArgs{uint32(n), data.Wrap(x).InOut(), data.NewScratch[uint32](n)})
		if err := g.Wait(); err != nil || !slices.Equal(x, want) {
			t.Errorf("%d elements give %v... and the error %v", n, x[:min(n, 4)], err)
		}
	}
}

func gridStride(_ loopingArgs, l *codelet.Launch) { l.GridStride() }

func TestGPUSynchronisesAGridOfAnyLength(t *testing.T) {
	rt, p := onGPU(t, runtime.NoCache), cuda.Program{Source: loopingCXX}
	reverses(t, rt, define[loopingArgs]("looping", p, nil), 1, 101, 4096, 10_000)
	reverses(t, rt, define("looping", p, gridStride), 1, 101, 1_000_003, 1<<24)
}

func TestGPUSynchronisesAGridOfClusters(t *testing.T) {
	rt, p := onGPU(t, runtime.NoCache), cuda.Program{Source: loopingCXX}
	if output, err := p.Build(""); err != nil || len(output.Kernels) < 2 {
		t.Skipf("it needs compute capability 9.0: %v", err)
	}
	reverses(t, rt, define[loopingArgs]("loopingClusters", p, nil), 4096)
	reverses(t, rt, define("loopingClusters", p, gridStride), 1, 1_000_003, 1<<24)
	reverses(t, rt, define("looping", p, func(_ loopingArgs, l *codelet.Launch) {
		l.GridStride()
		l.ClusterSize(2)
	}), 101, 1<<24)
}

func TestTheClusterProgramBuilds(t *testing.T) {
	needsHeaders(t)
	hasKernels(t, built(t, cuda.Program{Source: clusterCXX}), "clustered", "unsized")
	hasKernels(t, built(t, cuda.Program{Source: loopingCXX}), "looping", "loopingClusters")
}
