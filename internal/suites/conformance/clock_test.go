package conformance

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

var badClocks = map[string]func(time.Duration) time.Duration{
	"stopped": func(time.Duration) time.Duration { return 1 },
	"slow":    func(d time.Duration) time.Duration { return d / 42 },
	"fast":    func(d time.Duration) time.Duration { return d * 40 },
}

// nap is the least time that a sleeper's kernel takes.
const nap = 2 * time.Millisecond

// sleeper returns a codelet that has a choice of device, so that its models are saved.
func sleeper(d *fakedevice.Driver) *codelet.Codelet[fillArgs] {
	return codelet.New("sleep", hosted(fillArgs.run), fakedevice.Kernel[fillArgs](d, "sleep", func(int, [][]byte) { time.Sleep(nap) }))
}

// The bounds hold however busy the machine is: the kernels sleep, and the device runs one at a time.
func TestStatisticsDoNotBelieveABadClock(t *testing.T) {
	for name, distort := range badClocks {
		t.Run(name, func(t *testing.T) {
			const tasks = 20
			d := fakedevice.New("cuda", roomy)
			d.Clock = distort
			c, rt := sleeper(d), start(t, runtime.Config{})
			g, began := rt.Group(t.Context()), time.Now()
			for range tasks {
				runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](64).Out()}, runtime.On("cuda"))
			}
			succeed(t, g.Wait())
			if run, most := g.Stats().Tasks[0].Run, time.Since(began); run < tasks*nap || run > most {
				t.Errorf("the kernels are said to have run for %v, want %v to %v", run, tasks*nap, most)
			}
		})
	}
}

func TestAModelSavedFromABadClockHeals(t *testing.T) {
	for name, distort := range badClocks {
		t.Run(name, func(t *testing.T) {
			d, dir := fakedevice.New("cuda", roomy), t.TempDir()
			var believed atomic.Bool
			d.Took = func(int) time.Duration { return distort(nap) }
			d.Clock = func(elapsed time.Duration) time.Duration {
				if believed.Load() {
					return elapsed
				}
				return distort(elapsed)
			}
			c := sleeper(d)
			// run returns the saved samples of the kernel, and the time of the longest task.
			run := func(tasks int) (samples []cost.Sample, longest time.Duration) {
				rt := start(t, runtime.Config{CacheDir: dir})
				g := rt.Group(t.Context())
				runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](4096).Out()}) // a choice, which ties the models to the file
				succeed(t, g.Wait())
				// A task that is estimated while the clock is still being checked may pass for a brief one, and give no sample.
				succeed(t, rt.Prepare(t.Context(), c))
				for range tasks {
					began := time.Now()
					runtime.Submit(g, c, fillArgs{1, data.Temp[uint32](64).Out()}, runtime.On("cuda"))
					succeed(t, g.Wait())
					longest = max(longest, time.Since(began))
				}
				succeed(t, rt.Close())
				return savedSamples(t, dir, 64*4), longest
			}
			believed.Store(true)
			if samples, _ := run(4); len(samples) < 2 || samples[0].Took != distort(nap) {
				t.Fatalf("the file has the samples %v, want those of the bad clock", samples)
			}
			believed.Store(false)
			samples, longest := run(2)
			for _, s := range samples {
				if s.Took < nap || s.Took > longest {
					t.Errorf("the file has a run of %v, want %v to %v", s.Took, nap, longest)
				}
			}
			if len(samples) != 2 {
				t.Errorf("the file has the samples %v, want the two new ones", samples)
			}
		})
	}
}

func savedSamples(t *testing.T, dir string, size int64) (samples []cost.Sample) {
	t.Helper()
	records, err := cost.Beside(diskcache.New(dir, 0)).Read()
	succeed(t, err)
	for _, r := range records {
		for _, class := range r.Classes {
			if r.Codelet == "sleep" && r.Implementation != "cpu" && len(class.Samples) > 0 && class.Samples[0].Size == size {
				samples = append(samples, class.Samples...)
			}
		}
	}
	return samples
}
