// Package nvvm binds libNVVM, which compiles NVVM IR to PTX.
package nvvm

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/support/clib"
)

// ErrArch marks an architecture that the library does not know.
var ErrArch = errors.New("libNVVM does not know the architecture")

const statusInvalidOption = 7

// Library is libNVVM, loaded. It is safe for concurrent use.
type Library struct {
	toolkit.Part

	create, add, addLazily, verify, compile, destroy clib.Func
	log, ptx                                         ccall.Output
}

// Load loads the library, once.
var Load = sync.OnceValues(func() (l *Library, err error) {
	l = new(Library)
	l.Part, err = toolkit.NVVM.Open(map[string]*clib.Func{
		"nvvmCreateProgram":          &l.create,
		"nvvmAddModuleToProgram":     &l.add,
		"nvvmLazyAddModuleToProgram": &l.addLazily,
		"nvvmVerifyProgram":          &l.verify,
		"nvvmCompileProgram":         &l.compile,
		"nvvmDestroyProgram":         &l.destroy,
		"nvvmGetProgramLogSize":      &l.log.Size,
		"nvvmGetProgramLog":          &l.log.Get,
		"nvvmGetCompiledResultSize":  &l.ptx.Size,
		"nvvmGetCompiledResult":      &l.ptx.Get,
	})
	if err != nil {
		return nil, err
	}
	return l, nil
})

// Module is IR as text or bitcode. Of a lazy one, only what the others use is compiled.
type Module struct {
	Name, Code string
	Lazy       bool
}

// Compile links modules and returns their PTX and the log. A bad program gives a
// *ccall.Refusal. The caller must have checked the modules' headers, because a
// bad one aborts the process even in the verifier.
func (l *Library) Compile(modules []Module, options []string) (ptx, log string, err error) {
	defer ccall.Enter()()
	// The header does not say whether the library copies a module or reads it later.
	var pinner runtime.Pinner
	defer pinner.Unpin()

	var program uintptr
	if status := int32(l.create.Call(uintptr(unsafe.Pointer(&program)))); status != 0 {
		return "", "", fmt.Errorf("nvvmCreateProgram returned status %d", status)
	}
	defer func() { l.destroy.Call(uintptr(unsafe.Pointer(&program))) }()

	for _, module := range modules {
		add := l.add
		code := clib.CString(module.Code)
		name := clib.CString(module.Name)
		if module.Lazy {
			add = l.addLazily
		}
		pinner.Pin(code)
		pinner.Pin(name)
		status := int32(add.Call(program, uintptr(unsafe.Pointer(code)), uintptr(len(module.Code)), uintptr(unsafe.Pointer(name))))
		if status != 0 {
			return "", "", ccall.Refuse(l.log.Text(program), status)
		}
	}
	// The compiler crashes on IR that the verifier would have refused.
	for _, step := range []clib.Func{l.verify, l.compile} {
		status := int32(step.Call(program, uintptr(len(options)), uintptr(unsafe.Pointer(ccall.Strings(options)))))
		if status == statusInvalidOption && strings.Contains(l.log.Text(program), "-arch=") {
			return "", "", ErrArch
		}
		if status != 0 {
			return "", "", ccall.Refuse(l.log.Text(program), status)
		}
	}
	return l.ptx.Text(program), l.log.Text(program), nil
}
