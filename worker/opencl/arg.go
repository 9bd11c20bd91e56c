package opencl

import (
	"fmt"
	"math"
	"reflect"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Arg is local memory, an image or a sampler, for a hook to pass to
// [codelet.Launch.Args]. If it is wrong, the task fails with the reason.
type Arg spec.OpaqueSpecial

func newArg(s spec.Special) Arg { return Arg(spec.SealSpecial(s)) }

// localBytes is the detail of an Arg from Local.
type localBytes int

// Local gives a __local pointer n elements of type T in each work-group. They start undefined.
func Local[T any](n int) Arg {
	t := reflect.TypeFor[T]()
	size := max(1, int(t.Size()))
	if n < 0 || n > math.MaxInt32/size {
		return newArg(spec.Special{Err: fmt.Errorf("local memory cannot hold %d of %v", n, t)})
	}
	// Drivers refuse no bytes.
	return newArg(spec.Special{Argument: abi.Argument{Kind: abi.Local, Type: t}, Detail: localBytes(max(n, 1) * size)})
}

// matchesKind reports whether the Detail of a device.Arg is of the kind that a parameter takes.
func matchesKind(detail any, p *abi.Param) bool {
	switch detail := detail.(type) {
	case localBytes:
		return p.Kind == abi.Local
	case Sampling:
		return p.Kind == abi.Sampler
	case *imageUse:
		return p.Kind == abi.Image && p.Dims == detail.shape.Dims
	}
	return detail == nil && (p.Kind == abi.Value || p.Kind == abi.Pointer)
}

// setSpecial sets local memory or a sampler. Images belong to a stream, so bindImages sets those.
func (f *function) setSpecial(index int, detail any) error {
	switch detail := detail.(type) {
	case localBytes:
		return f.handle.SetLocal(index, int(detail))
	case Sampling:
		sampler, err := f.context.sampler(detail)
		if err != nil {
			return err
		}
		return f.handle.SetSampler(index, sampler)
	}
	return nil
}

// checkLocalMemory refuses a launch that needs too much local memory. PoCL's own check would end the process.
func (f *function) checkLocalMemory(args []device.Arg) error {
	total := f.kernel.Needs.LocalMemory
	for i, arg := range args {
		if bytes, isLocal := arg.Detail.(localBytes); isLocal {
			align := int64(max(1, f.kernel.Parameters[i].Type.Align))
			total = (total+align-1)/align*align + int64(bytes)
		}
	}
	if has := f.context.device.LocalMemory; total > has {
		return fmt.Errorf("with its arguments it needs %d bytes of local memory, and the device has %d", total, has)
	}
	return nil
}
