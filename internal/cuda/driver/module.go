package driver

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

const (
	jitErrorLog     = 5
	jitErrorLogSize = 6
)

// Values of CUfunction_attribute.
const (
	attributeMaxThreads       = 0
	attributeShared           = 1
	attributeLocal            = 3
	attributeRegisters        = 4
	attributeMaxDynamicShared = 8
)

// Module is code loaded into a context.
type Module uintptr

// LoadModule loads a cubin, or compiles and loads PTX. The log explains a failure to compile.
func LoadModule(image []byte) (module Module, log string, err error) {
	defer clib.GuardSignals()()
	buffer := make([]byte, 64<<10)
	// Pinned because its address travels inside an array of integers.
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&buffer[0])
	options := [...]int32{jitErrorLog, jitErrorLogSize}
	values := [...]uintptr{uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer) - 1)}

	terminated := slices.Concat(image, []byte{0})
	result := cuModuleLoadDataEx.Call(uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&terminated[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	return module, clib.GoString(&buffer[0]), check("cuModuleLoadDataEx", result)
}

// Unload frees the module and its functions.
func (m Module) Unload() { cuModuleUnload.Call(uintptr(m)) }

// Function is a kernel in a Module.
type Function struct {
	// MaxThreads is the largest block that the kernel's registers allow.
	MaxThreads int
	// Shared is for a block, without what a launch adds. Local and Registers are for a thread.
	Shared, Local, Registers int
	// DynamicShared is what a launch may add without a call of AllowShared.
	DynamicShared int

	handle uintptr
}

// Function finds a kernel and finishes loading it, which the driver would leave to the first launch.
func (m Module) Function(symbol string) (Function, error) {
	var handle uintptr
	result := cuModuleGetFunction.Call(uintptr(unsafe.Pointer(&handle)), uintptr(m), uintptr(unsafe.Pointer(clib.CString(symbol))))
	if err := check("cuModuleGetFunction", result); err != nil {
		return Function{}, err
	}
	if cuFuncLoad != 0 {
		if err := check("cuFuncLoad", cuFuncLoad.Call(handle)); err != nil {
			return Function{}, err
		}
	}
	f := Function{handle: handle}
	for attribute, field := range map[uintptr]*int{
		attributeMaxThreads: &f.MaxThreads, attributeShared: &f.Shared, attributeLocal: &f.Local,
		attributeRegisters: &f.Registers, attributeMaxDynamicShared: &f.DynamicShared,
	} {
		value, err := f.attribute(attribute)
		if err != nil {
			return Function{}, err
		}
		*field = value
	}
	return f, nil
}

func (f *Function) attribute(which uintptr) (int, error) {
	var value int32
	result := cuFuncGetAttribute.Call(uintptr(unsafe.Pointer(&value)), which, f.handle)
	return int(value), check("cuFuncGetAttribute", result)
}

// AllowShared sets the most dynamic shared memory that a launch may ask for. It
// holds for every Function of the same kernel in the same Module.
func (f *Function) AllowShared(bytes int) error {
	err := check("cuFuncSetAttribute", cuFuncSetAttribute.Call(f.handle, attributeMaxDynamicShared, uintptr(bytes)))
	if err == nil {
		f.DynamicShared = bytes
	}
	return err
}

// Global returns the address of a variable.
func (m Module) Global(symbol string) (uintptr, error) {
	var address, size uint64
	result := cuModuleGetGlobal.Call(uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(&size)),
		uintptr(m), uintptr(unsafe.Pointer(clib.CString(symbol))))
	return uintptr(address), check("cuModuleGetGlobal", result)
}
