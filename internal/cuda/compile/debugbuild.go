package compile

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/starling-go/starling/internal/cuda/debuginfo"
	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/cuda/ptx"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/source"
)

// alignmentProbe makes the compiler spell out, in a symbol, the alignment of each
// parameter or of what it points to. Debug information does not record that.
const alignmentProbe = `
template <int...> struct starling_list {};
template <class starling_T, class = void> struct starling_align { enum { starling_value = 0 }; };
template <class starling_T> struct starling_align<starling_T, decltype(void(sizeof(starling_T)))> {
  enum { starling_value = alignof(starling_T) };
};
template <class starling_T> struct starling_param : starling_align<starling_T> {};
template <class starling_T> struct starling_param<starling_T*> : starling_align<starling_T> {};
template <class... starling_T>
__device__ starling_list<starling_param<starling_T>::starling_value...> starling_aligns(void (*)(starling_T...));
template <class> __global__ void starling_probe() {}
`

var probedNumber = regexp.MustCompile(`Li(\d+)E`)

// describe compiles a unit again, for its debug information alone. Optimised is
// the PTX of the real build, which link-time optimisation does not have.
func (c *cxxCompiler) describe(f *facts, unit source.File, instances []string, optimised listing) error {
	options := withoutLTO(c.options).Without(flags.LTO, flags.Debug, flags.Optimize, flags.LineInfo, "gen-opt-lto", "Ofast-compile")
	spelt := c.spell(append(options, flags.Flag{Name: flags.Debug}), c.target.asVirtual())

	probes := probesFor(optimised.Entries)
	probed := unit
	if len(probes) > 0 {
		probed.Content += alignmentProbe
	}
	result, err := c.run(probed, slices.AppendSeq(slices.Clone(instances), maps.Values(probes)), spelt)
	if err != nil && len(probes) > 0 { // not every kernel can be named, and not every dialect has the means
		result, err = c.run(unit, instances, spelt)
	}
	if err != nil {
		return err
	}
	if optimised.text == "" {
		f.addPTX(ptx.Parse(result.PTX))
	}
	declarations, err := debuginfo.Read(result.PTX)
	if err != nil {
		return err
	}
	for symbol, params := range declarations.Signatures {
		signature := mangled.Signature(symbol)
		align(params, result.Symbols[probes[signature]])
		f.signatures[signature] = params
	}
	for symbol, variable := range declarations.Constants {
		f.variables[mangled.Name(symbol)] = variable
	}
	return nil
}

// probesFor returns an expression for each kernel that is not overloaded, by signature.
func probesFor(entries []ptx.Entry) map[string]string {
	uses, probes := map[string]int{}, map[string]string{}
	for _, e := range entries {
		uses[mangled.Name(e.Symbol)]++
	}
	for _, e := range entries {
		if name := mangled.Name(e.Symbol); uses[name] == 1 {
			probes[mangled.Signature(e.Symbol)] = "starling_probe<decltype(starling_aligns(" + name + "))>"
		}
	}
	return probes
}

func align(params []abi.Param, probe string) {
	numbers := probedNumber.FindAllStringSubmatch(probe, -1)
	if len(numbers) != len(params) {
		return
	}
	for i, number := range numbers {
		if params[i].Type.Size > 0 {
			params[i].Type.Align, _ = strconv.Atoi(number[1]) // the pattern admits only numbers
		}
	}
}
