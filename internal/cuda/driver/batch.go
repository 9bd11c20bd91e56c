package driver

import (
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

// cuMemcpyBatchAsync is 0 before CUDA 13.0.
var cuMemcpyBatchAsync clib.Func

// HasBatches reports whether the driver has the call that CopyBatch needs.
func HasBatches() bool { return cuMemcpyBatchAsync != 0 }

// sourceInStreamOrder is CU_MEMCPY_SRC_ACCESS_ORDER_STREAM.
const sourceInStreamOrder = 1

// Batch is copies between device memory and page-locked memory. It must be on the heap. The zero value is empty.
type Batch struct {
	dsts, srcs, sizes []uintptr
	// attributes is CUmemcpyAttributes, and firstCopy is the index from which they apply.
	attributes [6]uint32
	firstCopy  uintptr
}

// Upload adds a copy to the device.
func (b *Batch) Upload(dst uintptr, src []byte) { b.add(dst, HostAddress(src), len(src)) }

// Download adds a copy from the device.
func (b *Batch) Download(dst []byte, src uintptr) { b.add(HostAddress(dst), src, len(dst)) }

func (b *Batch) add(dst, src uintptr, bytes int) {
	b.dsts = append(b.dsts, dst)
	b.srcs = append(b.srcs, src)
	b.sizes = append(b.sizes, uintptr(bytes))
}

// CopyBatch enqueues a batch that is not empty, and empties it.
func (s *Stream) CopyBatch(b *Batch) error {
	b.attributes[0] = sourceInStreamOrder
	first := func(list []uintptr) uintptr { return uintptr(unsafe.Pointer(&list[0])) }
	result := s.call(cuMemcpyBatchAsync, first(b.dsts), first(b.srcs), first(b.sizes), uintptr(len(b.sizes)),
		uintptr(unsafe.Pointer(&b.attributes)), uintptr(unsafe.Pointer(&b.firstCopy)), 1, s.handle)
	b.dsts = b.dsts[:0]
	b.srcs = b.srcs[:0]
	b.sizes = b.sizes[:0]
	return check("cuMemcpyBatchAsync", result)
}
