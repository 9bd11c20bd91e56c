// Package clib loads C libraries at run time and calls them, without cgo.
package clib

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Library is a loaded library. It stays loaded: drivers do not survive unloading.
type Library struct {
	// Path is the path or name by which the library was loaded.
	Path   string
	handle uintptr
}

// Open loads the first candidate that loads. Each is a path, or a bare name
// for the system's loader to find.
func Open(candidates ...string) (*Library, error) { return openFirst(candidates, false) }

// OpenGlobal is Open for a library whose symbols those loaded later must find.
func OpenGlobal(candidates ...string) (*Library, error) { return openFirst(candidates, true) }

func openFirst(candidates []string, global bool) (*Library, error) {
	defer GuardSignals()()
	failures := []error{}
	for _, path := range candidates {
		handle, err := open(path, global)
		if err == nil {
			return &Library{Path: path, handle: handle}, nil
		}
		failures = append(failures, err)
	}
	if len(failures) == 0 {
		return nil, errors.New("there is no such library for this system")
	}
	return nil, failures[0] // the first candidate is the likeliest, so its error helps most
}

// Lookup returns the named function, or 0 if the library lacks it.
func (l *Library) Lookup(name string) Func { return Func(lookup(l.handle, name)) }

// Bind looks up functions that the library must have.
func (l *Library) Bind(funcs map[string]*Func) error {
	for name, f := range funcs {
		*f = l.Lookup(name)
		if *f == 0 {
			return fmt.Errorf("%s is too old: it lacks %s", l.Path, name)
		}
	}
	return nil
}

// Func is a C function whose parameters and result are integers or pointers.
type Func uintptr

// Call calls f. A pointer converted to uintptr in the argument list itself
// stays valid during the call. Passing a reused slice instead saves an
// allocation, and keeps nothing alive.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(f), args...)
	return result
}

// CString returns s with a NUL after it.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString copies a NUL-terminated string, which may be nil.
func GoString(s *byte) string {
	n := 0
	for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(s, n))
}

// Pointer returns the pointer that a C function returned. It must not point into Go's memory.
func Pointer[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }
