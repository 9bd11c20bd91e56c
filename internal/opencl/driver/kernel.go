package driver

import (
	"strings"
	"unsafe" // the driver takes names and returns statuses through pointers

	"github.com/starling-go/starling/internal/support/clib"
)

const (
	kernelNumArgs    = 0x1191
	kernelAttributes = 0x1195

	argAddressQualifier = 0x1196
	argAccessQualifier  = 0x1197
	argTypeQualifier    = 0x1199
	argTypeName         = 0x1198
	argName             = 0x119A

	kernelWorkGroupSize        = 0x11B0
	kernelCompileWorkGroupSize = 0x11B1
	kernelLocalMemSize         = 0x11B2
	kernelPreferredMultiple    = 0x11B3
	kernelPrivateMemSize       = 0x11B4
)

// Kernel is an entry point and the arguments last set on it.
type Kernel struct {
	object
	device uintptr
}

// NewKernel returns a kernel with arguments of its own, or ErrKernelName.
func (p Program) NewKernel(name string) (Kernel, error) {
	if strings.Contains(name, "\x00") { // C would see a shorter name
		return Kernel{}, ErrKernelName
	}
	var s status
	id := p.call(api.createKernel, p.id, uintptr(unsafe.Pointer(clib.CString(name))), uintptr(unsafe.Pointer(&s)))
	return Kernel{p.sibling(id), p.device}, s.err("clCreateKernel")
}

// Release frees the kernel once its launches have ended.
func (k Kernel) Release() { k.release(api.releaseKernel) }

// SetValue copies value to a parameter. Given for a pointer, it can crash the driver.
func (k Kernel) SetValue(index int, value []byte) error {
	f := newFrame()
	defer f.release()
	f.value = unsafe.SliceData(value)
	return f.call(k.object, api.setKernelArg, k.id, uintptr(index), uintptr(len(value)), address(f.value)).err("clSetKernelArg")
}

// SetBuffer points a parameter at b.
func (k Kernel) SetBuffer(index int, b Buffer) error { return k.setHandle(index, uintptr(b)) }

// SetImage gives a parameter an image.
func (k Kernel) SetImage(index int, image Image) error { return k.setHandle(index, image.id) }

// SetSampler gives a parameter a sampler.
func (k Kernel) SetSampler(index int, s Sampler) error { return k.setHandle(index, s.id) }

func (k Kernel) setHandle(index int, handle uintptr) error {
	f := newFrame()
	defer f.release()
	f.handle = handle
	return f.call(k.object, api.setKernelArg, k.id, uintptr(index), unsafe.Sizeof(handle), address(&f.handle)).err("clSetKernelArg")
}

// SetLocal gives a parameter local memory in each work-group.
func (k Kernel) SetLocal(index, bytes int) error {
	return k.callByValue(api.setKernelArg, k.id, uintptr(index), uintptr(bytes), 0).err("clSetKernelArg")
}

// Space is the address space of a parameter.
type Space uint32

// The address spaces. Values are private, and images are global.
const (
	Global   Space = 0x119B
	Local    Space = 0x119C
	Constant Space = 0x119D
	Private  Space = 0x119E
)

// Access is a parameter's access qualifier.
type Access uint32

// The access qualifiers. Only images and pipes have one.
const (
	ReadOnly  Access = 0x11A0
	WriteOnly Access = 0x11A1
	ReadWrite Access = 0x11A2
)

// Qualifiers is a set of a pointer's type qualifiers.
type Qualifiers uint64

// The type qualifiers.
const (
	Const Qualifiers = 1 << iota
	Restrict
	Volatile
	Pipe
)

// Param is a parameter as it was declared. Its Type has no qualifiers, and may be a typedef.
type Param struct {
	Name, Type string
	Space      Space
	Access     Access
	Qualifiers Qualifiers
}

// Params returns the kernel's parameters. The program must have been built with -cl-kernel-arg-info.
func (k Kernel) Params() ([]Param, error) {
	q := &query{object: k.object, name: "clGetKernelInfo", fn: api.getKernelInfo}
	params := make([]Param, one[uint32](q, kernelNumArgs))
	q.name = "clGetKernelArgInfo"
	q.fn = api.getKernelArgInfo
	for i := range params {
		q.detail = []uintptr{uintptr(i)}
		params[i] = Param{
			Name: text(q, argName), Type: text(q, argTypeName), Space: one[Space](q, argAddressQualifier),
			Access: one[Access](q, argAccessQualifier), Qualifiers: one[Qualifiers](q, argTypeQualifier),
		}
	}
	return params, q.err
}

// Needs is what a kernel asks of a launch and of its device.
type Needs struct {
	// Group is the reqd_work_group_size, or zero.
	Group [3]int
	// SafeGroup is a number of work-items that surely fit in a group. NVIDIA says 256 for kernels that can run 1024.
	SafeGroup                  int
	PreferredMultiple          int
	LocalMemory, PrivateMemory int64
}

// Attributes returns the attributes of a kernel that was built from source. They are garbage on Oclgrind.
func (k Kernel) Attributes() (string, error) {
	q := &query{object: k.object, name: "clGetKernelInfo", fn: api.getKernelInfo}
	attributes := text(q, kernelAttributes)
	return attributes, q.err
}

// Needs asks the driver what the kernel needs. The answer includes the local memory of any arguments that have been set.
func (k Kernel) Needs() (Needs, error) {
	q := &query{object: k.object, name: "clGetKernelWorkGroupInfo", fn: api.getKernelWorkGroupInfo, detail: []uintptr{k.device}}
	needs := Needs{
		Group:             one[[3]int](q, kernelCompileWorkGroupSize),
		SafeGroup:         one[int](q, kernelWorkGroupSize),
		LocalMemory:       one[int64](q, kernelLocalMemSize),
		PreferredMultiple: one[int](q, kernelPreferredMultiple),
		PrivateMemory:     one[int64](q, kernelPrivateMemSize),
	}
	return needs, q.err
}
