package hosttest

import (
	"fmt"
	goruntime "runtime"
	"slices"
	"testing"
	"time"

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

// cycle opens, uses and closes many runtimes, one after another.
func (g guest) cycle() {
	wanted := 0 // or as many as fit in two seconds
	if g.backend == "cpu" || testenv.Long() {
		wanted = 1000
	}
	config, values := runtime.Config{CacheDir: g.TempDir()}, make([]uint32, 256)
	if g.backend != "cpu" && g.driver != testenv.Oclgrind {
		values = make([]uint32, 256<<10) // so that a leaked buffer soon shows
	}
	once := func() {
		rt := g.open(config)
		g.work(rt, values)
		g.ok(rt.Close())
	}
	defer goruntime.KeepAlive(values) // so that it counts in both measures
	once()                            // compiles
	once()                            // loads from the cache
	wantFlat, cycles := g.baseline(), 0
	for start := time.Now(); cycles < wanted || wanted == 0 && time.Since(start) < 2*time.Second; cycles++ {
		if once(); testenv.Long() && cycles%100 == 0 {
			g.Logf("after %v, cycle %d leaves %+v", time.Since(start).Round(time.Second), cycles, g.holdings())
		}
	}
	wantFlat(fmt.Sprint(cycles, " cycles"))
}

// NVIDIA's driver gets its own cache back, or it would compile again in every cycle.
func TestCyclesLeaveNothing(t *testing.T) {
	on(t, everyDevice, guest.cycle, slices.Concat(boundedThreads, []string{"CUDA_CACHE_DISABLE=0", "CUDA_CACHE_PATH=" + t.TempDir()})...)
}

// The last runtime to close resets the card's primary context, which would sweep up whatever it had leaked.
func TestCyclesBesideAnOpenRuntimeLeaveNothing(t *testing.T) {
	on(t, []host{onCUDA}, func(g guest) {
		g.start(runtime.Config{})
		g.cycle()
	}, boundedThreads...)
}
