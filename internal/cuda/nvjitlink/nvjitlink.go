// Package nvjitlink binds nvJitLink, which assembles and links code without a driver.
package nvjitlink

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/support/clib"
)

// ErrArch marks an architecture that the library does not know.
var ErrArch = errors.New("nvJitLink does not know the architecture")

// NoReason is the log of a link that version 12 refuses.
const NoReason = "this version prints its reason only on standard error"

// Values of nvJitLinkResult.
const (
	statusUnrecognisedArch = 16
	statusUnsupportedArch  = 17
)

// Form is a value of nvJitLinkInputType.
type Form uintptr

// The forms of input.
const (
	Cubin Form = 1 + iota
	PTX
	LTO
	Fatbin
	_
	// Archive is a static library.
	Archive
)

// Input is code, and its name in the log. The library trusts its structure.
type Input struct {
	Name string
	Form Form
	Code []byte
}

// Result has PTX if the options asked for it, and else a cubin.
type Result struct {
	Cubin    []byte
	PTX, Log string
}

// Library is nvJitLink, loaded. It is safe for concurrent use.
type Library struct {
	toolkit.Part

	create, add, complete, destroy clib.Func
	errorLog, infoLog, cubin, ptx  ccall.Output
}

// Load loads the library, once. It needs version 12.3, the first to export plain names.
var Load = sync.OnceValues(func() (l *Library, err error) {
	l = new(Library)
	l.Part, err = toolkit.NVJitLink.Open(map[string]*clib.Func{
		"nvJitLinkCreate":             &l.create,
		"nvJitLinkAddData":            &l.add,
		"nvJitLinkComplete":           &l.complete,
		"nvJitLinkDestroy":            &l.destroy,
		"nvJitLinkGetErrorLogSize":    &l.errorLog.Size,
		"nvJitLinkGetErrorLog":        &l.errorLog.Get,
		"nvJitLinkGetInfoLogSize":     &l.infoLog.Size,
		"nvJitLinkGetInfoLog":         &l.infoLog.Get,
		"nvJitLinkGetLinkedPtxSize":   &l.ptx.Size,
		"nvJitLinkGetLinkedPtx":       &l.ptx.Get,
		"nvJitLinkGetLinkedCubinSize": &l.cubin.Size,
		"nvJitLinkGetLinkedCubin":     &l.cubin.Get,
	})
	if err != nil {
		return nil, err
	}
	return l, nil
})

// Link makes one program of its inputs. A bad program gives a *ccall.Refusal.
func (l *Library) Link(inputs []Input, options []string) (result Result, err error) {
	if slices.ContainsFunc(options, l.complainsOf) {
		return Result{}, ErrArch
	}
	if l.keepsItsLock() {
		onLinkerThread(func() { result, err = l.link(inputs, options) })
		return result, err
	}
	// Link-time optimisation leaves the thread with a handler
	// that crashes on a later link's first complaint. A goroutine that ends while it is locked takes its thread with it.
	var linking sync.WaitGroup
	linking.Go(func() {
		runtime.LockOSThread()
		result, err = l.link(inputs, options)
	})
	linking.Wait()
	return result, err
}

// archOfLast12 matches the architectures that version 12.9 knows.
var archOfLast12 = regexp.MustCompile(`^-arch=sm_(5[023]|6[012]|7[025]|8[0679]|90a?|(10[013]|12[01])[af]?)$`)

// complainsOf reports an unknown architecture, which version 12.9 would call an internal error on standard error.
func (l *Library) complainsOf(option string) bool {
	return l.Major == 12 && l.Minor == 9 && strings.HasPrefix(option, "-arch=") && !archOfLast12.MatchString(option)
}

// IgnoresCacheModes reports a version that takes the assembler's options for caching loads and stores, to no effect.
func (l *Library) IgnoresCacheModes() bool { return l.Major == 12 && l.Minor < 6 }

// keepsItsLock reports a version that keeps a lock after it has refused an input. Only the thread that holds the lock can link again.
func (l *Library) keepsItsLock() bool { return l.Major == 12 && l.Minor < 6 }

// linkerThread lasts as long as the process, as the library does.
var linkerThread = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go serveLinks(calls)
	return calls
})

func serveLinks(calls <-chan func()) {
	runtime.LockOSThread()
	for call := range calls {
		call()
	}
}

func onLinkerThread(call func()) {
	done := make(chan struct{})
	linkerThread() <- func() {
		defer close(done)
		call()
	}
	<-done
}

// loggedError matches an error in a log. Version 13.0 now and then logs an undefined reference, and still reports success.
var loggedError = regexp.MustCompile(`(?m)^(error|fatal) +:`)

// silentFailure matches the whole log of a link that fails in version 12.
var silentFailure = regexp.MustCompile(`^ERROR \d+: finish$`)

func (l *Library) link(inputs []Input, options []string) (Result, error) {
	defer ccall.Enter()()
	if l.Major >= 13 {
		// nvJitLink would start the driver to use its cache, and so behave differently where there is one.
		options = append(slices.Clip(options), "-no-cache")
	}
	// The library may read what it is given as late as nvJitLinkComplete.
	var pinner runtime.Pinner
	defer pinner.Unpin()
	flags := ccall.Strings(options)
	defer runtime.KeepAlive(flags)

	var linker uintptr
	status := int32(l.create.Call(uintptr(unsafe.Pointer(&linker)), uintptr(len(options)), uintptr(unsafe.Pointer(flags))))
	if linker == 0 {
		return Result{}, fmt.Errorf("nvJitLinkCreate returned status %d", status)
	}
	defer func() { l.destroy.Call(uintptr(unsafe.Pointer(&linker))) }()
	if status == statusUnrecognisedArch || status == statusUnsupportedArch {
		return Result{}, ErrArch
	}

	for _, input := range inputs {
		if status != 0 {
			break
		}
		code := clib.CString(string(input.Code))
		size := len(input.Code)
		name := clib.CString(input.Name)
		if input.Form == PTX {
			size++ // with its NUL
		}
		pinner.Pin(code)
		pinner.Pin(name)
		status = int32(l.add.Call(linker, uintptr(input.Form), uintptr(unsafe.Pointer(code)), uintptr(size), uintptr(unsafe.Pointer(name))))
	}
	if status == 0 {
		status = int32(l.complete.Call(linker))
	}
	log := l.infoLog.Text(linker) + l.errorLog.Text(linker)
	switch {
	case status != 0 && strings.Contains(log, "is not defined for option 'gpu-name'"): // version 12 leaves that to its assembler
		return Result{}, ErrArch
	case status != 0 && silentFailure.MatchString(strings.TrimSpace(log)):
		return Result{}, ccall.Refuse(NoReason, status)
	case status != 0 || loggedError.MatchString(log):
		return Result{}, ccall.Refuse(log, status)
	case slices.Contains(options, "-ptx"):
		return Result{PTX: l.ptx.Text(linker), Log: log}, nil
	}
	return Result{Cubin: l.cubin.Bytes(linker), Log: log}, nil
}
