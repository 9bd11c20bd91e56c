package toolkit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// NVCCVariable names the nvcc to use, or is "off".
const NVCCVariable = "STARLING_NVCC"

// NVCC returns the absolute path of nvcc, preferring the one that came with the NVRTC at nvrtcPath.
func NVCC(nvrtcPath string) (string, error) {
	switch chosen := os.Getenv(NVCCVariable); chosen {
	case "":
		return thisMachine().nvcc(nvrtcPath)
	case "off":
		return "", fmt.Errorf("nvcc is %w, because %s is off: unset that", ErrMissing, NVCCVariable)
	default:
		if info, err := os.Stat(chosen); err != nil || info.IsDir() {
			return "", fmt.Errorf("nvcc is %w, because %s names %s, which is no file: correct that, or unset it", ErrMissing, NVCCVariable, chosen)
		}
		return filepath.Abs(chosen)
	}
}

func (s search) nvcc(nvrtcPath string) (string, error) {
	name := "nvcc"
	if s.goos == "windows" {
		name += ".exe"
	}
	roots := s.rootsNear(nvrtcPath)
	if filepath.IsAbs(nvrtcPath) {
		if targets := filepath.Dir(roots[0]); filepath.Base(targets) == "targets" { // the toolkit's root is above that
			roots = slices.Concat([]string{filepath.Dir(targets)}, roots[1:])
		}
	}
	if found := existing(roots, []string{"bin", "Library/bin"}, []string{name}); len(found) > 0 {
		return filepath.Abs(found[0])
	}
	return "", missing("nvcc", "cuda-nvcc-impl", errors.New("no toolkit has it"))
}

// DeviceRuntime returns the path of the library that lets kernels launch kernels, preferring the one that came with the library at nearPath.
func DeviceRuntime(nearPath string) (string, error) {
	s := thisMachine()
	if found := existing(s.rootsNear(nearPath), append(s.folders(), "lib/x64", "Library/lib"), []string{"libcudadevrt.a", "cudadevrt.lib"}); len(found) > 0 {
		return found[0], nil
	}
	return "", missing("the device runtime", "cuda-cudart-static", errors.New("no toolkit has libcudadevrt.a"))
}
