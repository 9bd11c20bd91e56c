package compile

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// generatedFor adapts a generated unit to a device. Its PreciseDivSqrt stands for all of Go's arithmetic.
func (u unit) generatedFor(d *driver.Device) (*unit, error) {
	switch {
	case !d.Has("cl_khr_int64_base_atomics"):
		return nil, fmt.Errorf("%w: %s lacks the 64-bit atomics that a kernel in Go needs: give the codelet an opencl.Kernel to use it", errors.ErrUnsupported, d.Name)
	case !u.Options.PreciseDivSqrt:
	case d.Platform == driver.Oclgrind: // it computes as the host does, but does not say so
		u.Options.PreciseDivSqrt = false
	case !d.RoundedDivision && d.Denormals && d.Has("cl_khr_fp64"):
		u.Options.PreciseDivSqrt = false
		u.Text = "#define GO_ROUNDS_IN_DOUBLES\n" + u.Text
	case !d.RoundedDivision || !d.Denormals:
		return nil, fmt.Errorf("%w: %s cannot compute with float32 exactly as Go does: add fastmath to the kernel's directive to use it", errors.ErrUnsupported, d.Name)
	}
	return &u, nil
}
