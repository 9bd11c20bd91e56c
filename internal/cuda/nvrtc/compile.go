package nvrtc

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/support/clib"
)

// Job is one translation unit, and how to compile it.
type Job struct {
	Unit    source.File
	Headers []source.File
	// Names are expressions for kernels or for the addresses of variables. Naming a template's instance compiles it.
	Names   []string
	Options []string
}

// Result is a compiled unit: LTO-IR, or else PTX and, for a real architecture, a cubin.
type Result struct {
	PTX        string
	Cubin, LTO []byte
	Log        string
	// Symbols has the symbol of each of the job's names.
	Symbols map[string]string
}

// Compile runs a job. A bad program gives a *ccall.Refusal.
func (l *Library) Compile(job Job) (Result, error) {
	l.first.Do(l.startFrontEnd)
	return l.run(job)
}

// startFrontEnd spends the first run of NVRTC's front end, which replaces Go's signal handlers
// until it ends, so that Ctrl-C is fatal. The front end refuses this option at once: in
// 0.3 ms, where even an empty program takes 40.
func (l *Library) startFrontEnd() {
	_, _ = l.run(Job{Unit: source.File{Name: "none.cu"}, Options: []string{"--diag-suppress=99999999"}}) // always a Refusal
}

func (l *Library) run(job Job) (Result, error) {
	defer ccall.Enter()()
	var contents, names []string
	for _, header := range job.Headers {
		contents = append(contents, header.Content)
		names = append(names, header.Name)
	}
	var program uintptr
	status := int32(l.create.Call(uintptr(unsafe.Pointer(&program)),
		uintptr(unsafe.Pointer(clib.CString(job.Unit.Content))), uintptr(unsafe.Pointer(clib.CString(job.Unit.Name))),
		uintptr(len(names)), uintptr(unsafe.Pointer(ccall.Strings(contents))), uintptr(unsafe.Pointer(ccall.Strings(names)))))
	if status != 0 {
		return Result{}, fmt.Errorf("nvrtcCreateProgram returned status %d", status)
	}
	defer func() { l.destroy.Call(uintptr(unsafe.Pointer(&program))) }()

	for _, name := range job.Names {
		if status := int32(l.addName.Call(program, uintptr(unsafe.Pointer(clib.CString(name))))); status != 0 {
			return Result{}, fmt.Errorf("nvrtcAddNameExpression returned status %d for %s", status, name)
		}
	}
	options := slices.Concat(l.always, job.Options)
	status = int32(l.compile.Call(program, uintptr(len(options)), uintptr(unsafe.Pointer(ccall.Strings(options)))))
	if status != 0 {
		return Result{}, ccall.Refuse(l.log.Text(program), status)
	}

	result := Result{l.ptx.Text(program), l.cubin.Bytes(program), l.lto.Bytes(program), l.log.Text(program), map[string]string{}}
	for _, name := range job.Names {
		var symbol *byte
		if int32(l.loweredName.Call(program, uintptr(unsafe.Pointer(clib.CString(name))), uintptr(unsafe.Pointer(&symbol)))) == 0 {
			result.Symbols[name] = clib.GoString(symbol)
		}
	}
	return result, nil
}
