package binding

import (
	"regexp"
	"strconv"
	"strings"
)

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// exported joins the words of a C name as Go would spell a field. It returns fallback for a name that has none.
func exported(name, fallback string) string {
	words := word.FindAllString(name, -1)
	for i, w := range words {
		words[i] = strings.ToUpper(w[:1]) + w[1:]
	}
	joined := strings.Join(words, "")
	switch {
	case joined == "":
		return fallback
	case joined[0] <= '9':
		return fallback + joined
	}
	return joined
}

// unexported is exported with a small first letter, or with none in capitals if all are.
func unexported(name, fallback string) string {
	joined := exported(name, fallback)
	if joined == strings.ToUpper(joined) {
		return strings.ToLower(joined)
	}
	return strings.ToLower(joined[:1]) + joined[1:]
}

// names are those that a scope has.
type names map[string]bool

// add returns a name, with a number after it if that is needed to make it new.
func (n names) add(name string) string {
	unique := name
	for i := 2; n[unique]; i++ {
		unique = name + strconv.Itoa(i)
	}
	n[unique] = true
	return unique
}

// withoutArguments returns the name of an instance's template, or else the name itself.
func withoutArguments(name string) string {
	template, _, _ := strings.Cut(name, "<")
	return strings.TrimSpace(template)
}

// BareName returns a kernel's name without its namespaces and template arguments.
func BareName(name string) string {
	name = withoutArguments(name)
	return name[strings.LastIndex(name, ":")+1:]
}

// shortName returns a kernel's BareName, as OpenCL would have it, or its whole name if another function of the program has that too.
func (p Program) shortName(k Kernel) string {
	bare := BareName(k.Name)
	for _, other := range p.Kernels {
		if BareName(other.Name) == bare && withoutArguments(other.Name) != withoutArguments(k.Name) {
			return k.Name
		}
	}
	return bare
}
