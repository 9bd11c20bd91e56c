package compile

import (
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// maxNesting bounds the search through typedefs and structs, which macros could make seem endless.
const maxNesting = 8

// memberPaths guesses the members of a struct, as in "size" and "size.w". A probe then asks the compiler for their offsets.
func (o *outline) memberPaths(typeName string, depth int) []string {
	if depth == maxNesting {
		return nil
	}
	name := strings.TrimPrefix(typeName, "struct ")
	for i, t := range o.tokens {
		switch {
		case t.text == "struct" && o.text(i+1) == name && o.text(i+2) == "{":
			return o.membersIn(i+2, depth)
		case t.text == "typedef":
			if paths := o.typedefMembers(i, name, depth); paths != nil {
				return paths
			}
		}
	}
	return nil
}

// typedefMembers returns the members of the typedef at a token, if that defines name.
func (o *outline) typedefMembers(typedef int, name string, depth int) []string {
	d := o.declarationAt(typedef + 1)
	if !slices.ContainsFunc(d.names, func(i int) bool { return o.text(i) == name }) {
		return nil
	}
	return o.membersOf(d, depth)
}

// declaration is a type, and the names that are declared with it.
type declaration struct {
	typeName string
	// brace is the index of the { of a type that is defined in place, or 0.
	brace int
	union bool
	names []int
	// end is the index of the semicolon.
	end int
}

func (o *outline) declarationAt(start int) (d declaration) {
	var words []int
	for d.end = start; ; d.end = max(d.end, o.tokens[d.end].partner) + 1 {
		switch text := o.text(d.end); {
		case text == "union":
			d.union = true
		case text == "{":
			d.brace = d.end
			words = nil
		case o.tokens[d.end].isName && text != "__attribute__":
			words = append(words, d.end)
		case text == "," || text == ";":
			if len(words) > 1 {
				d.typeName = o.text(words[len(words)-2])
			}
			if len(words) > 0 {
				d.names = append(d.names, words[len(words)-1])
			}
			words = nil
			if text == ";" {
				return d
			}
		}
	}
}

func (o *outline) membersOf(d declaration, depth int) []string {
	switch {
	case d.union:
		return nil
	case d.brace != 0:
		return o.membersIn(d.brace, depth+1)
	}
	if _, builtin := builtinType(d.typeName); builtin {
		return nil
	}
	return o.memberPaths(d.typeName, depth+1)
}

func (o *outline) membersIn(brace, depth int) (paths []string) {
	for at := brace + 1; at < o.tokens[brace].partner && len(paths) < abi.MaxScalars; {
		d := o.declarationAt(at)
		inner := o.membersOf(d, depth)
		for _, name := range d.names {
			path := o.text(name)
			paths = append(paths, path)
			if o.text(name+1) == "[" {
				path += "[0]"
			}
			for _, member := range inner {
				paths = append(paths, path+"."+member)
			}
		}
		at = d.end + 1
	}
	return paths[:min(len(paths), abi.MaxScalars)]
}
