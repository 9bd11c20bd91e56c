//go:build !windows

package clib

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// open loads a library. Its symbols stay local unless global is set, because each driver may bring its own LLVM.
func open(path string, global bool) (uintptr, error) {
	// The reason for a failure stays on the thread, and purego asks for it in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if global {
		return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	}
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// IsLoaded reports whether the process has a library already.
func IsLoaded(name string) bool {
	noLoad := map[string]int{"linux": 0x4, "darwin": 0x10}[runtime.GOOS]
	if noLoad == 0 {
		return false
	}
	_, err := purego.Dlopen(name, purego.RTLD_LAZY|noLoad)
	return err == nil
}

func lookup(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name) // 0 on failure
	return address
}
