package hosttest

import (
	"fmt"
	"os"
	goruntime "runtime"
	"runtime/debug"
	"slices"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/suites/testenv"
)

// Go keeps its idle threads, and malloc an arena for each and its freed blocks. These settings keep them too few to hide a leak.
var boundedThreads = []string{"GOMAXPROCS=4", "MALLOC_ARENA_MAX=1", "MALLOC_MMAP_THRESHOLD_=65536"}

// holdings is what a process could leak.
type holdings struct{ goroutines, threads, files, heapKiB, residentKiB int }

func (g guest) holdings() holdings {
	count := func(dir string) int {
		entries, err := os.ReadDir(dir)
		g.ok(err)
		return len(entries)
	}
	goruntime.GC() // which empties the pools, for the next to collect
	debug.FreeOSMemory()
	var (
		heap        goruntime.MemStats
		size, pages int
	)
	goruntime.ReadMemStats(&heap)
	statm, err := os.ReadFile("/proc/self/statm")
	g.ok(err)
	_, err = fmt.Sscan(string(statm), &size, &pages)
	g.ok(err)
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		pages = 0 // the detector's own memory grows
	}
	return holdings{goruntime.NumGoroutine(), count("/proc/self/task"), count("/proc/self/fd"), int(heap.HeapAlloc >> 10), pages * os.Getpagesize() >> 10}
}

// exceeds allows for a cache, and for what Go and malloc keep, which has a bound however many cycles there are.
func (h holdings) exceeds(before, cached holdings) bool {
	return h.goroutines > before.goroutines || h.threads > before.threads+8 || h.files > before.files ||
		h.heapKiB > before.heapKiB+cached.heapKiB+512 || h.residentKiB > before.residentKiB+cached.residentKiB+32<<10
}

// fullGraphCache is what CUDA's graphs take when there are as many as are kept.
var fullGraphCache = holdings{heapKiB: 2 << 10, residentKiB: 64 << 10}

// deviceRoom asks the driver how much memory is free.
func (g guest) deviceRoom() (room int64) {
	for _, kernel := range spec.Open(g.codelet).Kernels {
		devices, err := kernel.Backend.Devices()
		g.ok(err)
		context, err := devices[0].Open()
		g.ok(err)
		goruntime.LockOSThread()
		g.ok(context.Attach())
		room, err = context.Available()
		g.ok(err)
		context.Detach()
		goruntime.UnlockOSThread()
		context.Close()
	}
	return room
}

// baseline returns a check that the process and its device hold no more than they do now.
func (g guest) baseline() (wantFlat func(after string)) {
	room, before := g.deviceRoom(), g.holdings()
	return func(after string) {
		g.Helper()
		g.Logf("%s, from %+v to %+v", after, before, g.holdings())
		g.eventually(func() error {
			if now := g.holdings(); now.exceeds(before, g.cached) {
				return fmt.Errorf("after %s the process holds %+v", after, now)
			}
			return nil
		})
		// Other tests may share the card, but not with a long run.
		if now := g.deviceRoom(); testenv.Long() && now < room-64<<20 {
			g.Errorf("after %s the device has %d bytes free, and had %d", after, now, room)
		}
	}
}
