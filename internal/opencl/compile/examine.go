package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// A kernel never writes through a parameter if the program still compiles when that is const,
// and when every way of losing a const is an error.
const keepConst = `#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wcast-qual"
#pragma clang diagnostic error "-Wincompatible-pointer-types"
#pragma clang diagnostic error "-Wint-conversion"
`

// aboutConst tells a refusal that a const has caused from one that the rewriting has.
var aboutConst = regexp.MustCompile(`const|read-only|qualifier|no matching function|ambiguous`)

// trustConsts spares the examination of each const parameter whose const the source is not seen to drop.
func (b *builder) trustConsts(kernels []Kernel) {
	var code *outline
	for _, k := range kernels {
		for i, p := range k.Parameters {
			if p.Kind != abi.Pointer || !p.ReadOnly() {
				continue
			}
			if code == nil {
				code = newOutline(b.units)
			}
			if p.Constant || len(code.spreadConst(k.Name, i).missing) == 0 {
				k.Parameters[i].Writing = abi.NeverWritten
			}
		}
	}
}

// Examine builds a variant of the program in which the parameter is const.
func (c *Compiler) Examine(s *Source, kernel string, params []abi.Param, index int) (abi.Writing, error) {
	unknown := abi.WritingUnknown
	if params[index].ReadOnly() {
		unknown = abi.NeverWritten
	}
	if s.executable() != nil { // it has no source
		return unknown, nil
	}
	b := c.newBuilder(s)
	defer b.releaseScratch()
	spread := newOutline(b.units).spreadConst(kernel, index)
	if spread.numeric && !params[index].ReadOnly() {
		return abi.MayBeWritten, nil
	}
	prelude := keepConst
	if !spread.found {
		prelude += constMacro(kernel, len(params), index)
	}
	variant, log, err := b.variant(constVariants(b.units, prelude, spread))
	switch {
	case isBuildError(err) && aboutConst.MatchString(log):
		return abi.MayBeWritten, nil
	case isBuildError(err):
		return unknown, nil
	case err != nil:
		return unknown, err
	}
	defer variant.Release()
	// A typedef can hide the pointer, and then the const has gone to the wrong level.
	rebuilt := Kernel{Name: kernel}
	if rebuilt.ask(variant, c.device, false) == nil && len(rebuilt.Parameters) == len(params) && rebuilt.Parameters[index].ReadOnly() {
		return abi.NeverWritten, nil
	}
	return unknown, nil
}

// constVariants returns each unit with a prelude, and with the consts that a spread found missing.
func constVariants(units []*unit, prelude string, spread *constSpread) map[*unit]*unit {
	for name := range spread.functions { // or a cast of some other const would be blamed on this parameter
		spread.fromConsts(name)
	}
	texts, variants := spread.rewrite(spread.missing), map[*unit]*unit{}
	for _, u := range units {
		variant := u.wrapped("", "")
		variant.Options.NoWarnings = false // it would silence the errors that were warnings
		variant.Text, variant.Headers = prelude+texts[u.Text], slices.Clone(u.Headers)
		for i, header := range u.Headers {
			variant.Headers[i].Content = texts[header.Content]
		}
		variants[u] = variant
	}
	return variants
}

// constMacro reaches the declaration of a kernel that other macros make.
func constMacro(kernel string, count, index int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("starling_", i)
	}
	formal := strings.Join(names, ", ")
	names[index] = "const " + names[index]
	return fmt.Sprintf("#define %[1]s(%s) %[1]s(%[3]s)\n", kernel, formal, strings.Join(names, ", "))
}
