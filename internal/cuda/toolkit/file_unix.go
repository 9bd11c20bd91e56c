//go:build !windows

package toolkit

import (
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

// fileOf returns the file that a function was loaded from, or "".
func fileOf(function clib.Func) string {
	loader, err := clib.Open("libdl.so.2")
	if err != nil || loader.Lookup("dladdr") == 0 {
		return ""
	}
	var info struct { // Dl_info
		file *byte
		_    [3]uintptr
	}
	loader.Lookup("dladdr").Call(uintptr(function), uintptr(unsafe.Pointer(&info))) // leaves file nil on failure
	return clib.GoString(info.file)
}
