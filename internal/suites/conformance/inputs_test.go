package conformance

import (
	"bytes"
	"strings"
	"sync"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

type tableArgs struct {
	At, By int32
	Table  data.In[byte]
	Out    data.Out[int32]
}

const wroteTheTable = `changed data "table"`

// newTable's length is more than a work-group of the comparison takes, and ends inside a work-item's share.
func newTable() data.Handle[byte] {
	return data.Clone(bytes.Repeat([]byte{7}, 2051), data.Name("table"))
}

// lookUp runs one task, and returns what it found in the table.
func lookUp(t *testing.T, r rig, c *codelet.Codelet[tableArgs], table data.Handle[byte], at, by int32) (int32, error) {
	g, got := r.rt.Group(t.Context()), []int32{0}
	runtime.Submit(g, c, tableArgs{at, by, table.In(), data.Wrap(got).Out()})
	err := g.Wait()
	return got[0], err
}

func TestAKernelThatWritesItsInFailsAndHarmsNobody(t *testing.T) {
	listing := func(a tableArgs, l *codelet.Launch) {
		l.Range(1)
		l.Args(a.At, a.By, a.Table, a.Out)
	}
	onTypedMachines(t, func(t *testing.T, r rig) {
		peek := define(argumentSources, "peek", nil, oneItem[tableArgs])
		for _, hook := range []func(tableArgs, *codelet.Launch){oneItem[tableArgs], listing} {
			scribble, table := define(argumentSources, "scribble", nil, hook), newTable()
			for range 40 { // more than any trial
				_, err := lookUp(t, r, scribble, table, 0, 0)
				succeed(t, err)
			}
			for _, at := range []int32{0, 15, 2047, 2048, 2050} {
				g, behind := r.rt.Group(t.Context()), []int32{0}
				runtime.Submit(g, scribble, tableArgs{at, 1, table.In(), data.Temp[int32](1).Out()})
				runtime.Submit(g, peek, tableArgs{at, 0, table.In(), data.Wrap(behind).Out()})
				failWith(t, g.Wait(), nil, wroteTheTable, "InOut")
				same(t, "what the next task read", behind, []int32{7})
			}

			var groups sync.WaitGroup
			for by := range int32(8) {
				groups.Go(func() {
					for range 10 {
						got, err := lookUp(t, r, scribble, table, 5, by%2)
						if writes := by%2 == 1; writes != (err != nil) || !writes && got != 7 {
							t.Errorf("a group that adds %d read %d, with the error %v", by%2, got, err)
						}
					}
				})
			}
			groups.Wait()
		}
	})
}

func TestAWrittenInIsFoundInAReplay(t *testing.T) {
	onTypedMachines(t, func(t *testing.T, r rig) {
		scribble, table := define(argumentSources, "scribble", nil, oneItem[tableArgs]), newTable()
		g, out := r.rt.Group(t.Context()), data.Clone([]int32{0})
		recording, err := runtime.Record(func(g *runtime.Group) {
			for range 4 {
				runtime.Submit(g, scribble, tableArgs{3, 0, table.In(), out.Out()})
			}
		})
		succeed(t, err)
		for range 30 {
			runtime.Replay(g, recording)
			succeed(t, g.Wait())
		}
		runtime.Replay(g, recording, runtime.Vary(scribble, func(nth int, a *tableArgs) { a.By = int32(nth % 2) }))
		failWith(t, g.Wait(), nil, wroteTheTable)
		got, err := lookUp(t, r, scribble, table, 3, 0)
		succeed(t, err)
		same(t, "the element", []int32{got}, []int32{7})
	})
}

// A guard needs a kernel of its own, so the number of builds shows whether there is one.
func TestAKernelThatOnlyOmitsConstIsNotGuarded(t *testing.T) {
	onTypedMachines(t, func(t *testing.T, r rig) {
		r = r.restart(t, runtime.Config{CacheDir: "off"})
		got, err := lookUp(t, r, define(argumentSources, "peek", nil, oneItem[tableArgs]), newTable(), 3, 0)
		succeed(t, err)
		if stats := r.rt.Stats(); got != 7 || len(stats.Warnings) > 0 || stats.Builds[0].Builds != 1 {
			t.Errorf("it read %d, and the statistics are\n%v", got, stats)
		}
	})
}

func TestABinaryThatWritesItsInFailsEveryTime(t *testing.T) {
	onTypedMachines(t, func(t *testing.T, r rig) {
		var impl codelet.Impl[tableArgs]
		if device := r.devices[0]; strings.HasPrefix(device, "cuda") {
			built, err := (&cuda.Program{Source: argumentsCXX}).Build(device)
			succeed(t, err)
			impl = cuda.Kernel[tableArgs]{Name: "scribble", Program: &cuda.Program{Binaries: [][]byte{built.Binary}}, Launch: oneItem[tableArgs]}
		} else {
			built, err := (&opencl.Program{Source: argumentsOpenCL}).Build(device)
			succeed(t, err)
			impl = opencl.Kernel[tableArgs]{Name: "scribble", Program: &opencl.Program{Binaries: [][]byte{built.Binary}}, Launch: oneItem[tableArgs]}
		}
		scribble, table := codelet.New("scribble", impl), newTable()
		for range 40 { // once caught, it is never trusted
			_, err := lookUp(t, r, scribble, table, 3, 1)
			failWith(t, err, nil, wroteTheTable)
			got, err := lookUp(t, r, scribble, table, 3, 0)
			succeed(t, err)
			same(t, "the element", []int32{got}, []int32{7})
		}
	})
}

func TestAPrivateCopyHasRoomForAWholeGroup(t *testing.T) {
	type args = both[data.In[int32], data.InOut[int32]]
	onTypedMachines(t, func(t *testing.T, r rig) {
		table := data.Clone([]int32{1}, data.Name("table"))
		err := launchOnce(t, r, "twice", args{table.In(), data.Clone([]int32{2}).InOut()}, func(_ args, l *codelet.Launch) { l.GroupSize(256) })
		failWith(t, err, nil, wroteTheTable)
	})
}
