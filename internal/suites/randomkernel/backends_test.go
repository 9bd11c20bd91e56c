package randomkernel

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/internal/suites/testenv"
)

// backend is one way to run a batch's program.
type backend struct {
	name string
	// launcher is the command that the program runs under, and flags are its own.
	launcher, flags []string
	driver          testenv.Driver
	// icd is the only OpenCL driver.
	icd      string
	settings []string
	// usual is how many random kernels it runs when no number is asked for.
	usual int
	// sanitizer slows a back end so much that it runs only a tenth of each batch.
	sanitizer bool
}

const usualKernels = 24

var backends = []backend{
	{name: "cpu", flags: []string{"-on=cpu"}, usual: usualKernels},
	{name: "cpu-check", flags: []string{"-on=cpu", "-check"}, usual: usualKernels},
	{name: "pocl", flags: []string{"-on=opencl"}, driver: testenv.PoCL, icd: "libpocl.so.2", settings: []string{"POCL_KERNEL_CACHE=0"}, usual: 4},
	{
		// Oclgrind lacks some of the instructions that LLVM's optimiser makes, and gets others wrong.
		name: "oclgrind", flags: []string{"-on=opencl", "-small"}, driver: testenv.Oclgrind, icd: testenv.OclgrindLibrary,
		settings: []string{"OCLGRIND_DATA_RACES=1", "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable"}, usual: 6,
	},
	{name: "nvrtc", flags: []string{"-on=nvrtc"}, driver: testenv.CUDACompilers, usual: 4},
	{name: "cuda", flags: []string{"-on=cuda"}, driver: testenv.CUDA, settings: []string{"CUDA_CACHE_DISABLE=1"}, usual: usualKernels},
	{
		name: "nvidia-opencl", flags: []string{"-on=opencl"}, driver: testenv.NVIDIAOpenCL, icd: "libnvidia-opencl.so.1",
		settings: []string{"CUDA_CACHE_DISABLE=1"}, usual: usualKernels,
	},
	sanitized("memcheck"),
	sanitized("racecheck"),
	sanitized("synccheck"),
}

// sanitized leaves out the driver's error codes, which the runtime reads itself.
func sanitized(tool string) backend {
	return backend{
		name: tool, launcher: []string{"compute-sanitizer", "--tool=" + tool, "--report-api-errors=no", "--error-exitcode=1"},
		flags: []string{"-on=cuda", "-small"}, driver: testenv.ComputeSanitizer, usual: 6, sanitizer: true,
	}
}

// report matches what Oclgrind and compute-sanitizer print about a kernel.
var report = regexp.MustCompile(`(?m)^\s+(Kernel|Entity):\s|OCLGRIND FATAL ERROR|^========= (Invalid|Error|Warning|Barrier|Uninit)`)

// tally counts the kernels that have run on a back end.
type tally struct{ agreed, panicked, failed int }

// run runs the cases and the first few random kernels of a program. If one ends the process, another process runs the rest.
func (b backend) run(t *testing.T, program string, most int) (sum tally) {
	if b.launcher != nil {
		if _, err := exec.LookPath(b.launcher[0]); err != nil {
			b.driver.Missing(t, err)
		}
	}
	for done := 0; ; {
		words := slices.Concat(b.launcher, []string{program}, b.flags, []string{fmt.Sprint("-skip=", done), fmt.Sprint("-random=", most)})
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Env = slices.Concat(os.Environ(), b.settings, testenv.OnlyICD(t, b.icd))
		output, err := command.CombinedOutput()
		if _, why, absent := strings.Cut(string(output), trial.Absent); absent {
			b.driver.Missing(t, errors.New(strings.TrimSpace(why)))
		}
		failedBefore := sum.failed
		sections := strings.Split(string(output), trial.Started)[1:]
		for _, section := range sections {
			sum.judge(t, section)
		}
		if strings.Contains(string(output), trial.Ended) || len(sections) == 0 {
			if err != nil && sum.failed == failedBefore {
				t.Errorf("%v:\n%.3000s", err, output)
			}
			return sum
		}
		done += len(sections)
	}
}

// judge counts a kernel, given its name and then all that was printed about it.
func (sum *tally) judge(t *testing.T, section string) {
	name, printed, _ := strings.Cut(section, "\n")
	lines := strings.Split(printed, "\n")
	switch clean := !report.MatchString(printed); {
	case clean && slices.Contains(lines, trial.Agreed):
		sum.agreed++
		if lines[0] != trial.Agreed {
			t.Logf("%s:\n%s", name, printed)
		}
	case clean && slices.Contains(lines, trial.Panicked):
		sum.panicked++
	default:
		sum.failed++
		fail(t, name, printed)
	}
}
