package clib

import (
	"fmt"

	"golang.org/x/sys/windows"
)

func open(path string, _ bool) (uintptr, error) {
	handle, err := windows.LoadLibrary(path)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return uintptr(handle), nil
}

func lookup(handle uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(handle), name) // 0 on failure
	return address
}

// IsLoaded is always false on Windows, which has no preloaded libraries, and neither Open MPI nor MPICH.
func IsLoaded(string) bool { return false }
