package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/opencl/cl"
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

const (
	languageFlag         = "-cl-std="
	uniformGroupsFlag    = "-cl-uniform-work-group-size"
	noWarningsFlag       = "-w"
	warningsAsErrorsFlag = "-Werror"
	libraryFlag          = "-create-library"
)

// linkerFlags are the options that the specification also allows in a link. Each only permits something.
var linkerFlags = []string{
	"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math",
}

// flags renders all but Defines.
func (o *Options) flags() []string {
	var flags []string
	for _, option := range []struct {
		set  bool
		flag string
	}{
		{o.Language != "", languageFlag + string(o.Language)},
		{o.SinglePrecisionConstants, "-cl-single-precision-constant"},
		{o.FlushToZero, "-cl-denorms-are-zero"},
		{o.PreciseDivSqrt, "-cl-fp32-correctly-rounded-divide-sqrt"},
		{o.NoOptimization, "-cl-opt-disable"},
		{o.MultiplyAdd, "-cl-mad-enable"},
		{o.NoSignedZeros, "-cl-no-signed-zeros"},
		{o.UnsafeMath, "-cl-unsafe-math-optimizations"},
		{o.FiniteMath, "-cl-finite-math-only"},
		{o.FastMath, "-cl-fast-relaxed-math"},
		{o.UniformGroups, uniformGroupsFlag},
		{o.NoSubgroupProgress, "-cl-no-subgroup-ifp"},
		{o.Debug, "-g"},
		{o.NoWarnings, noWarningsFlag},
		{o.WarningsAsErrors, warningsAsErrorsFlag},
	} {
		if option.set {
			flags = append(flags, option.flag)
		}
	}
	return append(flags, o.Raw...)
}

// check finds what is wrong on any device, once the preprocessor's options have left Raw.
func (o *Options) check() error {
	switch {
	case !slices.Contains([]Language{"", CL11, CL12, CL20, CL30}, o.Language):
		return fmt.Errorf("the Language %q is none of CL1.1, CL1.2, CL2.0 and CL3.0", o.Language)
	case o.NoWarnings && o.WarningsAsErrors:
		return errors.New("the options NoWarnings and WarningsAsErrors exclude each other")
	case o.PreciseDivSqrt && (o.FastMath || o.UnsafeMath):
		return errors.New("the option PreciseDivSqrt promises an accuracy that FastMath and UnsafeMath give up")
	}
	for _, word := range o.Raw {
		if reason := o.objection(word); reason != "" {
			return fmt.Errorf("the raw option %q cannot be used: %s", word, reason)
		}
	}
	return nil
}

func (o *Options) objection(word string) string {
	switch {
	case word == "" || strings.ContainsAny(word, " \t\r\n\v\f\x00"):
		return "each must be one word"
	case word == "-cl-strict-aliasing":
		return "OpenCL 1.1 removed it"
	case word == libraryFlag:
		return "Program.Library makes a library"
	case word == "-enable-link-options":
		return "a library keeps the options that it was compiled with"
	case strings.HasPrefix(word, languageFlag) && o.Language != "":
		return "Language is set too"
	case strings.HasPrefix(word, "@"), slices.ContainsFunc(otherIncludeFlags, func(flag string) bool { return strings.HasPrefix(word, flag) }):
		return "the cache could not see the files that it reads, so use -I or -include"
	}
	return ""
}

var otherIncludeFlags = []string{"-iquote", "-idirafter", "-imacros", "-iwithprefix", "--include", "--imacros"}

// flagsFor renders the options for a device, or says what it lacks. PoCL 3 would accept any language.
func (o Options) flagsFor(d *cl.Device) ([]string, error) {
	switch {
	case o.Language != "" && !slices.Contains(d.Languages, string(o.Language)):
		return nil, fmt.Errorf("%s lacks the Language %s: it has %s", d.Name, o.Language, strings.Join(d.Languages, ", "))
	case o.PreciseDivSqrt && !d.RoundedDivision:
		return nil, fmt.Errorf("%s cannot round division and square roots correctly, as PreciseDivSqrt asks", d.Name)
	case o.NoSubgroupProgress && !d.Has("cl_khr_subgroups"):
		return nil, fmt.Errorf("%s lacks cl_khr_subgroups, which NoSubgroupProgress needs", d.Name)
	case o.SinglePrecisionConstants && d.Platform == cl.Oclgrind:
		return nil, fmt.Errorf("%s would ignore SinglePrecisionConstants, and compute something else", d.Name)
	}
	o.Debug = o.Debug && d.Platform != cl.Oclgrind // it always has the information, and refuses the flag
	// Other devices assume it anyway, and NVIDIA's compiler does not know the flag.
	o.UniformGroups = o.UniformGroups && d.NonUniformGroups && d.Platform != cl.NVIDIA
	return o.flags(), nil
}
