package cuda

import (
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/kernel/source"
)

// CXXOptions are NVRTC's, for CUDA C++. It has no Restrict, because that option
// would stay on for every later program: declare the parameters __restrict__.
type CXXOptions struct {
	_ struct{}
	// Dialect is CXX17 by default.
	Dialect Dialect
	// Defines holds macros. An empty value defines one as 1.
	Defines map[string]string
	// Undefines cancels macros that the compiler or Defines would set.
	Undefines []string
	// IncludePaths are folders of the operating system, searched after Files.Include.
	IncludePaths []string
	// PreIncludes are headers to include at the top of each source.
	PreIncludes []string
	// NoSourceFolder stops the search for a header in the folder of the file that includes it.
	NoSourceFolder bool

	// FastMath uses approximate functions, and changes the defaults of the next three.
	FastMath bool
	// FlushToZero (by default off), PreciseSqrt and PreciseDiv (on) concern single precision.
	FlushToZero, PreciseSqrt, PreciseDiv Switch
	// FMA fuses multiplications with additions, and is on by default.
	FMA Switch
	// MaxRegisters limits those of a thread, from 1 to 255.
	MaxRegisters int
	// ExtraVectorization lets the optimiser vectorise more eagerly.
	ExtraVectorization bool

	// Debug adds full debug information, and turns optimisation off. OptimizedDebug
	// adds what optimisation allows, and LineInfo only line numbers. Set at most one.
	Debug, OptimizedDebug, LineInfo bool

	// Relocatable compiles for linking, as a program of several parts always is.
	Relocatable bool
	// ExtensibleWholeProgram declares the device runtime's functions without making the code relocatable.
	ExtensibleWholeProgram bool
	// LTO optimises across sources when they are linked.
	LTO bool

	// Int128 allows __int128.
	Int128 bool
	// DefaultDevice takes a function with no execution space to be __device__.
	DefaultDevice bool
	// Minimal leaves out textures, surfaces and the device runtime, and compiles sooner.
	Minimal bool
	// NoMoveForward and NoInitializerList leave out the built-in std::move,
	// std::forward and std::initializer_list.
	NoMoveForward, NoInitializerList bool
	// KeepStackLimit stops NVRTC from raising the process's stack limit while it compiles.
	KeepStackLimit bool
	// SyntaxOnly makes no code, so it suits only [Program.Build] and [Program.Compile].
	SyntaxOnly bool

	// InliningRemarks logs each function that is inlined.
	InliningRemarks bool
	// NoWarnings silences them all.
	NoWarnings bool
	// ErrorNumbers shows each warning's number, and is on by default.
	ErrorNumbers Switch
	// Suppress, Warn and Error set the severity of diagnostics, by number.
	Suppress, Warn, Error []int

	// Raw may pass options on with --ptxas-options, which join [PTXOptions].
	Raw []string
}

// Dialect is a version of C++. The default is CXX17.
type Dialect string

// The dialects.
const (
	CXX03 Dialect = "c++03"
	CXX11 Dialect = "c++11"
	CXX14 Dialect = "c++14"
	CXX17 Dialect = "c++17"
	CXX20 Dialect = "c++20"
)

func (o *CXXOptions) render() *rendering {
	r := &rendering{owner: "CXX", on: "true", off: "false"}
	r.choice("Dialect", string(o.Dialect), "std", string(CXX03), string(CXX11), string(CXX14), string(CXX17), string(CXX20))
	o.renderMacros(r)
	r.flag(o.NoSourceFolder, flags.NoSourceFolder)

	r.flag(o.FastMath, "use_fast_math")
	r.toggle("FlushToZero", o.FlushToZero, "ftz")
	r.toggle("PreciseSqrt", o.PreciseSqrt, "prec-sqrt")
	r.toggle("PreciseDiv", o.PreciseDiv, "prec-div")
	r.toggle("FMA", o.FMA, "fmad")
	r.registers("MaxRegisters", o.MaxRegisters, flags.MaxRegisters)
	r.flag(o.ExtraVectorization, "extra-device-vectorization")

	if o.OptimizedDebug && (o.Debug || o.LineInfo) {
		r.refuse("OptimizedDebug", "set only one of it, Debug and LineInfo")
	}
	r.flag(o.Debug || o.OptimizedDebug, flags.Debug)
	r.flag(o.OptimizedDebug, flags.Optimize+"=on")
	r.flag(o.LineInfo, flags.LineInfo)

	r.flag(o.Relocatable, flags.Relocatable+"=true")
	r.flag(o.ExtensibleWholeProgram, flags.WholeProgram)
	r.flag(o.LTO, flags.LTO)

	r.flag(o.Int128, "device-int128")
	r.flag(o.DefaultDevice, "device-as-default-execution-space")
	r.flag(o.Minimal, "minimal")
	r.flag(o.NoMoveForward, "builtin-move-forward=false")
	r.flag(o.NoInitializerList, "builtin-initializer-list=false")
	r.flag(o.KeepStackLimit, "modify-stack-limit=false")
	r.flag(o.SyntaxOnly, flags.SyntaxOnly)
	o.renderDiagnostics(r)
	return r
}

func (o *CXXOptions) renderMacros(r *rendering) {
	defines, err := source.Defines(o.Defines)
	if err != nil {
		r.refuse("Defines", "%v", err)
	}
	for _, define := range defines {
		r.add("define-macro", define)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(o.Undefines))) {
		if source.CheckMacro(name) != nil || strings.Contains(name, "(") {
			r.refuse("Undefines", "%q cannot be the name of a macro", name)
		}
		r.add("undefine-macro", name)
	}
	if slices.Contains(o.IncludePaths, "") {
		r.refuse("IncludePaths", `a path is empty: write "." for the current folder`)
	}
}

func (o *CXXOptions) renderDiagnostics(r *rendering) {
	r.flag(o.InliningRemarks, flags.Remarks+"=inline")
	r.flag(o.NoWarnings, "disable-warnings")
	r.flag(o.ErrorNumbers == On, "display-error-number")
	r.flag(o.ErrorNumbers == Off, "no-display-error-number")
	if o.ErrorNumbers > Off {
		r.refuse("ErrorNumbers", "%d is neither On nor Off", o.ErrorNumbers)
	}
	for _, severity := range []struct {
		field   string
		numbers []int
	}{{"Suppress", o.Suppress}, {"Warn", o.Warn}, {"Error", o.Error}} {
		for _, number := range slices.Compact(slices.Sorted(slices.Values(severity.numbers))) {
			if number < 1 {
				r.refuse(severity.field, "%d is not the number of a diagnostic", number)
			}
			r.add("diag-"+strings.ToLower(severity.field), strconv.Itoa(number))
		}
	}
}
