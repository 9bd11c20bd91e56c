package libcall_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

// withCPU has an implementation that writes fives on the host.
func (r rig) withCPU(prepare func(call) error) *codelet.Codelet[args] {
	return codelet.New("library", r.impl(prepare), cpu.Func(func(_ context.Context, a args) error {
		copy(a.To.Slice(), filled(5))
		return nil
	}))
}

func TestAResourceIsOpenedOncePerStreamAndClosedWithTheRuntime(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		var mu sync.Mutex
		opened, closed := map[uintptr]int{}, map[uintptr]int{}
		get := r.resource(func(c call) (uintptr, error) {
			mu.Lock()
			defer mu.Unlock()
			opened[c.Stream()]++
			return c.Stream(), nil
		}, func(stream uintptr) {
			closed[stream]++
			panic("this must not keep the others open")
		})
		use := func(c call) error {
			stream, err := get(c)
			if err == nil && stream != c.Stream() {
				err = fmt.Errorf("stream %x got the resource of %x", c.Stream(), stream)
			}
			return err
		}
		rt, first := r.runtime(runtime.Config{}), r.codelet(use)
		r.ok(rt.Prepare(r.Context(), first))
		prepared, g := maps.Clone(opened), rt.Group(r.Context())
		for range 20 { // each new codelet is prepared while the tasks of earlier ones run
			for _, c := range []*codelet.Codelet[args]{first, r.codelet(use)} {
				runtime.Submit(g, c, fresh(func(c call, _ args) error { return use(c) }))
			}
		}
		r.ok(g.Wait())
		if !maps.Equal(opened, prepared) || slices.Max(slices.Collect(maps.Values(opened))) != 1 || len(closed) != 0 {
			r.Errorf("Prepare opened %v, and after the tasks %v are open and %v closed", prepared, opened, closed)
		}
		if rt.Close(); !maps.Equal(closed, opened) {
			r.Errorf("opened %v, and closed %v", opened, closed)
		}
	})
}

func TestAResourceThatFailedToOpenIsTriedAgain(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		failure := errLibrary
		get := r.resource(func(call) (uintptr, error) { return 1, failure }, nil)
		rt, c, use := r.runtime(runtime.Config{}), r.codelet(nil), func(c call, _ args) error { _, err := get(c); return err }
		r.wantError(r.once(rt, c, use), errLibrary.Error())
		failure = nil
		r.ok(r.once(rt, c, use))
	})
}

func TestAResourceThatAbortsFailsOnlyItsTask(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		for says, abort := range map[string]func(){"panicked: absent": func() { panic("absent") }, "Goexit": goruntime.Goexit} {
			tried, closed := false, false
			get := r.resource(func(call) (uintptr, error) {
				if !tried {
					tried = true
					abort()
				}
				return 1, nil
			}, func(uintptr) { closed = true; abort() })
			rt, c, use := r.runtime(runtime.Config{}), r.codelet(nil), func(c call, _ args) error { _, err := get(c); return err }
			r.wantError(r.once(rt, c, use), says)
			r.ok(r.once(rt, c, use))
			if r.ok(rt.Close()); !closed {
				r.Error("the resource was not closed")
			}
		}
	})
}

func TestAFailedPrepareIsAFailedBuild(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		for says, prepare := range map[string]func(call) error{
			errLibrary.Error(): func(call) error { return errLibrary },
			"panicked: absent": func(call) error { panic("absent") },
			"Goexit":           func(call) error { goruntime.Goexit(); return nil },
			"Unwrap method":    func(call) error { return (*fs.PathError)(nil) },
		} {
			c := r.withCPU(prepare)
			r.wantError(r.runtime(runtime.Config{}).Prepare(r.Context(), c), says)

			rt, result := r.runtime(runtime.Config{Devices: []string{"cpu"}}), filled(0)
			r.wantError(r.once(rt, c, r.forward), says)
			g := rt.Group(r.Context())
			runtime.Submit(g, c, args{data.Clone(filled(1)).In(), data.Wrap(result).InOut(), r.forward})
			r.ok(g.Wait())
			r.want(result, 5)
		}
	})
}

func TestAMissingLibraryIsAWarningIfAnotherDeviceTakesOver(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		rt, result := r.runtime(runtime.Config{Devices: []string{"cpu"}}), filled(0)
		g, c := rt.Group(r.Context()), r.withCPU(func(call) error { return errLibrary })
		// The hint makes the device worth a try.
		runtime.Submit(g, c, args{data.Clone(filled(1)).In(), data.Wrap(result).InOut(), r.forward}, runtime.Flops(1e12))
		r.ok(g.Wait())
		r.want(result, 5)
		r.wantError(rt.Prepare(r.Context(), c), errLibrary.Error())
		if warnings := rt.Stats().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], errLibrary.Error()) {
			r.Errorf("the warnings are %q", warnings)
		}
	})
}

func TestTheModelsLearnFromWholeCallsButNotFromFirstUse(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		const pause = 10 * time.Millisecond
		get := r.resource(func(call) (uintptr, error) { return 1, nil }, nil)
		open := func(c call) error { _, err := get(c); return err }
		for want, prepare := range []func(call) error{nil, open} {
			dir := r.TempDir()
			rt, c := r.runtime(runtime.Config{Devices: []string{"cpu"}, CacheDir: dir}), r.withCPU(prepare)
			rt.Devices(c) // only models that decide between devices are saved
			r.ok(r.once(rt, c, func(c call, a args) error {
				if err := open(c); err != nil {
					return err
				}
				if err := r.finish(c); err != nil { // so the timer has started
					return err
				}
				time.Sleep(2 * pause)
				return r.forward(c, a)
			}))
			if took := rt.Stats().Tasks[0].Run; took < pause {
				r.Errorf("the call is said to have taken %v", took)
			}
			rt.Close()
			records, err := cost.Beside(diskcache.New(dir, 0)).Read()
			r.ok(err)
			records = slices.DeleteFunc(records, func(record cost.Record) bool { return record.Codelet != c.Name() })
			if len(records) != want {
				r.Errorf("got the models %+v, want %d", records, want)
			}
		}
	})
}
