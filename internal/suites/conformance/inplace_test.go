package conformance

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// link returns the statistics of the copies between two memories, which may be the same.
func link(stats trace.Stats, from, to string) trace.LinkStats {
	for _, l := range stats.Links {
		if l.From == from && l.To == to {
			return l
		}
	}
	return trace.LinkStats{}
}

func atMost(t *testing.T, what string, got int64, most int) {
	t.Helper()
	if got > int64(most) {
		t.Errorf("%s: got %d, want at most %d", what, got, most)
	}
}

func span(from, length int) data.Span { return data.Span{From: from, To: from + length} }

// sweep submits steps that combine the rows above and below each inner tile of one matrix into another, and checks the result.
// It returns the statistics of the last two steps, and the number of their tasks.
func sweep(t *testing.T, r rig, c *codelet.Codelet[combineArgs]) (stats trace.Stats, tasks int) {
	t.Helper()
	const side, tile = 18, 8
	want, next := counting(1, side*side), counting(1, side*side)
	from, to := data.Clone(want, data.Shape(side, side)), data.Clone(want, data.Shape(side, side))
	for _, steps := range []int{4, 2} {
		g := r.rt.Group(t.Context())
		tasks = 0
		for range steps {
			tiles := to.Part(span(1, side-2)).Tiles(tile, tile)
			for i := range tiles.Count(0) * tiles.Count(1) {
				out := tiles.At(i/tiles.Count(1), i%tiles.Count(1))
				shifted := func(by int) data.In[uint32] {
					return from.Part(span(out.Origin(0)+by, out.Size(0)), span(out.Origin(1), out.Size(1))).In()
				}
				runtime.Submit(g, c, combineArgs{shifted(-1), shifted(1), out.Out()}, runtime.On(r.devices[0]))
				tasks++
			}
			combine(want, want[2*side:], next[side:len(next)-side])
			from, to = to, from
			want, next = next, want
		}
		succeed(t, g.Wait())
		stats = g.Stats()
	}
	got := make([]uint32, side*side)
	succeed(t, runtime.Read(r.rt.Group(t.Context()), from, got))
	same(t, "the result", got, want)
	return stats, tasks
}

// fillsOnDevice fills a tile and a run of some data that the device has, and expects no copy from the host.
func fillsOnDevice[T comparable](t *testing.T, r rig, value T) {
	t.Helper()
	const planes, rows, columns = 4, 5, 7
	g, on := r.rt.Group(t.Context()), runtime.On(r.devices[0])
	got, want := make([]T, planes*rows*columns), make([]T, planes*rows*columns)
	all := data.Wrap(got, data.Shape(planes, rows, columns))
	runtime.Fill(g, all, *new(T), on)
	runtime.Fill(g, all.Part(span(1, 3), span(1, 3), span(1, 5)), value, on)
	runtime.Fill(g, all.Part(span(0, 1), span(1, 3)), value, on)
	runtime.Copy(g, all.Part(span(1, 3), span(1, 3), span(0, 1)), all.Part(span(1, 3), span(1, 3), span(3, 1)), on)
	succeed(t, g.Wait())
	for i := range want {
		if row := i / columns % rows; row >= 1 && row < 4 && (i < rows*columns || i%columns < 6) {
			want[i] = value
		}
	}
	same(t, fmt.Sprintf("the data of %T", value), got, want)
	copied(t, g.Stats(), r.devices[0]+" host 1")
}

var inPlaceCases = map[string]func(*testing.T, rig){
	"a strided stencil copies nothing": func(t *testing.T, r rig) {
		stats, _ := sweep(t, r, r.strided.combine)
		copied(t, stats)
	},
	"a packed stencil copies each view once": func(t *testing.T, r rig) {
		stats, tasks := sweep(t, r, r.combine)
		copied(t, stats, fmt.Sprint(r.devices[0], " ", r.devices[0], " ", 3*tasks))
	},
	"a stencil that does not fit": func(t *testing.T, r rig) {
		for _, room := range []int{3 * 8 * 8, 18 * 18, 2 * 18 * 18} {
			sweep(t, r.restart(t, limited(room)), r.strided.combine)
		}
	},
	"checking mode": func(t *testing.T, r rig) {
		sweep(t, r.restart(t, runtime.Config{Check: true}), r.strided.combine)
	},
	"blocks, then the whole": func(t *testing.T, r rig) {
		const n, count = 2048, 8
		g, on := r.rt.Group(t.Context()), runtime.On(r.devices[0])
		got, want := counting(1, n), counting(1, n)
		x := data.Wrap(got)
		for k := range uint32(3) {
			for i := range count {
				block := x.Blocks(count).At(i)
				runtime.Submit(g, r.update, updateArgs{k, block.In(), block.InOut()}, on)
			}
			runtime.Submit(g, r.update, updateArgs{k, x.In(), x.InOut()}, on)
			update(k, want, want)
			update(k, want, want)
		}
		succeed(t, g.Wait())
		same(t, "the result", got, want)
		copied(t, g.Stats(), fmt.Sprint("host ", r.devices[0], " ", count), r.devices[0]+" host 1")
	},
	"a tile that is read again is not gathered again": func(t *testing.T, r rig) {
		g, on := r.rt.Group(t.Context()), runtime.On(r.devices[0])
		matrix, got, want := data.Temp[uint32](32*32, data.Shape(32, 32)), make([]uint32, 64), make([]uint32, 64)
		tile, sum := matrix.Tiles(8, 8).At(1, 2), data.Wrap(got)
		succeed(t, r.rt.Prepare(t.Context(), r.update, on))
		for k := range uint32(2) {
			runtime.Fill(g, matrix, 7+k, on)
			for range 20 {
				runtime.Submit(g, r.update, updateArgs{0, tile.In(), sum.InOut()}, on)
				update(0, slices.Repeat([]uint32{7 + k}, 64), want)
			}
		}
		succeed(t, g.Wait())
		same(t, "the result", got, want)
		atMost(t, "the gathers", link(g.Stats(), r.devices[0], r.devices[0]).Copies, 3)
	},
	"work-items past a view's end": func(t *testing.T, r rig) {
		g, got := r.rt.Group(t.Context()), make([]uint32, 1024)
		x := data.Wrap(got)
		runtime.Submit(g, plainBump, bumpArgs{x.InOut()})
		for _, from := range []int{0, 512, 512, 512} {
			runtime.Submit(g, inGroups[bumpArgs]("bump", 8), bumpArgs{x.Part(span(from, 4)).InOut()})
		}
		succeed(t, g.Wait())
		same(t, "the result", got, slices.Concat([]uint32{14, 14, 14, 14}, sevens(508), []uint32{28, 28, 28, 28}, sevens(508)))
	},
	"leftovers in a view": func(t *testing.T, r rig) {
		skip := defineStrided(byteSources, "skip", func(byteArgs) {}, func(a byteArgs, l *codelet.Launch) {
			_, _ = a.Out.Offset(), a.Out.Stride(0) // the kernel writes nothing, so it has no use for them
			l.Args(a.K, a.Out)
		})
		for _, c := range []*codelet.Codelet[byteArgs]{skip, skipBytes} {
			stain(t, r, 1024)
			stain(t, r, 256)
			g, got := r.rt.Group(t.Context()), make([]uint8, 1024)
			panels := data.Wrap(got, data.Shape(32, 32)).Blocks(1, 4)
			for i := range 4 {
				runtime.Submit(g, c, byteArgs{0, panels.At(0, i).Out()}, runtime.On(r.devices[0]))
			}
			succeed(t, g.Wait())
			same(t, "what the tasks did not write", got, make([]uint8, 1024))
		}
	},
	"an In that a strided kernel writes": func(t *testing.T, r rig) {
		type args struct {
			K uint32
			X data.In[uint32]
		}
		scribble := defineStrided(stridedSources, "fill", func(args) {}, func(a args, l *codelet.Launch) { l.Args(a.K, a.X, layoutsOf(a.X)) })
		g, on, got := r.rt.Group(t.Context()), runtime.On(r.devices[0]), make([]uint32, 64)
		x := data.Clone(counting(1, 64), data.Shape(8, 8))
		runtime.Submit(g, r.update, updateArgs{0, x.In(), data.Wrap(got).InOut()}, on)
		runtime.Submit(g, scribble, args{99, x.Tiles(4, 4).At(1, 1).In()}, on)
		failWith(t, g.Wait(), nil, "changed data")
		runtime.Copy(g, data.Wrap(got), x, on)
		succeed(t, g.Wait())
		same(t, "the data on the device", got, counting(1, 64))
	},
	"a strided function": func(t *testing.T, r rig) {
		if r.slow {
			t.Skip("Oclgrind runs no Func")
		}
		var starts, strides []int
		note := func(start int, a bumpArgs) {
			starts, strides = append(starts, start), append(strides, a.X.Stride(0))
		}
		look := codelet.New("look",
			opencl.Func[bumpArgs]{Strided: true, Run: func(_ *opencl.Call, a bumpArgs) error { note(a.X.Offset(), a); return nil }},
			cuda.Func[bumpArgs]{Strided: true, Run: func(c *cuda.Call, a bumpArgs) error { note(int(c.Mem(a.X))/4+a.X.Offset(), a); return nil }})
		g, x := r.rt.Group(t.Context()), data.Clone(counting(1, 60), data.Shape(6, 10))
		runtime.Submit(g, look, bumpArgs{x.InOut()})
		runtime.Submit(g, look, bumpArgs{x.Part(span(2, 2), span(3, 4)).InOut()})
		succeed(t, g.Wait())
		same(t, "the tile's start, and the strides", append(strides, starts[1]-starts[0]), []int{10, 10, 23})
	},
	"fills": func(t *testing.T, r rig) {
		succeed(t, r.rt.Prepare(t.Context(), r.fill))
		fillsOnDevice(t, r, true)
		fillsOnDevice(t, r, int16(0x0102))
		fillsOnDevice(t, r, [3]uint8{1, 2, 3})
		fillsOnDevice(t, r, float32(0.1))
		fillsOnDevice(t, r, 0.1)
		fillsOnDevice(t, r, complex(0.1, math.Pi))
	},
	"a wide identity": func(t *testing.T, r rig) {
		type args struct{ Most data.Reduce[float64] }
		lower := define(sources{
			openCL: `kernel void lower(global long *most) { most[get_global_id(0)] += 0; }`,
			cxx:    `__global__ void lower(long long *most) { most[threadIdx.x] += 0; }`,
		}, "lower", nil, func(a args, l *codelet.Launch) { l.Args(codelet.As[int64](a.Most)) })
		g, on, got := r.rt.Group(t.Context()), runtime.On(r.devices[0]), make([]float64, 3)
		most := data.Wrap(got)
		succeed(t, r.rt.Prepare(t.Context(), lower))
		runtime.Fill(g, most, -2.5, on)
		runtime.Submit(g, lower, args{most.Reduce(data.Max[float64]())}, on)
		succeed(t, g.Wait())
		same(t, "the maxima", got, []float64{-2.5, -2.5, -2.5})
		atMost(t, "the uploads", link(g.Stats(), "host", r.devices[0]).Copies, 0)
	},
}

func TestViewsInPlace(t *testing.T) {
	for _, m := range append(realDevices, oclgrind) {
		m.run(t, func(t *testing.T, r rig) {
			for name, check := range inPlaceCases {
				t.Run(name, func(t *testing.T) { check(t, r.restart(t, runtime.Config{})) })
			}
		})
	}
}

func TestAStridedKernelNeedsAHook(t *testing.T) {
	g := start(t, runtime.Config{Devices: []string{"cpu"}}).Group(t.Context())
	runtime.Submit(g, defineStrided(stridedSources, "fill", fillArgs.run, nil), fillArgs{1, data.Temp[uint32](1).Out()})
	failWith(t, g.Wait(), nil, "Strided", "Launch hook")
}

// The tasks are those of a pivoted LU: a panel, then for each other column its swaps and its tiles.
func TestPanelsAndTilesTakeAtMostTwiceTheMatrix(t *testing.T) {
	const side, tile, count = 512, 32, 16
	r, driver := fakeRig(t, nil, roomy)
	touch := codelet.New("touch", fakedevice.Kernel[bumpArgs](driver, "touch", func(int, [][]byte) {}))
	g, a := r.rt.Group(t.Context()), data.Wrap(make([]uint32, side*side), data.Shape(side, side))
	tiles := a.Tiles(tile, tile)
	for k := range count {
		for j := range count {
			runtime.Submit(g, touch, bumpArgs{a.Part(span(k*tile, side-k*tile), span((k+j)%count*tile, tile)).InOut()})
		}
		for i := k + 1; i < count; i++ {
			for j := k + 1; j < count; j++ {
				runtime.Submit(g, r.combine, combineArgs{tiles.At(i, k).In(), tiles.At(k, j).In(), tiles.At(i, j).Out()}, onFake)
			}
		}
	}
	succeed(t, g.Wait())
	t.Logf("the device held %.2f times the matrix", float64(driver.Peak())/(4*side*side))
	atMost(t, "the bytes on the device", driver.Peak(), 2*4*side*side)
}

func TestATinyPartOfHugeDataTakesLittleRoom(t *testing.T) {
	r, driver := fakeRig(t, nil, roomy)
	g, huge := r.rt.Group(t.Context()), data.Temp[uint32](1<<26, data.Shape(1<<13, 1<<13))
	runtime.Submit(g, r.strided.fill, fillArgs{1, huge.Tiles(16, 16).At(3, 4).Out()}, onFake)
	succeed(t, g.Wait())
	atMost(t, "the bytes on the device", driver.Peak(), 1<<16)
}

func TestTwoDevicesEachGetTheirHalf(t *testing.T) {
	const n = 1024
	r, _ := fakeRig(t, nil, roomy, roomy)
	g, got, want := r.rt.Group(t.Context()), counting(1, n), counting(1, n)
	halves := data.Wrap(got).Blocks(2)
	for k := range uint32(5) {
		for i, device := range r.devices {
			runtime.Submit(g, r.update, updateArgs{k, halves.At(i).In(), halves.At(i).InOut()}, runtime.On(device))
		}
		update(k, want, want)
	}
	succeed(t, g.Wait())
	same(t, "the result", got, want)
	copied(t, g.Stats(), "host cuda0 1", "host cuda1 1", "cuda0 host 1", "cuda1 host 1")
	atMost(t, "the bytes sent to one device", link(g.Stats(), "host", "cuda1").Bytes, 4*n/2)
}

// Each array fits, and the tiles in use do, but the arrays do not fit together.
func TestArraysThatDoNotFitTogetherSettleDown(t *testing.T) {
	const side, arrays, tileBytes = 64, 12, 4 * 8 * 8
	r, _ := fakeRig(t, nil, roomy)
	r = r.restart(t, limited(4*side*side+side))
	var tiles []data.Handle[uint32]
	for range arrays {
		tiles = append(tiles, data.Clone(counting(1, side*side), data.Shape(side, side)).Tiles(8, 8).At(1, 1))
	}
	g := r.rt.Group(t.Context())
	for range 50 {
		for _, tile := range tiles {
			runtime.Submit(g, r.strided.combine, combineArgs{tile.In(), tile.In(), tile.Out()}, onFake)
			succeed(t, g.Wait())
		}
	}
	atMost(t, "the bytes uploaded", link(g.Stats(), "host", "cuda0").Bytes, 3*arrays*tileBytes)
}

func TestACancelledGroupGetsBackItsFinishedViews(t *testing.T) {
	kernel := newStall(fakedevice.Run)
	r, _ := fakeRig(t, kernel.before, roomy)
	ctx, cancel := context.WithCancel(t.Context())
	g, other := r.rt.Group(ctx), r.rt.Group(t.Context())
	got, shared, probe := []uint32{1, 2}, data.New[uint32](1), data.New[uint32](1)
	halves := data.Wrap(got).Blocks(2)
	runtime.Submit(g, r.strided.fill, fillArgs{7, halves.At(0).Out()}, onFake)
	runtime.Copy(g, probe, halves.At(0), onFake)
	succeed(t, runtime.Read(g, probe, []uint32{0}))

	kernel.arm()
	runtime.Submit(other, r.fill, fillArgs{1, shared.Out()}, onFake)
	<-kernel.reached
	runtime.Submit(g, r.strided.combine, combineArgs{shared.In(), shared.In(), halves.At(1).Out()}, onFake)
	kernel.await(fakedevice.Launch, 3)
	cancel()
	failWith(t, g.Wait(), context.Canceled)
	same(t, "the finished half and the other", got, []uint32{7, 2})
	kernel.release()
	succeed(t, other.Wait())
}

// The matrix is too small for each stream to have a temporary block of its own.
func TestStreamsTakeTurnsAtATemporaryBlock(t *testing.T) {
	kernel := newStall(fakedevice.Run)
	r, _ := fakeRig(t, kernel.before, roomy)
	g, got, want := r.rt.Group(t.Context()), make([]uint32, 16), make([]uint32, 16)
	matrix := data.Clone(counting(1, 16), data.Shape(4, 4))
	runtime.Submit(g, r.update, updateArgs{0, matrix.In(), matrix.InOut()}, onFake)
	succeed(t, g.Wait())

	kernel.arm()
	for i := range 2 {
		panel := matrix.Blocks(1, 2).At(0, i)
		runtime.Submit(g, r.update, updateArgs{0, panel.In(), panel.InOut()}, onFake)
	}
	kernel.await(fakedevice.Launch, 3)
	time.Sleep(5 * time.Millisecond) // a chance to gather too early
	kernel.release()
	succeed(t, runtime.Read(g, matrix, got))
	for i := range want {
		want[i] = 16 * uint32(i+1)
	}
	same(t, "the result", got, want)
}

func TestRowsAndColumnsTakeAFewCopiesEach(t *testing.T) {
	const side = 201
	for name, order := range map[string]struct {
		rowsOn    string
		alternate bool
	}{"rows, then columns": {"cuda0", false}, "in turn": {"cuda0", true}, "in turn, rows on the CPU": {"cpu", true}} {
		t.Run(name, func(t *testing.T) {
			r, _ := fakeRig(t, nil, roomy)
			g, got := r.rt.Group(t.Context()), counting(1, side*side)
			x := data.Wrap(got, data.Shape(side, side))
			for i := range 2 * side {
				line, isRow := i%side, i < side
				if order.alternate {
					line, isRow = i/2, i%2 == 0
				}
				if isRow {
					r.triple(g, x.Part(span(line, 1)), order.rowsOn)
				} else {
					r.triple(g, x.Part(span(0, side), span(line, 1)), "cuda0")
				}
			}
			succeed(t, g.Wait())
			same(t, "the matrix", got, tripled(tripled(counting(1, side*side))))
			var copies int64
			for _, l := range g.Stats().Links {
				copies += l.Copies
			}
			atMost(t, "the copies", copies, 12*side)
		})
	}
}

func TestAStridedHookMustAskForTheLayout(t *testing.T) {
	onePoCL.run(t, func(t *testing.T, r rig) {
		const source = "kernel void fill(global uint *x) { x[get_global_id(0)] = 1; }"
		type args struct{ X data.Out[uint32] }
		fill := codelet.New("fill", opencl.Kernel[args]{Name: "fill", Source: source, Strided: true, Launch: func(a args, l *codelet.Launch) { l.Args(a.X) }})
		for _, check := range []bool{false, true} {
			g := r.restart(t, runtime.Config{Check: check}).rt.Group(t.Context())
			for method, view := range map[string][]data.Span{"Offset": {span(1, 1)}, "Stride": {span(0, 2), span(0, 2)}} {
				runtime.Submit(g, fill, args{data.Temp[uint32](16, data.Shape(4, 4)).Part(view...).Out()})
				failWith(t, g.Wait(), codelet.ErrArgument, method)
			}
		}
	})
}
