//go:build !race

// The race detector keeps memory of its own for all that has happened.

package hosttest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// peakKiB returns the most memory that the process has had resident.
func (g guest) peakKiB() (peak int) {
	status, err := os.ReadFile("/proc/self/status")
	g.ok(err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &peak)
	g.ok(err)
	return peak
}

func TestTenMillionReadersStayUnder64MiB(t *testing.T) {
	on(t, []host{onCPU}, func(g guest) {
		type args struct{ X data.In[uint32] }
		look := codelet.New("look", cpu.Func(func(context.Context, args) error { return nil }))
		rt := g.start(runtime.Config{})
		group, x := rt.Group(g.Context()), data.Wrap([]uint32{1})
		for range 10_000_000 {
			runtime.Submit(group, look, args{x.In()})
		}
		g.ok(group.Wait())
		if ran, peak := group.Stats().Tasks[0].Count, g.peakKiB(); ran != 10_000_000 || peak > 64<<10 {
			g.Errorf("%d tasks took %d KiB", ran, peak)
		}
		g.Logf("at most %d KiB were resident", g.peakKiB())
	})
}

func TestAFileOfTenTimesTheMemoryLimitGoesThrough(t *testing.T) {
	const limit, chunkBytes = 128 << 20, 4 << 20
	const chunks = 10 * limit / chunkBytes
	type loadArgs struct {
		Offset int64
		Chunk  data.Out[byte]
	}
	type storeArgs struct {
		Chunk data.In[byte]
		Marks data.InOut[[]byte]
	}
	on(t, []host{onCPU}, func(g guest) {
		file, err := os.Create(filepath.Join(g.TempDir(), "large")) // which is mostly holes
		g.ok(err)
		defer func() { g.ok(file.Close()) }()
		var want, got []byte
		for i := range int64(chunks) {
			want = append(want, byte(i))
			_, err := file.WriteAt(want[i:], (i+1)*chunkBytes-1)
			g.ok(err)
		}
		load := codelet.New("load", cpu.Blocking(func(_ context.Context, a loadArgs) error {
			_, err := file.ReadAt(a.Chunk.Slice(), a.Offset)
			return err
		}))
		store := codelet.New("store", cpu.Func(func(_ context.Context, a storeArgs) error {
			time.Sleep(2 * time.Millisecond) // so that the loads would run ahead
			*a.Marks.Value() = append(*a.Marks.Value(), a.Chunk.Slice()[chunkBytes-1])
			return nil
		}))
		debug.SetMemoryLimit(limit)
		group, marks := g.start(runtime.Config{Workers: 4}).Group(g.Context()), data.WrapValue(&got)
		for i := range int64(chunks) {
			chunk := data.Temp[byte](chunkBytes)
			runtime.Submit(group, load, loadArgs{i * chunkBytes, chunk.Out()})
			runtime.Submit(group, store, storeArgs{chunk.In(), marks.InOut()})
		}
		g.ok(group.Wait())
		if peak := g.peakKiB(); peak > limit>>10 || !slices.Equal(got, want) {
			g.Errorf("%d KiB were resident, and the chunks ended with %v", peak, got)
		}
		g.Logf("at most %d KiB were resident", g.peakKiB())
	})
}

// stayFlat fails if the rest of some repeats leave more behind than the first tenth.
func (g guest) stayFlat(what string, repeats int, work func(i int), pause func()) {
	g.Helper()
	var wantFlat func(string)
	for i := range repeats {
		if work(i); i == repeats/10 {
			pause()
			wantFlat = g.baseline()
		}
	}
	pause()
	wantFlat(fmt.Sprint(repeats, " ", what))
}

func TestLongRunsStayFlat(t *testing.T) {
	tasks, groups := 30_000, 3000
	if testenv.Long() {
		tasks, groups = 1_000_000, 100_000
	}
	on(t, []host{onCPU, onPoCL, onNVIDIAOpenCL, onCUDA}, func(g guest) {
		rt, values := g.start(runtime.Config{Window: 256}), make([]uint32, 256)
		g.work(rt, make([]uint32, 1<<20)) // which starts the copiers. A small copy needs one only if the device happens to be busy
		if g.backend == "cuda" {
			g.cached = fullGraphCache
		}
		group, total := rt.Group(g.Context()), data.Clone(values)
		g.stayFlat("tasks in a group", tasks, func(i int) {
			if runtime.Submit(group, g.codelet, addArgs{1, total.InOut()}); i%4 == 0 {
				temp := data.Temp[uint32](len(values))
				runtime.Copy(group, temp, total)
				runtime.Free(group, temp)
			}
		}, func() { g.ok(runtime.Read(group, total, values)) })
		if g.ok(group.Wait()); int(values[0]) != tasks {
			g.Errorf("%d of %d tasks counted", values[0], tasks)
		}
		g.stayFlat("groups", groups, func(int) { g.work(rt, values) }, func() {})
	}, boundedThreads...)
}

func TestDroppedDataIsReclaimed(t *testing.T) {
	const mebibyte = 1 << 18 // in elements
	errSpoils := errors.New("it spoils its output")
	spoil := codelet.New("spoil", cpu.Func(func(context.Context, addArgs) error { return errSpoils }))
	on(t, []host{onCPU, onPoCL, onCUDA}, func(g guest) {
		rt, zeros := g.start(runtime.Config{}), make([]uint32, mebibyte)
		group := rt.Group(g.Context())
		g.stayFlat("dropped handles", 200, func(i int) {
			dropped := data.Clone(zeros)
			halves := dropped.Blocks(2)
			runtime.Submit(group, g.codelet, addArgs{1, dropped.InOut()})
			runtime.Submit(group, g.codelet, addArgs{1, halves.At(0).InOut()})
			runtime.Submit(group, spoil, addArgs{1, halves.At(1).InOut()})
			if err := group.Wait(); !errors.Is(err, errSpoils) {
				g.Fatal(err)
			}
			if i%10 == 0 { // a device's pool keeps as much as was ever in use
				goruntime.GC()
			}
		}, func() {})
	}, boundedThreads...)
}
