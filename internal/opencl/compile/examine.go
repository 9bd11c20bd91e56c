package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// A kernel never writes through a parameter if the program still compiles when that is const,
// and when every way of losing a const is an error.
const keepConst = `#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wcast-qual"
#pragma clang diagnostic error "-Wincompatible-pointer-types"
#pragma clang diagnostic error "-Wint-conversion"
`

// aboutConst matches a compiler's error that the added const caused, as against one from a faulty rewrite.
var aboutConst = regexp.MustCompile(`const|read-only|qualifier|no matching function|ambiguous`)

// aboutConversion matches a compiler's warning of an implicit conversion that may drop a const.
var aboutConversion = regexp.MustCompile(`qualifier|incompatible`)

// trustConsts marks a const parameter as never written if the source has no cast that could drop the const,
// and the compiler was free to warn of a conversion that does. That saves a call of Examine.
func (b *builder) trustConsts(kernels []Kernel) {
	code := b.outline()
	silenced := b.device.Platform == driver.Rusticl || // it logs no warning
		slices.ContainsFunc(b.units, func(u *unit) bool { return slices.Contains(u.Options.flags(), noWarningsFlag) })
	plain := !silenced && !slices.ContainsFunc(b.logs, aboutConversion.MatchString) && code.casting() == noCasts
	for _, k := range kernels {
		for i, p := range k.Parameters {
			if p.Kind != abi.Pointer || !p.ReadOnly() {
				continue
			}
			if p.Constant || plain && len(code.traceConst(k.Name, i).missing) == 0 {
				k.Parameters[i].Writing = abi.NeverWritten
			}
		}
	}
}

// Examine finds whether a kernel writes through a parameter, by building a variant of the program in which it is const.
func (c *Compiler) Examine(s *Source, kernel string, params []abi.Param, index int) (abi.Writing, error) {
	const unknown = abi.WritingUnknown
	if s.executable() != nil { // it has no source
		return unknown, nil
	}
	b := c.newBuilder(s)
	defer b.releaseScratch()
	flow := b.outline().traceConst(kernel, index)
	if flow.numeric && !params[index].ReadOnly() {
		return abi.MayBeWritten, nil
	}
	// An error about a const may be another parameter's fault, so it counts against a const one only if that is seen to be cast.
	blamed := !params[index].ReadOnly() || len(flow.missing) > 0
	obscure := flow.casting() == obscureCasts
	if obscure && !blamed {
		return unknown, nil
	}
	prelude := keepConst
	if !flow.found && !params[index].ReadOnly() {
		prelude += constMacro(kernel, len(params), index)
	}
	variant, log, err := b.variant(constVariants(b.units, prelude, flow))
	switch {
	case isBuildError(err) && blamed && aboutConst.MatchString(log):
		return abi.MayBeWritten, nil
	case isBuildError(err):
		return unknown, nil
	case err != nil:
		return unknown, err
	}
	defer variant.Release()
	// A typedef can hide the pointer, and then the const has gone to the wrong level.
	rebuilt := Kernel{Name: kernel}
	if !obscure && rebuilt.query(variant, c.device, false) == nil && len(rebuilt.Parameters) == len(params) && rebuilt.Parameters[index].ReadOnly() {
		return abi.NeverWritten, nil
	}
	return unknown, nil
}

// constVariants returns each unit with a prelude, and with the consts that a flow found missing.
func constVariants(units []*unit, prelude string, flow *constFlow) map[*unit]*unit {
	for name := range flow.functions { // or a cast of some other const would be blamed on this parameter
		flow.fromConsts(name)
	}
	edits := map[int]string{}
	for star := range flow.missing {
		edits[star] = " const *"
	}
	texts := flow.rewrite(edits)
	variants := map[*unit]*unit{}
	for _, u := range units {
		variants[u] = u.wrapped("", "").edited(prelude, texts)
		variants[u].Options.NoWarnings = false // it would silence the errors that were warnings
	}
	return variants
}

// constMacro returns a macro that makes a parameter const, for a kernel whose declaration comes from other macros.
func constMacro(kernel string, count, index int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("starling_", i)
	}
	formal := strings.Join(names, ", ")
	names[index] = "const " + names[index]
	return fmt.Sprintf("#define %[1]s(%s) %[1]s(%[3]s)\n", kernel, formal, strings.Join(names, ", "))
}
