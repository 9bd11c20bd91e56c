package driver

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
)

const (
	memoryHost   = 1
	memoryDevice = 2
)

// boxCopy is CUDA_MEMCPY3D, or CUDA_MEMCPY3D_PEER if the sides have contexts.
type boxCopy struct {
	src, dst             boxSide
	width, height, depth int
}

type boxSide struct {
	_                        [4]int // x, y, z and level of detail
	memoryType               int32
	host, device, _, context uintptr
	pitch, rowsInEachPlane   int
}

func side(p device.Place) boxSide {
	s := boxSide{memoryType: memoryDevice, device: uintptr(p.Mem) + uintptr(p.Offset)}
	if p.Host != nil {
		s = boxSide{memoryType: memoryHost, host: HostAddress(p.Host[p.Offset:])}
	}
	s.pitch = p.RowStride
	s.rowsInEachPlane = p.PlaneStride / p.RowStride
	return s
}

// MaxPitch is CU_DEVICE_ATTRIBUTE_MAX_PITCH: the longest distance between the rows of a box.
const MaxPitch = math.MaxInt32

// Copy copies a box. A side on the host must be page-locked.
func (s *Stream) Copy(dst, src device.Place) error {
	from, to := side(src), side(dst)
	if dst.Host == nil && src.Host == nil && dst.Contiguous() && src.Contiguous() { // which has no pitch to limit
		return check("cuMemcpyDtoDAsync", s.call(cuMemcpyDtoDAsync, to.device, from.device, uintptr(src.Len()), s.handle))
	}
	s.box = boxCopy{from, to, src.Size[2], src.Size[1], src.Size[0]}
	defer runtime.KeepAlive(s)
	return check("cuMemcpy3DAsync", s.call(cuMemcpy3DAsync, uintptr(unsafe.Pointer(&s.box)), s.handle))
}
