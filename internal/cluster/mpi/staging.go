package mpi

import (
	"math/bits"
	"unsafe" // C takes addresses

	"github.com/starling-go/starling/internal/support/clib"
)

const (
	smallestBlock = 256
	// maxSpare is the most bytes that are kept for reuse.
	maxSpare = 32 << 20
)

// staging is the only memory that MPI sends from or receives into. It comes from MPI's own allocator.
//
// On a network with RDMA, Open MPI, UCX and libfabric remember the physical pages behind each address that
// they have been given, and learn that pages have gone by hooking the C library's munmap and madvise. Go
// returns pages with system calls of its own, so a message in Go's heap could use pages that were there before.
type staging struct {
	library *Library
	// spare has the free blocks, by their size.
	spare map[int][][]byte
	// spareBytes and takenBytes count whole blocks.
	spareBytes, takenBytes int
}

// take returns n bytes, whose contents are left from an earlier message.
func (s *staging) take(n int) []byte {
	size := 1 << bits.Len(uint(max(n, smallestBlock)-1))
	s.takenBytes += size
	if blocks := s.spare[size]; len(blocks) > 0 {
		last := len(blocks) - 1
		s.spare[size] = blocks[:last]
		s.spareBytes -= size
		return blocks[last][:n]
	}
	var start uintptr
	s.library.allocMem.Call(uintptr(size), s.library.noInfo, uintptr(unsafe.Pointer(&start)))
	if start == 0 { // an application may have told MPI to return this error, which is not the communicator's
		panic("starling: MPI is out of memory")
	}
	return unsafe.Slice(clib.Pointer[byte](start), size)[:n]
}

// copyOf returns a block that holds some bytes.
func (s *staging) copyOf(bytes []byte) []byte {
	block := s.take(len(bytes))
	copy(block, bytes)
	return block
}

// release takes a block back.
func (s *staging) release(block []byte) {
	size := cap(block)
	s.takenBytes -= size
	if s.spareBytes+size > maxSpare {
		s.library.freeMem.Call(address(block))
		return
	}
	s.spare[size] = append(s.spare[size], block)
	s.spareBytes += size
}

// close frees the spare blocks.
func (s *staging) close() {
	for _, blocks := range s.spare {
		for _, block := range blocks {
			s.library.freeMem.Call(address(block))
		}
	}
}

// address returns a block's address. It stays valid, because Go does not manage that memory.
func address(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }
