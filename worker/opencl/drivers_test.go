package opencl

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/internal/suites/testenv"
)

var isFirstProcess bool

// TestMain gives the run a PoCL cache of its own, so that the compiler really runs.
func TestMain(m *testing.M) {
	const shared = "STARLING_TEST_POCL_CACHE"
	if isFirstProcess = os.Getenv(shared) == ""; isFirstProcess {
		dir, err := os.MkdirTemp("", "starling-pocl")
		if err = errors.Join(err, os.Setenv(shared, dir), os.Setenv("POCL_CACHE_DIR", dir)); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	m.Run()
}

// testDriver is a set of devices. Loaders and drivers read their settings once, so each test on one is a process.
type testDriver struct {
	testenv.Driver
	name, platform string
	// library becomes the only ICD. Without it, the machine's own are used.
	library  string
	settings []string
}

var (
	pocl     = testDriver{Driver: testenv.PoCL, name: "pocl", platform: driver.PoCL}
	twoPoCLs = testDriver{Driver: testenv.PoCL, name: "two-pocls", platform: driver.PoCL, settings: []string{"POCL_DEVICES=pthread pthread"}}
	oclgrind = testDriver{Driver: testenv.Oclgrind, name: "oclgrind", platform: driver.Oclgrind, library: testenv.OclgrindLibrary}
	// NVIDIA's own cache would keep the compiler from running.
	nvidia = testDriver{Driver: testenv.NVIDIAOpenCL, name: "nvidia", platform: driver.NVIDIA, library: "libnvidia-opencl.so.1", settings: []string{"CUDA_CACHE_DISABLE=1"}}

	everyDriver = []testDriver{pocl, oclgrind, nvidia}
)

// on runs a test in a new process for each driver, and fails it if the driver prints anything.
func on(t *testing.T, drivers []testDriver, test func(*rig)) {
	t.Helper()
	for _, d := range drivers {
		t.Run(d.name, func(t *testing.T) {
			settings := d.settings
			if d.library != "" {
				settings = append(settings, testenv.OnlyICD(t, d.library)...)
			}
			inChild, output := testenv.Child(t, settings...)
			if inChild {
				goruntime.LockOSThread()
				defer goruntime.UnlockOSThread()
				test(newRig(t, d, d.devices(t)[0]))
			} else {
				d.checkOutput(t, output)
			}
		})
	}
}

// inParallel is on for every driver, for a test that mostly waits for compilers.
func inParallel(t *testing.T, test func(*rig)) {
	t.Helper()
	if isFirstProcess { // a child may set its environment
		t.Parallel()
	}
	on(t, everyDriver, test)
}

func (d testDriver) devices(t *testing.T) []device.Device {
	t.Helper()
	all, err := backend.Devices()
	if err != nil {
		d.Missing(t, err)
	}
	var own []device.Device
	for _, found := range all {
		if found.(physicalDevice).Platform == d.platform || d.platform == driver.PoCL && testenv.StandIn() != "" {
			own = append(own, found)
		}
	}
	if len(own) == 0 {
		d.Missing(t, fmt.Errorf("no device of the platform %q", d.platform))
	}
	return own
}

var (
	testingLine = regexp.MustCompile(`^(=== |--- |PASS$|coverage: |warning: GOCOVERDIR)`)
	// No option is known to stop NVIDIA's compiler from counting its errors aloud.
	errorCount = regexp.MustCompile(`^\d+ .* generated\.$`)
	// Nor Oclgrind from reporting a function that is not defined.
	undefinedReport = regexp.MustCompile(`^(|OCLGRIND FATAL ERROR .*|Undefined external function: absent|When creating kernel .*)$`)
)

func (d testDriver) checkOutput(t *testing.T, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		switch line = strings.TrimRight(line, "\r\n"); {
		case testingLine.MatchString(strings.TrimSpace(line)):
		case strings.HasPrefix(line, "    "), d.name == nvidia.name && errorCount.MatchString(line),
			d.name == oclgrind.name && undefinedReport.MatchString(line):
			t.Log(line)
		default:
			t.Errorf("the driver printed %q", line)
		}
	}
}
