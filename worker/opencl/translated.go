package opencl

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/compile"
)

// translatedSource silences warnings, because nobody could act on one in generated code.
// Fast maths keeps NaNs and infinities, so that a kernel's tests for them go on working.
func translatedSource(text string, fastMath bool) (device.Source, error) {
	options := compile.Options{NoWarnings: true, PreciseDivSqrt: !fastMath, MultiplyAdd: fastMath}
	return compile.NewSource(&compile.Request{Text: text, Options: options, Generated: true})
}
