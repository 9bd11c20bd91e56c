package conformance

import (
	"context"
	"flag"
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

var realDevices = []machine{onePoCL, nvidiaOpenCL, cudaCXX}

var byteSources = sources{
	openCL: `kernel void set(uchar k, global uchar *out) { out[get_global_id(0)] = k; }
		kernel void skip(uchar k, global uchar *out) { if (k) out[0] = k; }`,
	cxx: `__global__ void set(unsigned char k, unsigned char *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = k; }
		__global__ void skip(unsigned char k, unsigned char *out) { if (k) out[0] = k; }`,
}

type byteArgs struct {
	K   uint8
	Out data.Out[uint8]
}

var (
	setBytes = define[byteArgs](byteSources, "set", nil, nil)
	// skipBytes writes nothing, given 0.
	skipBytes = define[byteArgs](byteSources, "skip", nil, nil)
)

// stain leaves a block of n bytes that another group has written.
func stain(t *testing.T, r rig, n int) {
	t.Helper()
	g := r.rt.Group(t.Context())
	runtime.Submit(g, setBytes, byteArgs{0xee, data.Temp[uint8](n).Out()})
	succeed(t, g.Wait())
}

// seesZeros runs a codelet that writes none of an Out of n bytes.
func seesZeros(t *testing.T, g *runtime.Group, c *codelet.Codelet[byteArgs], n int) {
	t.Helper()
	got := make([]uint8, n)
	runtime.Submit(g, c, byteArgs{0, data.Wrap(got).Out()})
	succeed(t, g.Wait())
	same(t, "what the task did not write", got, make([]uint8, n))
}

var leftoverCases = map[string]func(*testing.T, rig){
	"any size": func(t *testing.T, r rig) {
		for _, config := range []runtime.Config{{}, limited(1 << 18)} {
			r = r.restart(t, config)
			for _, n := range []int{1, 7, 32, 1031, 1<<20 - 1} {
				stain(t, r, n)
				seesZeros(t, r.rt.Group(t.Context()), skipBytes, n)
			}
		}
	},
	"past a shorter use of the block": func(t *testing.T, r rig) {
		stain(t, r, 256)
		g := r.rt.Group(t.Context())
		seesZeros(t, g, skipBytes, 7)
		seesZeros(t, g, skipBytes, 256)
	},
	"after a task that had the block and failed": func(t *testing.T, r rig) {
		stain(t, r, 2048)
		g := r.rt.Group(t.Context())
		broken := define(byteSources, "set", nil, func(byteArgs, *codelet.Launch) { panic(errBroken) })
		runtime.Submit(g, broken, byteArgs{1, data.Temp[uint8](2048).Out()})
		failWith(t, g.Wait(), errBroken)
		seesZeros(t, g, skipBytes, 2048)
	},
	"an empty range": func(t *testing.T, r rig) {
		stain(t, r, 2048)
		seesZeros(t, r.rt.Group(t.Context()), define(byteSources, "set", nil, func(_ byteArgs, l *codelet.Launch) { l.Range(0) }), 2048)
	},
	"a block that two groups have used": func(t *testing.T, r rig) {
		first, second, shared := r.rt.Group(t.Context()), r.rt.Group(t.Context()), data.New[uint8](64)
		runtime.Submit(first, setBytes, byteArgs{1, shared.Out()})
		runtime.Submit(second, skipBytes, byteArgs{0, shared.Out()})
		runtime.Free(second, shared)
		succeed(t, first.Wait())
		succeed(t, second.Wait())
		seesZeros(t, second, skipBytes, 64)
	},
	"a block that was evicted": func(t *testing.T, r rig) {
		r = r.restart(t, limited(16))
		g, kept, got := r.rt.Group(t.Context()), data.New[uint8](64), make([]uint8, 64)
		runtime.Submit(g, setBytes, byteArgs{9, kept.Out()})
		succeed(t, g.Wait())
		seesZeros(t, r.rt.Group(t.Context()), skipBytes, 64)
		succeed(t, runtime.Read(g, kept, got))
		same(t, "the evicted data", got, slices.Repeat([]uint8{9}, 64))
	},
	"replayed": func(t *testing.T, r rig) {
		for _, n := range []int{32, 33} {
			got := make([]uint8, 4*n)
			tiles := data.Wrap(got).Tiles(n)
			recording, err := runtime.Record(func(g *runtime.Group) {
				for i := range 4 {
					runtime.Submit(g, skipBytes, byteArgs{0, tiles.At(i).Out()})
				}
			})
			succeed(t, err)
			for range 8 { // the later replays are graphs
				stain(t, r, n)
				g := r.rt.Group(t.Context())
				runtime.Replay(g, recording)
				succeed(t, g.Wait())
				same(t, "what the tasks did not write", got, make([]uint8, len(got)))
			}
		}
	},
	"scratch": func(t *testing.T, r rig) {
		scratch := data.NewScratch[uint32](50)
		for _, place := range slices.Repeat([]string{"cpu", r.devices[0]}, 10) {
			g, got := r.rt.Group(t.Context()), make([]uint32, 50)
			runtime.Submit(g, define(peekSources, "peek", peekArgs.run, nil), peekArgs{scratch, data.Wrap(got).Out()}, runtime.On(place))
			succeed(t, g.Wait())
			same(t, "what the task found on "+place, got, make([]uint32, 50))
		}
	},
}

func TestAGroupSeesNoLeftoversOfAnother(t *testing.T) {
	for _, m := range realDevices {
		m.run(t, func(t *testing.T, r rig) {
			for name, check := range leftoverCases {
				t.Run(name, func(t *testing.T) { check(t, r.restart(t, runtime.Config{})) })
			}
		})
	}
}

func TestScratchHoldsNoPointerOfAnotherGroup(t *testing.T) {
	type args struct{ Spare data.Scratch[*string] }
	keep := codelet.New("keep", cpu.Func(func(_ context.Context, a args) error {
		if found := a.Spare.Slice()[2]; found != nil {
			t.Errorf("the scratch points to %q", *found)
		}
		a.Spare.Slice()[2] = new("a secret")
		return nil
	}))
	rt, scratch := start(t, runtime.Config{Workers: 1}), data.NewScratch[*string](3)
	for range 50 {
		g := rt.Group(t.Context())
		runtime.Submit(g, keep, args{scratch})
		succeed(t, g.Wait())
	}
}

var (
	clearOn    = flag.String("clear.on", "cuda0", "the device of BenchmarkClear")
	clearBytes = flag.Int("clear.bytes", 1<<30, "the size of its Out")
)

// BenchmarkClear times a kernel that only writes a large Out, from Submit to Wait. The
// block is cleared first for each new group, and never when one group keeps it.
func BenchmarkClear(b *testing.B) {
	check := func(b *testing.B, err error) {
		if b.Helper(); err != nil {
			b.Fatal(err)
		}
	}
	rt, err := runtime.New(runtime.Config{Devices: []string{*clearOn}})
	check(b, err)
	defer rt.Close()
	fill := define[fillArgs](withPTX, "fill", nil, nil)
	if err := rt.Prepare(b.Context(), fill); err != nil {
		testenv.CUDA.Missing(b, err)
	}
	kept := rt.Group(b.Context())
	for _, c := range []struct {
		name  string
		group func() *runtime.Group
	}{
		{"one-group", func() *runtime.Group { return kept }},
		{"new-groups", func() *runtime.Group { return rt.Group(b.Context()) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			pass := func() {
				g := c.group()
				runtime.Submit(g, fill, fillArgs{1, data.Temp[uint32](*clearBytes / 4).Out()})
				check(b, g.Wait())
			}
			pass() // which allocates the block
			b.SetBytes(int64(*clearBytes))
			for b.Loop() {
				pass()
			}
		})
	}
}
