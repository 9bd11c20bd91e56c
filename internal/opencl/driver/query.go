package driver

import (
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"unsafe" // the driver writes answers through untyped pointers

	"github.com/starling-go/starling/internal/support/clib"
)

// query asks one of the clGet*Info functions about one object. It keeps the
// first error, so that a run of questions needs one check.
type query struct {
	object
	name string
	fn   clib.Func
	// detail is the device or argument index that some of the functions take after the object.
	detail []uintptr
	err    error
}

// ask fills answer, and returns the size in bytes of the whole answer.
func ask[T any](q *query, property uintptr, answer []T) int {
	if q.err != nil {
		return 0
	}
	var pinner goruntime.Pinner
	defer pinner.Unpin()
	first, size := unsafe.SliceData(answer), new(int)
	pinner.Pin(first)
	pinner.Pin(size)
	room := uintptr(len(answer)) * unsafe.Sizeof(*first)
	args := slices.Concat([]uintptr{q.id}, q.detail, []uintptr{property, room, address(first), address(size)})
	if s := status(q.call(q.fn, args...)); s != success {
		q.err = s.err(fmt.Sprintf("%s(%#x)", q.name, property))
		return 0
	}
	return *size
}

func one[T any](q *query, property uintptr) T {
	answer := make([]T, 1)
	ask(q, property, answer)
	return answer[0]
}

func list[T any](q *query, property uintptr) []T {
	var element T
	answer := make([]T, ask[T](q, property, nil)/int(unsafe.Sizeof(element)))
	if len(answer) > 0 {
		ask(q, property, answer)
	}
	return answer
}

func text(q *query, property uintptr) string {
	answer, _, _ := strings.Cut(string(list[byte](q, property)), "\x00")
	return strings.TrimSpace(answer)
}
