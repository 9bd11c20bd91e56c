package hosttest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"os/signal"
	goruntime "runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ebitengine/purego"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/opencl"
)

var usualSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1}

func notify(signals ...os.Signal) <-chan os.Signal {
	received := make(chan os.Signal, 1)
	signal.Notify(received, signals...)
	return received
}

// deliver sends the process a signal, and waits for it to arrive.
func (g guest) deliver(s os.Signal, received <-chan os.Signal) {
	err := syscall.Kill(os.Getpid(), s.(syscall.Signal))
	select {
	case got := <-received:
		if got != s {
			g.Errorf("sent %q, and %q arrived", s, got)
		}
	case <-time.After(patience):
		g.Errorf("%q was lost (%v)", s, err)
	}
}

// repeating calls f again and again, on another goroutine, while work runs.
func repeating(f, work func()) {
	var repeater sync.WaitGroup
	defer repeater.Wait()
	done := make(chan struct{})
	defer close(done)
	repeater.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				f()
			}
		}
	})
	work()
}

// wantActions allows for SIGFPE, which PoCL keeps.
func (g guest) wantActions(before testenv.Actions) {
	g.Helper()
	if changed := slices.DeleteFunc(before.Changed(), func(s syscall.Signal) bool { return s == syscall.SIGFPE }); len(changed) > 0 {
		g.Errorf("the handlers of %q are not Go's", changed)
	}
}

func TestGoKeepsItsSignals(t *testing.T) {
	on(t, everyDriver, func(g guest) {
		// LLVM also replaces the signal stack of the thread that loads it, which is this one.
		goruntime.LockOSThread()
		defer goruntime.UnlockOSThread()
		early := notify(usualSignals...)
		before := testenv.SignalActions()
		rt := g.start(runtime.Config{})
		g.wantActions(before)
		g.recoverFromFaults(rt)
		for _, s := range usualSignals {
			g.deliver(s, early)
		}
		g.work(rt, make([]uint32, 256))
	})
}

// recoverFromFaults dereferences nil on several threads at once, and in tasks.
func (g guest) recoverFromFaults(rt *runtime.Runtime) {
	fault := func() {
		for range 200 {
			if !panicsOnRead(nil) {
				g.Error("a nil dereference did not panic")
			}
		}
	}
	group, faulting := rt.Group(g.Context()), inGo(fault)
	for range 4 {
		runtime.Submit(group, faulting, addArgs{X: data.Wrap([]uint32{0}).InOut()})
	}
	fault()
	g.ok(group.Wait())
}

//go:noinline
func panicsOnRead(p *bool) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	return *p
}

// The profiler's signals arrive all through the loading. The others begin after it, and last through a second build.
func TestSignalsArriveWhileADriverWorks(t *testing.T) {
	on(t, everyDriver, func(g guest) {
		var profile bytes.Buffer
		g.ok(pprof.StartCPUProfile(&profile))
		before := testenv.SignalActions()
		g.start(runtime.Config{})

		if g.backend == "opencl" { // PoCL's cache must not spare its compiler
			g.codelet = codelet.New("add", opencl.Kernel[addArgs]{Name: "add", Source: "typedef int unused;\n" + addInOpenCL})
		}
		late := notify(usualSignals...)
		repeating(func() {
			for _, s := range usualSignals {
				g.deliver(s, late)
			}
			time.Sleep(time.Millisecond)
		}, func() { g.start(runtime.Config{}) })
		g.wantActions(before)

		g.eventually(func() error {
			burnCPU()
			pprof.StopCPUProfile()
			unpacked, err := gzip.NewReader(&profile)
			g.ok(err)
			if samples, err := io.ReadAll(unpacked); bytes.Contains(samples, []byte("hosttest.burnCPU")) {
				return err
			}
			return errors.Join(errors.New("the profile has no sample of Go code"), pprof.StartCPUProfile(&profile))
		})
	})
}

func burnCPU() {
	for start := cpuTime(); cpuTime()-start < 30*time.Millisecond; {
		continue
	}
}

// PoCL's LLVM has the handlers for some milliseconds, and must pass Ctrl-C on.
func TestCtrlCWhileLLVMHasTheHandlers(t *testing.T) {
	on(t, []host{onPoCL}, func(g guest) {
		received := notify(syscall.SIGINT)
		before, interrupt := testenv.SignalActions(), sync.OnceFunc(func() { g.deliver(syscall.SIGINT, received) })
		var rt *runtime.Runtime
		repeating(func() {
			if slices.Contains(before.Changed(), syscall.SIGUSR1) { // the last that it takes
				interrupt()
			}
		}, func() { rt = g.open(runtime.Config{}) })
		defer rt.Close()
		interrupt() // if the moment was missed
		g.work(rt, make([]uint32, 512))
		g.wantActions(before)
		g.recoverFromFaults(rt)
	})
}

func TestAnUnwantedSignalEndsTheProcess(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(s.String(), func(t *testing.T) {
			if signal.Ignored(s) { // as in a shell's background job, which a child would inherit
				notify(s)
			}
			each(t, everyDriver, func(g guest, settings []string) {
				inChild, end, output := testenv.EndedChild(g.T, settings...)
				if inChild {
					g.start(runtime.Config{})
					g.ok(syscall.Kill(os.Getpid(), s))
					time.Sleep(patience)
					return
				}
				if g.wantSilence(output); end.Sys().(syscall.WaitStatus).Signal() != s {
					g.Errorf("the process ended with %q", end)
				}
			})
		})
	}
}

// Run may be the first to open a resource, and so to load a library.
func TestHandlersAreRestoredAfterALibraryLoads(t *testing.T) {
	on(t, []host{onPoCL}, func(g guest) {
		libc, err := purego.Dlopen("libc.so.6", purego.RTLD_NOW)
		g.ok(err)
		var setHandler func(s int32, handler uintptr) uintptr
		purego.RegisterLibFunc(&setHandler, libc, "signal")
		library := &opencl.Resource[uintptr]{Open: func(*opencl.Call) (uintptr, error) { return setHandler(int32(syscall.SIGTERM), 0), nil }}
		g.codelet = codelet.New("library", opencl.Func[addArgs]{
			Prepare: func(*opencl.Call) error { setHandler(int32(syscall.SIGUSR1), 0); return nil },
			Run:     func(c *opencl.Call, _ addArgs) error { _, err := library.Get(c); return err },
		})

		before, rt := testenv.SignalActions(), g.open(runtime.Config{})
		defer rt.Close()
		group := rt.Group(g.Context())
		runtime.Submit(group, g.codelet, addArgs{X: data.Wrap([]uint32{0}).InOut()})
		g.ok(group.Wait())
		g.wantActions(before)
	})
}
