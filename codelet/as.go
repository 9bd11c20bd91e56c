package codelet

import (
	"fmt"
	"reflect"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// Recast is a buffer with another element type, for a hook to pass to [Launch.Args].
// If it is wrong, the task fails with the reason.
type Recast spec.OpaqueSpecial

// As passes the bytes of one of a task's accesses, unchanged, as elements of type T:
// As[int8](a.Pixels) gives a buffer of bytes to a pointer to char. T is checked
// against the kernel's parameter, and the data must be a whole number of T. If T
// has another size than the data's elements, the hook must also give the range.
func As[T any](buffer Access) Recast {
	var mode access.Mode
	var elem reflect.Type
	if buffer != nil {
		mode, elem = access.Describe(reflect.TypeOf(buffer))
	}
	if mode == 0 {
		return Recast(spec.SealSpecial(spec.Special{Err: fmt.Errorf("codelet.As takes one of the task's accesses, and was given %T", buffer)}))
	}
	argument := spec.Argument(reflect.TypeFor[T](), mode)
	argument.Stored = elem
	return Recast(spec.SealSpecial(spec.Special{Argument: argument, Handle: access.HandleIn(reflect.ValueOf(buffer))}))
}
