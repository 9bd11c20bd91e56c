// Package toolkit finds the parts of the CUDA toolkit, in NVIDIA's layout, a
// distribution's, conda's or pip's. Of several toolkits, it takes one that suits the driver and the cards.
package toolkit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/support/clib"
)

// ErrMissing marks a part of the toolkit that is absent or does not load.
var ErrMissing = errors.New("not available")

// Library is one of the toolkit's libraries.
type Library struct {
	name, condaPackage string
	// version is the function that stores its major and minor numbers.
	version string
	// File names by operating system, newest first.
	files map[string][]string
}

// The libraries that Starling uses, from CUDA 12 or 13.
var (
	NVRTC = Library{"NVRTC", "cuda-nvrtc", "nvrtcVersion", map[string][]string{
		"linux":   {"libnvrtc.so.13", "libnvrtc.so.12"},
		"windows": {"nvrtc64_130_0.dll", "nvrtc64_120_0.dll"},
	}}
	NVVM = Library{"libNVVM", "cuda-nvvm", "nvvmVersion", map[string][]string{
		"linux":   {"libnvvm.so.4", "libnvvm.so"},
		"windows": {"nvvm64_40_0.dll"},
	}}
	NVJitLink = Library{"nvJitLink", "libnvjitlink", "nvJitLinkVersion", map[string][]string{
		"linux":   {"libnvJitLink.so.13", "libnvJitLink.so.12"},
		"windows": {"nvJitLink_130_0.dll", "nvJitLink_120_0.dll"},
	}}
	CUBLAS = Library{"cuBLAS", "libcublas", "", map[string][]string{
		"linux":   {"libcublas.so.13", "libcublas.so.12"},
		"windows": {"cublas64_13.dll", "cublas64_12.dll"},
	}}
	CUSOLVER = Library{"cuSOLVER", "libcusolver", "", map[string][]string{
		"linux":   {"libcusolver.so.12", "libcusolver.so.11"},
		"windows": {"cusolver64_12.dll", "cusolver64_11.dll"},
	}}
)

// Open loads the library and binds the functions that it must have.
func (l Library) Open(funcs map[string]*clib.Func) (Part, error) { return thisMachine().open(l, funcs) }

// Bind is Open for a library whose version does not matter.
func (l Library) Bind(funcs map[string]*clib.Func) error {
	library, err := thisMachine().load(l)
	if err == nil {
		err = library.Bind(funcs)
	}
	if err != nil {
		return missing(l.name, l.condaPackage, err)
	}
	return nil
}

// Libdevice returns the path of NVVM's maths library, preferring the one that
// came with the libNVVM at nvvmPath.
func Libdevice(nvvmPath string) (string, error) { return thisMachine().libdevice(nvvmPath) }

// Headers returns the toolkit's include folders, preferring those that came with the NVRTC at nvrtcPath.
func Headers(nvrtcPath string) ([]string, error) { return thisMachine().headers(nvrtcPath) }

// search is where to look. The loader's path comes between the two lists of roots.
type search struct {
	goos, goarch  string
	chosen, usual []string
	host          func() host
}

func thisMachine() search {
	s := search{goos: runtime.GOOS, goarch: runtime.GOARCH, host: askDriver}
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"} {
		if root := os.Getenv(variable); root != "" {
			s.chosen = append(s.chosen, root)
		}
	}
	if nvcc, err := exec.LookPath("nvcc"); err == nil {
		s.usual = append(s.usual, filepath.Dir(filepath.Dir(nvcc)))
	}
	if s.goos == "linux" {
		versioned, _ := filepath.Glob("/usr/local/cuda-*") // the pattern is valid
		slices.Reverse(versioned)
		s.usual = slices.Concat(s.usual, []string{"/usr/local/cuda", "/opt/cuda"}, versioned,
			[]string{"/usr/lib/cuda", "/usr/lib/nvidia-cuda-toolkit", "/usr"})
	}
	s.chosen = withWheels(s.chosen)
	s.usual = append(s.usual, withWheels(pythonPrefixes())...)
	return s
}

func (s search) load(l Library) (*clib.Library, error) {
	return clib.Open(s.suitableFirst(s.candidates(l))...)
}

func (s search) open(l Library, funcs map[string]*clib.Func) (Part, error) {
	var version clib.Func
	library, err := s.load(l)
	if err == nil {
		err = cmp.Or(library.Bind(map[string]*clib.Func{l.version: &version}), library.Bind(funcs))
	}
	if err != nil {
		return Part{}, missing(l.name, l.condaPackage, err)
	}
	major, minor := ccall.Version(version)
	return Part{Locate(library, version), l.name, major, minor}, nil
}

func (s search) candidates(l Library) []string {
	names := l.files[s.goos]
	return slices.Concat(existing(s.chosen, s.folders(), names), names, existing(s.usual, s.folders(), names))
}

// folders lists where libraries lie under a root.
func (s search) folders() []string {
	switch {
	case s.goos == "windows":
		return []string{
			"bin/x64", "bin/x86_64", "bin", "nvvm/bin/x64", "nvvm/bin",
			"Library/bin/x64", "Library/bin", "Library/nvvm/bin/x64", "Library/nvvm/bin",
		}
	case s.goarch == "arm64":
		return []string{"lib64", "lib", "nvvm/lib64", "targets/sbsa-linux/lib", "targets/aarch64-linux/lib", "lib/aarch64-linux-gnu"}
	}
	return []string{"lib64", "lib", "nvvm/lib64", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"}
}

func (s search) libdevice(nvvmPath string) (string, error) {
	const name = "libdevice.10.bc"
	folders := []string{"nvvm/libdevice", "libdevice", "lib", "Library/nvvm/libdevice"}
	if found := existing(s.rootsNear(nvvmPath), folders, []string{name}); len(found) > 0 {
		return found[0], nil
	}
	return "", missing("libdevice", "cuda-nvvm-tools", errors.New("no toolkit has "+name))
}

func (s search) headers(nvrtcPath string) ([]string, error) {
	const name = "cuda_fp16.h"
	folders := []string{"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include", "Library/include"}
	found := existing(s.rootsNear(nvrtcPath), folders, []string{name})
	if len(found) == 0 {
		return nil, missing("the toolkit's include folder", "cuda-cudart-dev", errors.New("no toolkit has "+name))
	}
	include, err := filepath.Abs(filepath.Dir(found[0]))
	return append([]string{include, filepath.Join(include, "cccl")}, siblingIncludes(include)...), err
}

// rootsNear puts first the root that a library lies under, and then those of its release.
func (s search) rootsNear(library string) []string {
	var beside []string
	if filepath.IsAbs(library) {
		beside = append([]string{filepath.Dir(filepath.Dir(library))}, siblingWheels(filepath.Dir(library))...)
	}
	return slices.Concat(beside, s.ownReleaseFirst(slices.Concat(s.chosen, s.usual), library))
}

func existing(roots, folders, names []string) []string {
	var paths []string
	for _, root := range roots {
		for _, name := range names {
			for _, folder := range folders {
				path := filepath.Join(root, filepath.FromSlash(folder), name)
				if info, err := os.Stat(path); err == nil && !info.IsDir() {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

func missing(name, condaPackage string, why error) error {
	return fmt.Errorf("%s is %w (%w): install the CUDA toolkit or conda-forge's %s, and set CUDA_HOME to its folder",
		name, ErrMissing, why, condaPackage)
}
