package mpi

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
)

// A host often has several MPIs whose libraries have one name, and the loader's choice need not be the launcher's.
// So the library is first looked for where the launcher is installed.

// launcherPrograms are the programs that start ranks: Open MPI 4's, Open MPI 5's, and those of MPICH and its kin.
var launcherPrograms = []string{"orterun", "orted", "prte", "prted", "prterun", "hydra_pmi_proxy", "mpiexec.hydra"}

var parentLine = regexp.MustCompile(`(?m)^PPid:\s*(\d+)$`)

// launcherPath returns the path of the nearest launcher among the process's ancestors, or "". A script may lie between them.
func launcherPath() string {
	for pid := os.Getppid(); pid > 0; {
		if path, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); err == nil && slices.Contains(launcherPrograms, filepath.Base(path)) {
			return path
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // only Linux has it
		match := parentLine.FindSubmatch(status)
		if match == nil {
			break
		}
		pid, _ = strconv.Atoi(string(match[1])) // the pattern admits only numbers
	}
	return ""
}

// launcherFolders lists where the launcher's installation may keep its library.
func launcherFolders() (folders []string) {
	// Open MPI 5 says where, and its launcher may be PRRTE from another prefix.
	if folder := os.Getenv("OMPI_LIBDIR_LOC"); folder != "" {
		folders = append(folders, folder)
	}
	launcher := launcherPath()
	if launcher == "" {
		return folders
	}
	debian := map[string]string{"amd64": "lib/x86_64-linux-gnu", "arm64": "lib/aarch64-linux-gnu"}[runtime.GOARCH]
	for _, folder := range []string{"lib64", debian, "lib", "lib/release"} {
		folders = append(folders, filepath.Join(filepath.Dir(filepath.Dir(launcher)), folder))
	}
	return folders
}

// launchersOwn returns the path of the launcher's library. If that cannot be found, it leaves the names to the loader.
func launchersOwn(names []string) []string {
	for _, folder := range launcherFolders() {
		for _, name := range names {
			path := filepath.Join(folder, name)
			if _, err := os.Stat(path); err == nil {
				return []string{path}
			}
		}
	}
	return names
}
