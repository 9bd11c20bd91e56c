package coherence

import (
	"reflect"
	"sync"
	"unsafe" // a View's memory is untyped

	"github.com/starling-go/starling/internal/memory/box"
)

// scratch recycles the host memory of one task's scratch, which no device ever writes back.
type scratch struct {
	// spare has the hostBlocks of tasks that have ended, in any group.
	spare  *sync.Pool
	tenant uint64
	block  *hostBlock
}

// hostBlock is a slice of elements, and the ID of the group that has used it last.
type hostBlock struct {
	elements reflect.Value
	tenant   uint64
}

// InitScratch describes memory that has no contents, for a task of the group with the ID tenant. On the host it comes from spare.
func (r *Root) InitScratch(domain *Domain, elem reflect.Type, layout box.Layout, spare *sync.Pool, tenant uint64) {
	r.Init(domain, elem, layout, nil)
	r.shared.scratch = scratch{spare: spare, tenant: tenant}
}

// take returns memory for root that shows nothing of another group's.
func (s *scratch) take(root *Buffer) unsafe.Pointer {
	s.block, _ = s.spare.Get().(*hostBlock)
	if s.block == nil {
		s.block = &hostBlock{elements: root.newElements()}
	} else if s.block.tenant != s.tenant {
		s.block.elements.Clear() // by its type, for it may hold pointers
	}
	s.block.tenant = s.tenant
	return s.block.elements.UnsafePointer()
}

func (s *scratch) giveBack() {
	if s.block != nil {
		s.spare.Put(s.block)
		s.block = nil
	}
}
