package toolkit

import (
	"golang.org/x/sys/windows"

	"github.com/starling-go/starling/internal/support/clib"
)

// fileOf returns the file that a function was loaded from, or "".
func fileOf(function clib.Func) string {
	const byAddress = windows.GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT
	var module windows.Handle
	if windows.GetModuleHandleEx(byAddress, clib.Pointer[uint16](uintptr(function)), &module) != nil {
		return ""
	}
	name := make([]uint16, windows.MAX_LONG_PATH)
	length, _ := windows.GetModuleFileName(module, &name[0], uint32(len(name))) // 0 on failure
	return windows.UTF16ToString(name[:length])
}
