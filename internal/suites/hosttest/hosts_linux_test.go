package hosttest

import (
	"context"
	"errors"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// TestMain gives the run a PoCL cache of its own, in which each kernel is compiled once.
func TestMain(m *testing.M) {
	const shared = "STARLING_TEST_POCL_CACHE"
	if os.Getenv(shared) == "" {
		dir, err := os.MkdirTemp("", "starling-pocl")
		if err = errors.Join(err, os.Setenv(shared, dir), os.Setenv("POCL_CACHE_DIR", dir)); err != nil {
			log.Fatal(err)
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	m.Run()
}

// host is a way to bring a driver into the process.
type host struct {
	name, backend string
	driver        testenv.Driver
	// icd is the only OpenCL driver.
	icd  string
	impl codelet.Impl[addArgs]
	// offline is built too, which needs no GPU.
	offline []cuda.Program
}

var (
	inOpenCL = opencl.Kernel[addArgs]{Name: "add", Source: addInOpenCL}

	onCPU          = host{name: "cpu", backend: "cpu", impl: cpu.Func(addInGo)}
	onPoCL         = host{name: "pocl", backend: "opencl", driver: testenv.PoCL, icd: "libpocl.so.2", impl: inOpenCL}
	onNVIDIAOpenCL = host{name: "nvidia-opencl", backend: "opencl", driver: testenv.NVIDIAOpenCL, icd: "libnvidia-opencl.so.1", impl: inOpenCL}
	onCUDA         = host{name: "cuda-c++", backend: "cuda", driver: testenv.CUDA, impl: cuda.Kernel[addArgs]{Name: "add", Source: addInCXX}}
	compilers      = host{
		name: "cuda-compilers", backend: "cpu", driver: testenv.CUDACompilers, impl: cpu.Func(addInGo),
		offline: []cuda.Program{{Source: addInCXX}, {NVVM: addInNVVM}, {PTX: addInPTX}},
	}
	devices = []host{
		onPoCL,
		{name: "oclgrind", backend: "opencl", driver: testenv.Oclgrind, icd: testenv.OclgrindLibrary, impl: inOpenCL},
		onNVIDIAOpenCL,
		onCUDA,
		{name: "cuda-nvvm", backend: "cuda", driver: testenv.CUDA, impl: cuda.Kernel[addArgs]{Name: "add", NVVM: addInNVVM}},
		{name: "cuda-ptx", backend: "cuda", driver: testenv.CUDA, impl: cuda.Kernel[addArgs]{Name: "add", PTX: addInPTX}},
	}
	everyDriver = append([]host{compilers}, devices...)
	everyDevice = append([]host{onCPU}, devices...)
)

// guest is a host's test, in its own process. Nothing has been loaded when it begins.
type guest struct {
	*testing.T
	host
	codelet *codelet.Codelet[addArgs]
	// cached is what a runtime that stays open may come to keep.
	cached holdings
}

// each calls test for all the hosts, with the settings that a child needs.
func each(t *testing.T, hosts []host, test func(g guest, settings []string)) {
	t.Helper()
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			var settings []string
			if !testenv.InChild(t) { // a child may set its environment
				if !testenv.Long() { // a long run watches the card's free memory
					t.Parallel()
				}
				// NVIDIA's own cache would keep its compilers from running.
				settings = append(testenv.OnlyICD(t, h.icd), "CUDA_CACHE_DISABLE=1")
			}
			test(guest{T: t, host: h, codelet: codelet.New("add", h.impl)}, settings)
		})
	}
}

// on runs a test in a new process for each host, and fails it if anything is printed.
func on(t *testing.T, hosts []host, test func(guest), more ...string) {
	t.Helper()
	each(t, hosts, func(g guest, settings []string) {
		if inChild, output := testenv.Child(g.T, append(settings, more...)...); inChild {
			test(g)
		} else {
			g.wantSilence(output)
		}
	})
}

var (
	testingLine = regexp.MustCompile(`^\s*(=== |--- |PASS$|coverage: |warning: GOCOVERDIR)`)
	loggedLine  = regexp.MustCompile(`^\s+\w+_test\.go:\d+: `)
)

func (g guest) wantSilence(output string) {
	g.Helper()
	for line := range strings.Lines(output) {
		if line = strings.TrimSuffix(line, "\n"); loggedLine.MatchString(line) {
			g.Log(line)
		} else if !testingLine.MatchString(line) {
			g.Errorf("the process printed %q", line)
		}
	}
}

func (g guest) ok(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

// open loads the driver, or skips if that is absent.
func (g guest) open(config runtime.Config) *runtime.Runtime {
	g.Helper()
	config.Devices = []string{"cpu", g.backend}
	rt, err := runtime.New(config)
	g.ok(err)
	if err := rt.Devices(g.codelet)[0].Err; err != nil {
		g.driver.Missing(g, err)
	}
	for _, program := range g.offline {
		program.Options.Target = "sm_90"
		if _, err := program.Build(""); errors.As(err, new(*codelet.BuildError)) {
			g.Fatal(err)
		} else if err != nil {
			g.driver.Missing(g, err)
		}
	}
	return rt
}

// start is open for the rest of the test, and then work.
func (g guest) start(config runtime.Config) *runtime.Runtime {
	g.Helper()
	rt := g.open(config)
	g.Cleanup(func() { g.ok(rt.Close()) })
	g.work(rt, make([]uint32, 256))
	return rt
}

// work runs two tasks on the host's device, and checks their result.
func (g guest) work(rt *runtime.Runtime, values []uint32) {
	g.Helper()
	clear(values)
	group, x := rt.Group(g.Context()), data.Wrap(values)
	runtime.Submit(group, g.codelet, addArgs{3, x.InOut()})
	runtime.Submit(group, g.codelet, addArgs{4, x.InOut()})
	g.ok(group.Wait())
	if at := slices.IndexFunc(values, func(v uint32) bool { return v != 7 }); at >= 0 {
		g.Fatalf("element %d is %d, want 7", at, values[at])
	}
}

// inGo returns a codelet that only calls f.
func inGo(f func()) *codelet.Codelet[addArgs] {
	return codelet.New("go", cpu.Func(func(context.Context, addArgs) error { f(); return nil }))
}

// patience is how long a test waits for what must happen, on however busy a machine.
const patience = 30 * time.Second

// eventually repeats a check until it passes.
func (g guest) eventually(check func() error) {
	g.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			g.ok(err)
			return
		}
	}
}
