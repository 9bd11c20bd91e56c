package compile

import (
	"slices"

	"github.com/starling-go/starling/internal/cuda/flags"
)

func (b *build) linkerOptions(objects []object) []string {
	options := append([]string{"-arch=" + b.machine.String()}, b.assemblerOptions()...)
	if b.usesCXXOptions() {
		options = append(options, forLinkedCXX(b.flags.CXX)...)
	}
	if slices.ContainsFunc(objects, object.isLTO) {
		options = append(append(options, "-lto"), mathsAtLinkTime(b.flags.CXX)...)
	}
	return options
}

func (b *build) assemblerOptions() []string {
	return b.flags.PTX.Without(flags.Entry).Strings(toAssembler)
}

// forLinkedCXX returns what NVRTC would have passed to its own assembler.
func forLinkedCXX(cxx flags.List) (options []string) {
	if limit, found := cxx.Get(flags.MaxRegisters); found {
		options = append(options, "-maxrregcount="+limit)
	}
	switch {
	case cxx.On(flags.LineInfo) || cxx.On(flags.Debug) && cxx.On(flags.Optimize):
		return append(options, "-lineinfo")
	case cxx.On(flags.Debug):
		return append(options, "-g")
	}
	return options
}

// mathsAtLinkTime repeats NVRTC's options for the linker, which ignores those that LTO-IR was compiled with.
func mathsAtLinkTime(cxx flags.List) (options []string) {
	for _, o := range []struct{ compiler, linker, fast string }{
		{"ftz", "-ftz=", "1"}, {"prec-sqrt", "-prec-sqrt=", "0"}, {"prec-div", "-prec-div=", "0"}, {"fmad", "-fma=", "1"},
	} {
		switch _, set := cxx.Get(o.compiler); {
		case cxx.On(o.compiler):
			options = append(options, o.linker+"1")
		case set:
			options = append(options, o.linker+"0")
		case cxx.On("use_fast_math"):
			options = append(options, o.linker+o.fast)
		}
	}
	return options
}

// toAssembler passes an option on to ptxas, through NVRTC or nvJitLink.
const toAssembler = "-Xptxas=--"
