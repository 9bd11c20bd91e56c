package compile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/mangled"
)

// The linker's assembler checks --entry and then keeps every kernel. So the
// linker is told which are used, and as it also keeps any whose symbol contains
// one of theirs, the artefact is cut down afterwards.

// entries returns the names or symbols of the kernels to keep, or nil to keep all.
func (b *build) entries() (names []string) {
	for _, f := range b.flags.PTX {
		switch {
		case f.Name != flags.Entry || b.goal == ToLink:
		case strings.Contains(f.Value, "<"): // its commas are a template's
			names = append(names, f.Value)
		default:
			names = append(names, strings.Split(f.Value, ",")...)
		}
	}
	return names
}

func (b *build) isNamed(symbol, name string) bool {
	return symbol == name || symbol == b.facts.aliases[name] || mangled.Same(mangled.Name(symbol), name)
}

// symbols lists the kernels of the parts, as far as they tell before they are linked.
func (b *build) symbols() []string {
	all := slices.Collect(maps.Keys(b.facts.entries))
	for _, o := range b.objects {
		if o.module != nil {
			for _, k := range o.module.Kernels {
				all = append(all, k.Symbol)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// kernelsUsed returns the linker's options that keep only the entries. It returns none if a name
// cannot be resolved before linking.
func (b *build) kernelsUsed() (options []string) {
	for _, name := range b.entries() {
		symbols := slices.DeleteFunc(b.symbols(), func(symbol string) bool { return !b.isNamed(symbol, name) })
		if len(symbols) == 0 {
			return nil
		}
		for _, symbol := range symbols {
			options = append(options, "-kernels-used="+symbol)
		}
	}
	return options
}

func (b *build) keepEntries(a *Artefact) error {
	names := b.entries()
	for _, name := range names {
		if !slices.ContainsFunc(a.Kernels, func(k Kernel) bool { return b.isNamed(k.Symbol, name) }) {
			return refuse(checker, fmt.Sprintf("the entry %q is none of the program's kernels: %s", name, a.kernelNames()))
		}
	}
	a.Kernels = slices.DeleteFunc(a.Kernels, func(k Kernel) bool {
		return names != nil && !slices.ContainsFunc(names, func(name string) bool { return b.isNamed(k.Symbol, name) })
	})
	return nil
}
