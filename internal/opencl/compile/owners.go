package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/source"
)

// owners finds the unit that defines each kernel, because one name may mean
// another type in each unit. No driver tells. A kernel that cannot be traced is left out.
func (b *builder) owners(kernels []string) (map[string]*unit, error) {
	owners := map[string]*unit{}
	var unclear []string
	for _, name := range kernels {
		candidates := b.units
		if len(candidates) > 1 {
			candidates = b.unitsDefining(name)
		}
		if len(candidates) == 1 {
			owners[name] = candidates[0]
		} else {
			unclear = append(unclear, name)
		}
	}
	if len(unclear) == 0 {
		return owners, nil
	}
	err := b.traceByRenaming(unclear, owners)
	if !isBuildError(err) {
		return owners, err
	}
	return owners, nil
}

// unitsDefining returns the units whose text looks like a function's definition.
func (b *builder) unitsDefining(function string) (found []*unit) {
	definition := regexp.MustCompile(`\b` + regexp.QuoteMeta(function) + `\s*\([^;{}]*\)\s*\{`)
	for _, u := range b.units {
		if definition.MatchString(u.Text) || slices.ContainsFunc(u.Headers, func(h source.File) bool { return definition.MatchString(h.Content) }) {
			found = append(found, u)
		}
	}
	return found
}

// traceByRenaming finds owners despite macros and conditions: it builds the program with
// each unit's number in the names of its kernels. That fails if one unit calls another's kernel.
func (b *builder) traceByRenaming(kernels []string, owners map[string]*unit) error {
	rename := func(unit int, name string) string { return fmt.Sprintf("starling_unit%d_%s", unit, name) }
	replaced := map[*unit]*unit{}
	for i, u := range b.units {
		var macros strings.Builder
		for _, name := range kernels {
			fmt.Fprintf(&macros, "#define %s %s\n", name, rename(i, name))
		}
		replaced[u] = u.wrapped(macros.String(), "")
	}
	renamed, _, err := b.variant(replaced)
	if err != nil {
		return err
	}
	defer renamed.Release()
	listed, err := renamed.KernelNames()
	for i, u := range b.units {
		for _, name := range kernels {
			if slices.Contains(listed, rename(i, name)) {
				owners[name] = u
			}
		}
	}
	return err
}
