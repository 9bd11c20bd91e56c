// Package nvrtc binds NVRTC, which compiles CUDA C++.
package nvrtc

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/support/clib"
)

// Library is NVRTC, loaded. It is safe for concurrent use.
type Library struct {
	toolkit.Part
	// Archs lists the compute capabilities that it knows (90 for 9.0), in rising order.
	Archs []int

	// always holds the options of every compilation.
	always []string
	first  sync.Once

	create, addName, compile, loweredName, destroy clib.Func
	log, ptx, cubin, lto                           ccall.Output
}

// Load loads the library, once. It compiles nothing.
var Load = sync.OnceValues(func() (l *Library, err error) {
	defer ccall.Enter()()
	var countArchs, list clib.Func
	l = new(Library)
	l.Part, err = toolkit.NVRTC.Open(map[string]*clib.Func{
		"nvrtcGetNumSupportedArchs": &countArchs,
		"nvrtcGetSupportedArchs":    &list,
		"nvrtcCreateProgram":        &l.create,
		"nvrtcAddNameExpression":    &l.addName,
		"nvrtcGetLoweredName":       &l.loweredName,
		"nvrtcGetLTOIRSize":         &l.lto.Size,
		"nvrtcGetLTOIR":             &l.lto.Get,
		"nvrtcCompileProgram":       &l.compile,
		"nvrtcDestroyProgram":       &l.destroy,
		"nvrtcGetProgramLogSize":    &l.log.Size,
		"nvrtcGetProgramLog":        &l.log.Get,
		"nvrtcGetPTXSize":           &l.ptx.Size,
		"nvrtcGetPTX":               &l.ptx.Get,
		"nvrtcGetCUBINSize":         &l.cubin.Size,
		"nvrtcGetCUBIN":             &l.cubin.Get,
	})
	if err != nil {
		return nil, err
	}
	l.loadBuiltins()
	if l.Major >= 13 {
		// NVRTC would start the driver to use its cache, and so behave differently where there is one.
		l.always = []string{"--no-cache"}
	}

	var count int32
	countArchs.Call(uintptr(unsafe.Pointer(&count)))
	if count <= 0 {
		return nil, fmt.Errorf("%s lists no architecture", l.Path)
	}
	archs := make([]int32, count)
	list.Call(uintptr(unsafe.Pointer(&archs[0])))
	for _, arch := range archs {
		l.Archs = append(l.Archs, int(arch))
	}
	slices.Sort(l.Archs)
	return l, nil
})

// loadBuiltins loads the library that NVRTC will ask for by its bare name, which
// the loader may not find outside its own path. Should this fail too, the log of
// the first compilation names the file.
func (l *Library) loadBuiltins() {
	name := fmt.Sprintf("libnvrtc-builtins.so.%d.%d", l.Major, l.Minor)
	if runtime.GOOS == "windows" {
		name = fmt.Sprintf("nvrtc-builtins64_%d%d.dll", l.Major, l.Minor)
	}
	folder := filepath.Dir(l.Path)
	candidates := []string{filepath.Join(folder, name)}
	// Only through its link in conda's lib does it find conda's C++ library. The system's may be too old for a driver that loads later.
	if prefix, _, found := strings.Cut(folder, "/targets/"); found {
		candidates = slices.Insert(candidates, 0, filepath.Join(prefix, "lib", name))
	}
	_, _ = clib.Open(candidates...)
}
