package compile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// Options has the fields of opencl.Options, which documents them. A saved binary holds them by name, in JSON.
type Options struct {
	Defines                  map[string]string
	Language                 string
	SinglePrecisionConstants bool
	FlushToZero              bool
	PreciseDivSqrt           bool
	NoOptimization           bool
	MultiplyAdd              bool
	NoSignedZeros            bool
	UnsafeMath               bool
	FiniteMath               bool
	FastMath                 bool
	UniformGroups            bool
	NoSubgroupProgress       bool
	Debug                    bool
	NoWarnings               bool
	WarningsAsErrors         bool
	Raw                      []string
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

// flags returns the command-line form of every option but Defines.
func (o *Options) flags() []string {
	var flags []string
	for _, option := range []struct {
		set  bool
		flag string
	}{
		{o.Language != "", languageFlag + o.Language},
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

// check refuses options that are wrong on any device. The preprocessor's options must already have left Raw.
func (o *Options) check() error {
	switch {
	case !slices.Contains([]string{"", "CL1.1", "CL1.2", "CL2.0", "CL3.0"}, o.Language):
		return fmt.Errorf("the Language %q is none of CL1.1, CL1.2, CL2.0 and CL3.0", o.Language)
	case o.NoWarnings && o.WarningsAsErrors:
		return errors.New("the options NoWarnings and WarningsAsErrors exclude each other")
	case o.PreciseDivSqrt && (o.FastMath || o.UnsafeMath):
		return errors.New("the option PreciseDivSqrt promises an accuracy that FastMath and UnsafeMath give up")
	}
	for _, word := range o.Raw {
		if reason := o.rawOptionFault(word); reason != "" {
			return fmt.Errorf("the raw option %q cannot be used: %s", word, reason)
		}
	}
	return nil
}

func (o *Options) rawOptionFault(word string) string {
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
func (o Options) flagsFor(d *driver.Device) ([]string, error) {
	switch {
	case o.Language != "" && !slices.Contains(d.Languages, o.Language):
		return nil, fmt.Errorf("%s lacks the Language %s: it has %s", d.Name, o.Language, strings.Join(d.Languages, ", "))
	case o.PreciseDivSqrt && !d.RoundedDivision:
		return nil, fmt.Errorf("%s cannot round division and square roots correctly, as PreciseDivSqrt asks", d.Name)
	case o.NoSubgroupProgress && !d.Has("cl_khr_subgroups"):
		return nil, fmt.Errorf("%s lacks cl_khr_subgroups, which NoSubgroupProgress needs", d.Name)
	case o.SinglePrecisionConstants && d.Platform == driver.Oclgrind:
		return nil, fmt.Errorf("%s would ignore SinglePrecisionConstants, and compute something else", d.Name)
	}
	o.Debug = o.Debug && d.Platform != driver.Oclgrind // it always has the information, and refuses the flag
	// Other devices assume it anyway, and NVIDIA's compiler does not know the flag.
	o.UniformGroups = o.UniformGroups && d.NonUniformGroups && d.Platform != driver.NVIDIA
	return o.flags(), nil
}
