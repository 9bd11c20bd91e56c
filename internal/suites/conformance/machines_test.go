package conformance

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

// These tests have no time limits of their own: a hang ends in go test's, with every stack.
func TestMain(m *testing.M) {
	if request := os.Getenv(cacheUserVariable); request == "" {
		// nvJitLink before 12.6 needs a thread of its own for as long as the process lasts.
		goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("github.com/starling-go/starling/internal/cuda/nvjitlink.serveLinks"))
	} else if err := serveAsCacheUser(request); err != nil {
		log.Fatal(err)
	}
}

// machine is a set of devices to test on.
type machine struct {
	name     string
	backends []string
	sources  sources
	driver   testenv.Driver
	// icd is the only OpenCL driver. With it, or with settings, tests get a process of their own.
	icd      string
	settings []string
	// launcher is the command that the process runs under.
	launcher []string
	// slow marks a simulator, which gets smaller tests.
	slow bool
	// strays says that the test's kernel is meant to go out of bounds.
	strays bool
}

const (
	poclLibrary   = "libpocl.so.2"
	nvidiaLibrary = "libnvidia-opencl.so.1"
)

var (
	onlyOpenCL, onlyCUDA = []string{"opencl"}, []string{"cuda"}

	hostOnly = machine{name: "cpu", backends: []string{"cpu"}, sources: withCXX}
	onePoCL  = machine{name: "pocl", backends: onlyOpenCL, sources: withCXX, driver: testenv.PoCL, icd: poclLibrary}
	twoPoCL  = machine{
		name: "two-pocl", backends: onlyOpenCL, sources: withCXX, driver: testenv.PoCL, icd: poclLibrary,
		settings: []string{"POCL_DEVICES=pthread pthread"},
	}
	oclgrind = machine{
		name: "oclgrind", backends: onlyOpenCL, sources: withCXX, driver: testenv.Oclgrind, icd: testenv.OclgrindLibrary,
		settings: []string{"OCLGRIND_DATA_RACES=1"}, slow: true,
	}
	nvidiaOpenCL = machine{name: "nvidia-opencl", backends: onlyOpenCL, sources: withCXX, driver: testenv.NVIDIAOpenCL, icd: nvidiaLibrary}
	cudaCXX      = machine{name: "cuda-c++", backends: onlyCUDA, sources: withCXX, driver: testenv.CUDA}
	cudaNVVM     = machine{name: "cuda-nvvm", backends: onlyCUDA, sources: withNVVM, driver: testenv.CUDA}
	cudaPTX      = machine{name: "cuda-ptx", backends: onlyCUDA, sources: withPTX, driver: testenv.CUDA}
	bothOnNVIDIA = machine{
		name: "cuda-and-opencl", backends: []string{"cuda", "opencl"}, sources: withNVVM, driver: testenv.NVIDIAOpenCL, icd: nvidiaLibrary,
	}

	machines = []machine{hostOnly, onePoCL, twoPoCL, oclgrind, nvidiaOpenCL, cudaCXX, cudaNVVM, cudaPTX, bothOnNVIDIA}
)

// rig is a runtime on a machine.
type rig struct {
	machine
	arithmetic
	rt *runtime.Runtime
	// devices are the machine's, by name. The runtime has the CPU too.
	devices []string
}

// run calls test with a rig, or skips if the machine's driver is absent.
func (m machine) run(t *testing.T, test func(*testing.T, rig)) {
	t.Helper()
	t.Run(m.name, func(t *testing.T) {
		if m.icd != "" {
			m.settings = append(m.settings, testenv.OnlyICD(t, m.icd)...)
		}
		if m.settings != nil {
			if inChild, output := testenv.ChildUnder(t, m.launcher, m.settings...); !inChild {
				if t.Log(output); m.sanitizerComplains(output) != m.strays {
					t.Errorf("a sanitizer should report a kernel exactly if that strays, which is %v", m.strays)
				}
				return
			}
		}
		r := rig{machine: m, arithmetic: m.sources.arithmetic()}
		r = r.restart(t, runtime.Config{})
		for _, d := range r.rt.Devices(r.fill) {
			switch backend := strings.TrimRight(d.Name, "0123456789"); {
			case !slices.Contains(m.backends, backend):
			case d.Err != nil:
				m.driver.Missing(t, d.Err)
			case strings.Contains(d.Model, "NVIDIA") != (m.driver == testenv.CUDA || m.driver == testenv.NVIDIAOpenCL):
				t.Fatalf("%s is %s, which is no part of this machine", d.Name, d.Model)
			default:
				t.Logf("%s is %s", d.Name, d.Model)
				r.devices = append(r.devices, d.Name)
			}
		}
		test(t, r)
	})
}

// restart returns the rig with a new runtime.
func (r rig) restart(t *testing.T, config runtime.Config) rig {
	t.Helper()
	config.Devices = append([]string{"cpu"}, r.backends...)
	r.rt = start(t, config)
	return r
}

// scale shrinks a size for a simulator.
func (r rig) scale(n int) int {
	if r.slow {
		return n/100 + 1
	}
	return n
}

func start(t *testing.T, config runtime.Config) *runtime.Runtime {
	t.Helper()
	rt, err := runtime.New(config)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, rt.Close()) })
	return rt
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// failWith checks that err is target, if that is not nil, and has each phrase in it.
func failWith(t *testing.T, err, target error, phrases ...string) {
	t.Helper()
	if err == nil || target != nil && !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v %q", err, target, phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q is not in the error: %v", phrase, err)
		}
	}
}

func same[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%s differs at %d of %d: got %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

// copied checks all the copies that were made, each given as "from to count".
func copied(t *testing.T, stats trace.Stats, want ...string) {
	t.Helper()
	var got []string
	for _, link := range stats.Links {
		got = append(got, fmt.Sprint(link.From, " ", link.To, " ", link.Copies))
	}
	slices.Sort(want)
	same(t, "the list of copies", got, want)
}

// tasksOn counts the tasks that ran on a device, or on all if that is empty.
func tasksOn(stats trace.Stats, device string) (count int64) {
	for _, row := range stats.Tasks {
		if device == "" || row.Device == device {
			count += row.Count
		}
	}
	return count
}
