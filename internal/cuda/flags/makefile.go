package flags

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Users paste the options that their makefiles give nvcc. Most of those that NVRTC lacks cannot change device code,
// so they are dropped. The rest are in NVCCOnly.

// NVCCOnly are the options that affect device code, and that NVRTC does not have.
var NVCCOnly = []string{
	"ftemplate-depth", "ftemplate-backtrace-limit", "keep-device-functions", "source-in-ptx",
	"no-host-device-initializer-list", "no-host-device-move-forward",
}

// NVCCAlways are the options that nvcc gets unasked. Device code may call std::min under NVRTC, so it must under nvcc.
var NVCCAlways = []string{"expt-relaxed-constexpr", "extended-lambda"}

var (
	// withoutEffect concern the host's code, nvcc's own files and steps, or only what it prints.
	withoutEffect = strings.Fields(`optimize debug g profile pg no-exceptions noeh shared x m machine m64 pthread fPIC
		compile c cubin ptx fatbin output-file o output-directory odir M MM MD MMD MF MP MT keep keep-dir save-temps
		compiler-bindir ccbin allow-unsupported-compiler use-local-env cudart cudadevrt default-stream threads t
		forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts
		static-global-template-stub device-entity-has-hidden-visibility compress-mode no-compress
		verbose v resource-usage res-usage expt-extended-lambda`)
	// joinedWithoutEffect matches -O3, a library and its folder, and nvcc's warnings.
	joinedWithoutEffect = regexp.MustCompile(`^(O\d?$|[lL]|W)`)

	// forHostTools pass options on to a tool that makes no device code.
	forHostTools = []string{"Xlinker", "linker-options", "Xarchive", "archive-options", "Xfatbin"}
	// forFrontEnds pass options on to a tool that also reads the device code, so only a harmless one may be dropped.
	forFrontEnds = []string{"Xcompiler", "compiler-options", "Xcudafe"}
	harmless     = regexp.MustCompile(`^(-W[a-z][\w=+-]+|-w|-O\w*|-g\w*|-m[\w=.+-]+|-pthread|-pedantic|-pipe|-rdynamic|-shared|--diag_\w+=\w+|--display_error_number|` +
		`-f(no-)?(PIC|pic|PIE|pie|openmp|strict-aliasing|omit-frame-pointer|unroll-loops|fast-math|exceptions|rtti|(visibility|stack-protector|diagnostics|sanitize)[\w=-]*))$`)
)

// passesOn reports whether an option's value is a list of another tool's options.
func passesOn(name string) bool {
	return name == ptxasOptions || slices.Contains(forHostTools, name) || slices.Contains(forFrontEnds, name)
}

// isDropped reports whether one of nvcc's options can be left out, whichever compiler builds the source.
func isDropped(f Flag) (bool, error) {
	if !slices.Contains(forFrontEnds, f.Name) {
		return joinedWithoutEffect.MatchString(f.Name) || slices.Contains(slices.Concat(withoutEffect, forHostTools, NVCCAlways), f.Name), nil
	}
	for _, passed := range strings.FieldsFunc(f.Value, func(r rune) bool { return strings.ContainsRune(`, "'`, r) }) {
		if !harmless.MatchString(passed) {
			return false, fmt.Errorf("the option -%s cannot pass on %q, which might change the device code: "+
				"give a -D, -U or -I as an option of its own, and leave out what only the host's code needs", f.Name, passed)
		}
	}
	return true, nil
}
