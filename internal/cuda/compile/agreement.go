package compile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/ptx"
)

// When parts define a symbol twice or disagree on its type, the linker prints
// that on standard error, and then reports success. So they are compared first.

// assemblesApart is the first major version of the linker that makes relocatable code of PTX.
const assemblesApart = 13

// linkagesOf returns the symbols that a part defines and expects. It finds none in LTO-IR.
func (b *build) linkagesOf(o object) ([]cubin.Linkage, error) {
	if o.module != nil {
		return o.module.Linkages, nil
	}
	linker, err := nvjitlink.Load()
	switch {
	case err != nil || o.Form != nvjitlink.PTX:
		return nil, err
	case linker.Major < assemblesApart:
		return ptx.Linkages(o.ptx.text), nil
	}
	assembled, err := b.withoutLog().runLinker([]object{o}, "-r")
	if err != nil {
		return nil, err
	}
	return assembled.module.Linkages, nil
}

// withoutLog returns a build whose log is dropped, because the real link will log the same.
func (b *build) withoutLog() *build { return &build{Source: b.Source, machine: b.machine} }

// partsToCompare returns the parts, with LTO-IR turned into PTX if it is linked with other forms by
// a linker before version 13. Later ones report a disagreement with it in their log.
func (b *build) partsToCompare() ([]object, error) {
	plain := slices.DeleteFunc(slices.Clone(b.objects), object.isLTO)
	lto := slices.DeleteFunc(slices.Clone(b.objects), func(o object) bool { return !o.isLTO() })
	if len(plain) == 0 || len(lto) == 0 || b.goal == ToLink {
		return b.objects, nil
	}
	if linker, err := nvjitlink.Load(); err != nil || linker.Major >= assemblesApart {
		return b.objects, err
	}
	optimised, err := b.withoutLog().runLinker(lto, "-ptx")
	optimised.Name = "the LTO-IR"
	return append(plain, optimised), err
}

func (b *build) checkAgreement() error {
	type mention struct {
		cubin.Linkage
		part string
	}
	parts, err := b.partsToCompare()
	if err != nil {
		return err
	}
	earlier := map[string][]mention{}
	for _, o := range parts {
		linkages, err := b.linkagesOf(o)
		if err != nil {
			return err
		}
		for _, l := range linkages {
			for _, other := range earlier[l.Symbol] {
				if problem := disagreement(other.Linkage, l); problem != "" {
					return refuse(checker, fmt.Sprintf("%s %s in %s and in %s", mangled.Signature(l.Symbol), problem, other.part, o.Name))
				}
			}
			earlier[l.Symbol] = append(earlier[l.Symbol], mention{l, o.Name})
		}
	}
	return nil
}

// isUnresolved reports a symbol that is left undefined, and is not the driver's to define.
func isUnresolved(l cubin.Linkage) bool {
	return !l.Defined && !ptx.DefinedByDriver[l.Symbol] && !reservedSymbol.MatchString(l.Symbol)
}

var reservedSymbol = regexp.MustCompile(`^(__|\.nv\.|cnp[A-Z])`)

// nameUndefined adds the symbols that no part defines to the refusal of a linker that gives no reason.
func (b *build) nameUndefined(err error) error {
	refusal, ok := errors.AsType[*codelet.BuildError](err)
	if !ok || !strings.Contains(refusal.Log, nvjitlink.NoReason) {
		return err
	}
	parts := slices.DeleteFunc(slices.Clone(b.objects), object.isLTO)
	if len(parts) < len(b.objects) {
		lto := slices.DeleteFunc(slices.Clone(b.objects), func(o object) bool { return !o.isLTO() })
		optimised, _ := b.withoutLog().runLinker(lto, "-ptx") // a failure leaves no symbols
		parts = append(parts, optimised)
	}
	defined := map[string]bool{}
	for _, o := range parts {
		linkages, _ := b.linkagesOf(o) // the refusal stands without them
		for _, l := range linkages {
			defined[l.Symbol] = defined[l.Symbol] || !isUnresolved(l)
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(defined)) {
		if !defined[symbol] {
			refusal.Log += "\nno part defines " + mangled.Signature(symbol)
		}
	}
	return err
}

func disagreement(a, b cubin.Linkage) string {
	switch {
	case a.Defined && b.Defined:
		return "is defined both"
	case a.Prototype != b.Prototype && a.Prototype != "" && b.Prototype != "":
		return "has different parameters or results"
	case a.Size != b.Size && a.Size != 0 && b.Size != 0:
		return "has different sizes"
	}
	return ""
}
