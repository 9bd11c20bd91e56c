package hosttest

import (
	"fmt"
	"os"
	goruntime "runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// Go sets GOMAXPROCS from a container's CPU limit, so following it is what honours the limit.
func TestWorkersFollowGOMAXPROCS(t *testing.T) {
	on(t, []host{onCPU}, func(g guest) {
		given := goruntime.GOMAXPROCS(0)
		g.Logf("the process may use %d of %d cores", given, goruntime.NumCPU())
		for _, limit := range []int32{int32(given), 1, int32(goruntime.NumCPU()) + 3} {
			goruntime.GOMAXPROCS(int(limit))
			var running atomic.Int32
			full := make(chan struct{})
			fill := sync.OnceFunc(func() { close(full) })
			task := inGo(func() {
				defer running.Add(-1)
				if now := running.Add(1); now == limit {
					fill()
				} else if now > limit {
					g.Errorf("%d tasks run at once, with GOMAXPROCS=%d", now, limit)
				}
				<-full                       // hangs with too few workers
				time.Sleep(time.Millisecond) // lets any extra one show
			})
			group := g.start(runtime.Config{}).Group(g.Context())
			for range 4 * limit {
				runtime.Submit(group, task, addArgs{X: data.Wrap([]uint32{0}).InOut()})
			}
			g.ok(group.Wait())
		}
	})
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// wantIdle waits for a spell in which the process, with its drivers' threads, uses under 1% of a core.
func (g guest) wantIdle(while string) {
	g.Helper()
	const spell = 50 * time.Millisecond
	g.eventually(func() error {
		before := cpuTime()
		time.Sleep(spell)
		if used := cpuTime() - before; used > spell/100 {
			return fmt.Errorf("%s, the process uses %v of CPU in %v", while, used, spell)
		}
		return nil
	})
}

func TestNothingSpins(t *testing.T) {
	on(t, everyDevice, func(g guest) {
		rt := g.start(runtime.Config{Window: 2})
		g.wantIdle("with no task")

		// A task blocks, one for the device waits for it, and the submitter waits for room.
		blocked, release, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		defer func() { close(release); g.ok(<-ended) }()
		go func() {
			group, x := rt.Group(g.Context()), data.Wrap(make([]uint32, 256))
			runtime.Submit(group, inGo(func() { close(blocked); <-release }), addArgs{X: x.InOut()})
			for range 8 {
				runtime.Submit(group, g.codelet, addArgs{1, x.InOut()})
			}
			ended <- group.Wait()
		}()
		<-blocked
		g.wantIdle("with every task waiting")
	})
}

// hooked returns the host's kernel with a launch hook, or else a CPU task that calls the hook.
func (h host) hooked(hook func()) *codelet.Codelet[addArgs] {
	launch := func(addArgs, *codelet.Launch) { hook() }
	switch k := h.impl.(type) {
	case opencl.Kernel[addArgs]:
		k.Launch = launch
		return codelet.New("hooked", k)
	case cuda.Kernel[addArgs]:
		k.Launch = launch
		return codelet.New("hooked", k)
	}
	return inGo(hook)
}

// With one thread for Go code, a worker that is lost or never yields stops everything.
func TestOneCoreSurvivesGoexit(t *testing.T) {
	on(t, everyDevice, func(g guest) {
		rt, exiting := g.start(runtime.Config{}), g.hooked(goruntime.Goexit)
		for range 3 {
			group := rt.Group(g.Context())
			runtime.Submit(group, exiting, addArgs{X: data.Wrap([]uint32{0}).InOut()})
			if err := group.Wait(); err == nil || !strings.Contains(err.Error(), "runtime.Goexit") {
				g.Errorf("got the error %v", err)
			}
			g.work(rt, make([]uint32, 256))
		}
	}, "GOMAXPROCS=1")
}

// PoCL keeps its POCL_CACHE_DIR, without which it has no device if the home folder cannot be written.
func TestNoHomeFolder(t *testing.T) {
	on(t, everyDriver, func(g guest) {
		dir := g.TempDir()
		g.Chdir(dir)
		for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "STARLING_CACHE"} {
			g.ok(os.Unsetenv(variable))
		}
		g.ok(g.start(runtime.Config{}).Close())
		g.Setenv("HOME", os.DevNull) // under which not even root can write
		g.ok(g.start(runtime.Config{}).Close())
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			g.Errorf("the working folder holds %v (%v)", left, err)
		}
	})
}
