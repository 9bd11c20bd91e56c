package engine

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"unsafe" // alignment is a question about addresses

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/coherence"
)

// PageLocked returns zeroed pages of Go's heap that hold n elements, or none if those take no room.
// Drivers lock whole pages, so no other object may share one.
func (rt *Runtime) PageLocked(elem reflect.Type, n int) (memory []byte, release func(), err error) {
	size, page := int(elem.Size()), os.Getpagesize()
	switch pointer := abi.PointerIn(elem); {
	case rt.closed.Load():
		return nil, nil, rt.whyClosed()
	case pointer != nil:
		return nil, nil, fmt.Errorf("no device can use elements that hold a pointer (%v)", pointer)
	case n < 0:
		return nil, nil, fmt.Errorf("the length is %d", n)
	case n == 0 || size == 0:
		return nil, func() {}, nil
	case n > (math.MaxInt-2*page)/size:
		return nil, nil, fmt.Errorf("%d elements of %d bytes are more than can be addressed", n, size)
	}
	bytes := (n*size + page - 1) / page * page
	if err := coherence.FitsHost(bytes + page); err != nil {
		return nil, nil, err
	}
	memory = make([]byte, bytes+page)
	skip := -uintptr(unsafe.Pointer(&memory[0])) % uintptr(page)
	memory = memory[skip:][:bytes]
	release, err = rt.devices.PageLock(memory, &rt.book)
	return memory, release, err
}
