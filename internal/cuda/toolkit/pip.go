package toolkit

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
)

// pip installs NVIDIA's wheels in a folder named nvidia. Those of CUDA 13 share one root there. Those of CUDA 12 have one each.
const (
	newerWheel       = "cu13"
	olderWheelOfNVVM = "cuda_nvcc"
)

var olderWheels = []string{"cuda_nvrtc", "nvjitlink", "cuda_runtime", "cuda_cccl", olderWheelOfNVVM, "cublas"}

// withWheels follows each of some folders with the roots of the wheels under it.
// A folder may be a Python's prefix, its site-packages, or the nvidia folder in that.
func withWheels(folders []string) []string {
	var roots []string
	for _, folder := range folders {
		roots = append(roots, folder)
		for _, place := range []string{".", "nvidia", "lib/python3*/*-packages/nvidia", "Lib/site-packages/nvidia"} {
			for _, wheel := range slices.Concat([]string{newerWheel}, olderWheels) {
				roots = append(roots, matching(folder, place+"/"+wheel)...)
			}
		}
	}
	return roots
}

// matching is filepath.Glob under a folder, whose own name is no pattern.
func matching(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), path.Clean(pattern)) // the patterns are valid
	for i := range paths {
		paths[i] = filepath.Join(folder, paths[i])
	}
	return paths
}

// pythonPrefixes lists where pip installs outside a virtual environment.
func pythonPrefixes() []string {
	var prefixes []string
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	if python, err := exec.LookPath("python3"); err == nil {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(python)))
	}
	return append(prefixes, "/usr/local")
}

// siblingWheels returns the roots of CUDA 12's wheels, if a folder lies directly in one of them.
func siblingWheels(folder string) []string {
	wheel := filepath.Dir(folder)
	if !slices.Contains(olderWheels, filepath.Base(wheel)) {
		return nil
	}
	var roots []string
	for _, name := range olderWheels {
		roots = append(roots, matching(filepath.Dir(wheel), name)...)
	}
	return roots
}

// siblingIncludes returns the include folders of the other wheels, if an include folder is a wheel's.
func siblingIncludes(include string) []string {
	var folders []string
	for _, root := range siblingWheels(include) {
		if root != filepath.Dir(include) {
			folders = append(folders, matching(root, "include")...)
		}
	}
	return folders
}
