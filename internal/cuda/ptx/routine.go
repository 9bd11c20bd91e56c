package ptx

import (
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/cubin"
)

var (
	indirectCall = regexp.MustCompile(`\.call(prototype|targets)\b`)
	acquiring    = regexp.MustCompile(`\.(acquire|acq_rel)\b|\b(membar|fence)\.`)
	movedSymbol  = regexp.MustCompile(`\bmov\.[bu]64\s+[^,;]+,\s*([\w$%]+)`)
)

// Routines is cubin.Routines for PTX. A routine's Calls also has words that are no routine's symbol.
func Routines(text string) map[string]*cubin.Routine {
	pointers := new(cubin.Routine)
	routines := map[string]*cubin.Routine{cubin.AnyPointer: pointers}
	for s := range statements(text) {
		match := routineHead.FindStringSubmatch(s.head)
		if match == nil {
			if _, values, initialised := strings.Cut(s.head, "="); initialised {
				pointers.Calls = append(pointers.Calls, identifier.FindAllString(values+" "+s.body, -1)...)
			}
			continue
		}
		if s.body == "" {
			continue
		}
		words := slices.Compact(slices.Sorted(slices.Values(identifier.FindAllString(s.body, -1))))
		if indirectCall.MatchString(s.body) {
			words = append(words, cubin.AnyPointer)
		}
		routines[match[3]] = &cubin.Routine{
			Calls:          words,
			ReadsWorkspace: slices.Contains(words, "%envreg1") && slices.Contains(words, "%envreg2"),
			Acquires:       acquiring.MatchString(s.body),
			CountsClusters: strings.Contains(s.head, ".blocksareclusters"),
		}
		for _, moved := range movedSymbol.FindAllStringSubmatch(s.body, -1) {
			pointers.Calls = append(pointers.Calls, moved[1])
		}
	}
	return routines
}

// MayNeedSpecialLaunch is a quick test that spares most programs the work of Routines.
func MayNeedSpecialLaunch(text string) bool {
	return strings.Contains(text, "%envreg") || strings.Contains(text, ".blocksareclusters")
}
