package driver

import (
	"errors"
	goruntime "runtime"
	"strings"
	"unsafe" // the driver takes strings and returns statuses through pointers

	"github.com/starling-go/starling/internal/support/clib"
)

const (
	programBinarySizes = 0x1165
	programBinaries    = 0x1166
	programNumKernels  = 0x1167
	programKernelNames = 0x1168
	programBuildLog    = 0x1183
)

// Program is a program for its context's device.
type Program struct {
	object
	device uintptr
}

// NewProgram returns a program that is yet to be built.
func (c Context) NewProgram(source string) (Program, error) {
	var pinner goruntime.Pinner
	defer pinner.Unpin()
	chars := clib.CString(source)
	pinner.Pin(chars)
	var s status
	id := c.call(api.createProgramWithSource, c.id, 1, uintptr(unsafe.Pointer(&chars)), 0, uintptr(unsafe.Pointer(&s)))
	return Program{c.sibling(id), c.device}, s.err("clCreateProgramWithSource")
}

// LoadProgram undoes Binary. An executable must then be built. A damaged binary can crash the driver.
func (c Context) LoadProgram(binary []byte) (Program, error) {
	defer clib.GuardSignals()()
	var pinner goruntime.Pinner
	defer pinner.Unpin()
	first, size := unsafe.SliceData(binary), len(binary)
	pinner.Pin(first)
	var s, binaryStatus status
	id := c.call(api.createProgramWithBinary, c.id, 1, uintptr(unsafe.Pointer(&c.device)), uintptr(unsafe.Pointer(&size)),
		uintptr(unsafe.Pointer(&first)), uintptr(unsafe.Pointer(&binaryStatus)), uintptr(unsafe.Pointer(&s)))
	return Program{c.sibling(id), c.device}, s.err("clCreateProgramWithBinary")
}

// Binary returns the driver's own form of an object, a library or an executable.
func (p Program) Binary() ([]byte, error) {
	defer clib.GuardSignals()() // PoCL generates its machine code now
	q := &query{object: p.object, name: "clGetProgramInfo", fn: api.getProgramInfo}
	binary := make([]byte, one[int](q, programBinarySizes))
	if len(binary) == 0 {
		return nil, errors.Join(errors.New("the driver gives no binary"), q.err)
	}
	var pinner goruntime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&binary[0])
	ask(q, programBinaries, []uintptr{address(&binary[0])})
	return binary, q.err
}

// Release frees the program once its kernels are released.
func (p Program) Release() { p.release(api.releaseProgram) }

// Build compiles and links. After ErrBuild, Log says why.
func (p Program) Build(options string) error {
	defer clib.GuardSignals()()
	s := status(p.call(api.buildProgram, p.id, 1, uintptr(unsafe.Pointer(&p.device)), uintptr(unsafe.Pointer(clib.CString(options))), 0, 0))
	return s.buildErr("clBuildProgram")
}

// Compile makes the program an object, for Link. After ErrBuild, Log says why.
func (p Program) Compile(options string) error {
	defer clib.GuardSignals()()
	s := status(p.call(api.compileProgram, p.id, 1, uintptr(unsafe.Pointer(&p.device)), uintptr(unsafe.Pointer(clib.CString(options))), 0, 0, 0, 0, 0))
	return s.buildErr("clCompileProgram")
}

// Log returns what the compiler said during Build or Compile.
func (p Program) Log() (string, error) {
	q := &query{object: p.object, name: "clGetProgramBuildInfo", fn: api.getProgramBuildInfo, detail: []uintptr{p.device}}
	log := text(q, programBuildLog)
	return log, q.err
}

// KernelNames lists the kernels of a built program.
func (p Program) KernelNames() ([]string, error) {
	q := &query{object: p.object, name: "clGetProgramInfo", fn: api.getProgramInfo}
	if one[int](q, programNumKernels) == 0 { // NVIDIA crashes when asked to list none
		return nil, q.err
	}
	names := strings.FieldsFunc(text(q, programKernelNames), func(r rune) bool { return r == ';' })
	return names, q.err
}
