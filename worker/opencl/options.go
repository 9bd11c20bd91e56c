package opencl

import (
	"github.com/starling-go/starling/internal/opencl/compile"
)

// Language is a version of OpenCL C. The zero value is the driver's default.
type Language string

// The versions of OpenCL C.
const (
	CL11 Language = "CL1.1"
	CL12 Language = "CL1.2"
	CL20 Language = "CL2.0"
	CL30 Language = "CL3.0"
)

// Options adjusts the compiler. The zero value is its default.
type Options struct {
	_ struct{}
	// Defines holds macros, such as "N" or "MAX(a, b)". A value is one line of
	// any text. An empty one is 1, as with -D.
	Defines map[string]string
	// Language must be one that the device lists.
	Language Language

	// SinglePrecisionConstants makes 1.0 a float.
	SinglePrecisionConstants bool
	// FlushToZero lets the device flush denormal numbers to zero.
	FlushToZero bool
	// PreciseDivSqrt rounds a float's division and square root correctly. The device must support it.
	PreciseDivSqrt bool

	// NoOptimization turns the optimiser off.
	NoOptimization bool
	// MultiplyAdd lets a*b+c be computed less accurately.
	MultiplyAdd bool
	// NoSignedZeros lets the compiler ignore the sign of zero.
	NoSignedZeros bool
	// UnsafeMath lets it break IEEE 754, and implies MultiplyAdd and NoSignedZeros.
	UnsafeMath bool
	// FiniteMath lets it assume that there is no NaN or infinity.
	FiniteMath bool
	// FastMath implies UnsafeMath and FiniteMath, and allows less accurate functions.
	FastMath bool
	// UniformGroups lets it assume that the group size divides the range, as it always does in Starling.
	UniformGroups bool
	// NoSubgroupProgress says that no sub-group waits for another. The device must have sub-groups.
	NoSubgroupProgress bool

	// Debug adds debugging information.
	Debug bool
	// NoWarnings and WarningsAsErrors exclude each other.
	NoWarnings, WarningsAsErrors bool

	// Raw holds more options, one to a string, which are not checked
	// against the device. Starling itself carries out -D, -U, -I, -isystem and -include.
	Raw []string
}

func (o *Options) request() compile.Options {
	return compile.Options{
		Defines:                  o.Defines,
		Language:                 string(o.Language),
		SinglePrecisionConstants: o.SinglePrecisionConstants,
		FlushToZero:              o.FlushToZero,
		PreciseDivSqrt:           o.PreciseDivSqrt,
		NoOptimization:           o.NoOptimization,
		MultiplyAdd:              o.MultiplyAdd,
		NoSignedZeros:            o.NoSignedZeros,
		UnsafeMath:               o.UnsafeMath,
		FiniteMath:               o.FiniteMath,
		FastMath:                 o.FastMath,
		UniformGroups:            o.UniformGroups,
		NoSubgroupProgress:       o.NoSubgroupProgress,
		Debug:                    o.Debug,
		NoWarnings:               o.NoWarnings,
		WarningsAsErrors:         o.WarningsAsErrors,
		Raw:                      o.Raw,
	}
}
