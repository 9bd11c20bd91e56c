// Package testenv lets tests skip when a driver is absent, fail instead where
// it is required, and run in a process of their own.
package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/diskcache"
)

// Tests would otherwise fill the user's cache, and find their kernels there instead of compiling them.
func init() {
	if os.Getenv(childVariable) == "" {
		_ = os.Setenv(diskcache.Variable, diskcache.Off) // fails only for a bad name
		_ = os.Setenv("STARLING_NVCC", "off")            // or each source that is meant to be refused would be compiled twice
	}
}

// Driver is something that a machine may lack.
type Driver struct{ name, install string }

// The drivers that tests use. STARLING_REQUIRE lists, with commas, the names of
// those whose absence is a failure.
var (
	PoCL             = Driver{"pocl", "Debian's pocl-opencl-icd and ocl-icd-libopencl1"}
	Oclgrind         = Driver{"oclgrind", "Debian's oclgrind and ocl-icd-libopencl1"}
	CUDACompilers    = Driver{"cuda-compilers", "the CUDA toolkit or conda-forge's cuda-nvrtc, cuda-nvvm and libnvjitlink, and set CUDA_HOME"}
	NVCC             = Driver{"nvcc", "the CUDA toolkit or conda-forge's cuda-nvcc-impl, and g++, and set CUDA_HOME"}
	CUDA             = Driver{"cuda", "an NVIDIA GPU and its driver"}
	NVIDIAOpenCL     = Driver{"nvidia-opencl", "an NVIDIA GPU and its driver, with its OpenCL library"}
	ComputeSanitizer = Driver{"compute-sanitizer", "an NVIDIA GPU and the CUDA toolkit, with its tools on PATH"}
	OpenBLAS         = Driver{"openblas", "Debian's libopenblas0"}
	Chromium         = Driver{"chromium", "Debian's chromium, or Google Chrome"}
)

// Missing ends a test that cannot run without d, and says what to install.
func (d Driver) Missing(tb testing.TB, why error) {
	tb.Helper()
	end := tb.Skipf
	if slices.Contains(strings.Split(os.Getenv("STARLING_REQUIRE"), ","), d.name) {
		end = tb.Fatalf
	}
	end("%s is missing (%v): install %s", d.name, why, d.install)
}

// Long reports whether tests should take the minutes and gigabytes that their full sizes need.
func Long() bool { return os.Getenv("STARLING_TEST_LONG") != "" }

// OclgrindLibrary is where Debian puts Oclgrind's ICD.
const OclgrindLibrary = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

// StandIn is the OpenCL driver for the CPU that $STARLING_TEST_OPENCL puts in the place of the system's PoCL. It is empty if there is none.
func StandIn() string { return os.Getenv("STARLING_TEST_OPENCL") }

// OnlyICD returns the settings, for Child, that make library the only OpenCL
// driver, or leave none if it is empty. Some loaders read both variables.
func OnlyICD(tb testing.TB, library string) []string {
	tb.Helper()
	if library == "libpocl.so.2" {
		library = cmp.Or(StandIn(), library)
	}
	dir := tb.TempDir()
	if library != "" {
		if err := os.WriteFile(filepath.Join(dir, "only.icd"), []byte(library+"\n"), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return []string{"OCL_ICD_VENDORS=" + dir + string(filepath.Separator), "OCL_ICD_FILENAMES=" + library}
}
