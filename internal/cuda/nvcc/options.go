package nvcc

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/flags"
)

// ErrOption marks an option of NVRTC's that cannot be given to nvcc.
var ErrOption = errors.New("nvcc cannot take the option")

var (
	// forBoth are spelt as NVRTC spells them, and also concern the assembler. forCompiler do not.
	forBoth = []string{
		flags.Relocatable, flags.WholeProgram, flags.Debug, flags.Optimize, flags.LineInfo, flags.MaxRegisters, "disable-warnings", "fmad", "Ofast-compile",
	}
	forCompiler = []string{
		"std", "use_fast_math", "ftz", "prec-sqrt", "prec-div", "extra-device-vectorization", flags.Remarks, "jump-table-density",
		"display-error-number", "no-display-error-number", "diag-suppress", "diag-warn", "diag-error",
		"brief-diagnostics", "device-stack-protector", "split-compile", "frandom-seed",
	}
	// needless allow what nvcc always allows, or concern only NVRTC's own running.
	needless = []string{"device-int128", "device-float128", "modify-stack-limit", flags.SyntaxOnly}

	plainWord = regexp.MustCompile(`^[\w+=,.-]+$`)
)

// options are a job's, sorted by where they go.
type options struct {
	both, compiler, assembler []string
	target                    string
	// macros is the text of a header that stands for -D and -U.
	macros string
}

// translate takes options as Starling spells them for NVRTC: each is --name or --name=value, or starts with -Xptxas.
func translate(spelt []string) (o options, err error) {
	var defines, undefines strings.Builder
	for _, option := range spelt {
		name, value, _ := strings.Cut(strings.TrimLeft(option, "-"), "=")
		switch {
		case name == "define-macro":
			macro, body, hasBody := strings.Cut(value, "=")
			if !hasBody {
				body = "1"
			}
			fmt.Fprintf(&defines, "#define %s %s\n\n", macro, body) // the blank line ends a body that ends in a backslash
		case name == "undefine-macro":
			fmt.Fprintf(&undefines, "#undef %s\n\n", value)
		case !plainWord.MatchString(option):
			return o, fmt.Errorf("%w %q", ErrOption, option)
		case name == "gpu-architecture":
			o.target = value
		case name == "Xptxas":
			o.assembler = append(o.assembler, option)
		case slices.Contains(forBoth, name):
			o.both = append(o.both, option)
		case slices.Contains(forCompiler, name), slices.Contains(flags.NVCCOnly, name):
			o.compiler = append(o.compiler, option)
		case !slices.Contains(needless, name):
			return o, fmt.Errorf("%w %q", ErrOption, option)
		}
	}
	o.macros = defines.String() + undefines.String()
	return o, nil
}

func (o *options) wantsCubin() bool { return strings.HasPrefix(o.target, "sm_") }

func (o *options) compiling() []string {
	// The host's compiler reads the macros ahead of cuda_runtime.h, as it would -D. nvcc's own --pre-include comes after that.
	readMacros := cmp.Or(map[string]string{"windows": "/FI"}[runtime.GOOS], "-imacros,") + macrosFile
	args := []string{"--gpu-architecture=" + strings.Replace(o.target, "sm_", "compute_", 1), "-Wno-deprecated-gpu-targets", "-Xcompiler=" + readMacros}
	if !slices.ContainsFunc(o.compiler, func(option string) bool { return strings.HasPrefix(option, "--std=") }) {
		args = append(args, "--std=c++17") // as in NVRTC, and not whatever the host's compiler has
	}
	for _, name := range flags.NVCCAlways {
		args = append(args, "--"+name)
	}
	return slices.Concat(args, o.both, o.compiler)
}

func (o *options) assembling() []string {
	return slices.Concat([]string{"--gpu-architecture=" + o.target, "-Wno-deprecated-gpu-targets"}, o.both, o.assembler)
}
