package compile

import (
	"fmt"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// generatedFor adapts a generated unit to a device. Its PreciseDivSqrt stands for all of Go's arithmetic.
func (u unit) generatedFor(d *driver.Device) (*unit, error) {
	switch {
	case !u.Options.PreciseDivSqrt:
	case d.Platform == driver.Oclgrind: // it computes as the host does, but does not say so
		u.Options.PreciseDivSqrt = false
	case !d.RoundedDivision || !d.Denormals:
		return nil, fmt.Errorf("%s cannot compute with float32 exactly as Go does: add fastmath to the kernel's directive to use it", d.Name)
	}
	return &u, nil
}
