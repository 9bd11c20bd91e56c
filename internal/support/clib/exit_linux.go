package clib

import (
	"debug/elf"
	"unsafe" // the loader's records and a library's data are C's memory
)

// RunExitHandlers calls what the library that has a function has registered with atexit. Go exits without doing so.
//
// The C library files those handlers under the address of the library's __dso_handle. That symbol is hidden, but it is a
// word of data that holds its own address. Any other such word has no handlers, so all of them can be tried.
func RunExitHandlers(of Func) {
	var finalize, describe Func
	if libc, err := Open("libc.so.6"); err == nil {
		finalize = libc.Lookup("__cxa_finalize")
	}
	if loader, err := Open("libdl.so.2"); err == nil {
		describe = loader.Lookup("dladdr")
	}
	var info struct{ _, base, _, _ uintptr } // Dl_info
	const wordSize = unsafe.Sizeof(info.base)
	if wordSize != 8 || finalize == 0 || describe == 0 || int32(describe.Call(uintptr(of), uintptr(unsafe.Pointer(&info)))) == 0 {
		return
	}
	header := Pointer[elf.Header64](info.base)
	if elf.Type(header.Type) != elf.ET_DYN {
		return
	}
	for _, segment := range unsafe.Slice(Pointer[elf.Prog64](info.base+uintptr(header.Phoff)), header.Phnum) {
		if elf.ProgType(segment.Type) != elf.PT_LOAD || elf.ProgFlag(segment.Flags)&elf.PF_W == 0 {
			continue
		}
		start := info.base + uintptr(segment.Vaddr)
		for at := start &^ (wordSize - 1); at+wordSize <= start+uintptr(segment.Filesz); at += wordSize {
			if *Pointer[uintptr](at) == at {
				finalize.Call(at)
			}
		}
	}
}
