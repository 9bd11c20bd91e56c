package ir

import (
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// Signatures returns the parameters of each function that a verified module
// defines. A Value whose type it cannot read has size 0.
func (m Module) Signatures() map[string][]abi.Param {
	types := typeTable{definitions: map[string][]string{}, known: map[string]irType{}}
	for rest := m.tokens; len(rest) >= 3; rest = rest[1:] {
		if rest[0][0] == '%' && rest[1] == "=" && rest[2] == "type" {
			types.definitions[rest[0]] = rest[3:]
		}
	}
	signatures := map[string][]abi.Param{}
	// From the end, so that a list that is never closed stops at the next function.
	end := len(m.tokens)
	for start, t := range slices.Backward(m.tokens) {
		if t != "define" {
			continue
		}
		function := m.tokens[start:end]
		end = start
		at := slices.IndexFunc(function, func(t string) bool { return t[0] == '@' })
		if at < 0 {
			continue
		}
		var params []abi.Param
		for _, declaration := range splitList(function[at+1:]) {
			params = append(params, types.param(declaration))
		}
		signatures[identifier(function[at])] = params
	}
	return signatures
}

func identifier(token string) string { return strings.Trim(token[1:], `"`) }

// splitList returns the items of the bracketed list that tokens begins with.
func splitList(tokens []string) (items [][]string) {
	depth, start := 0, 1
	for i, t := range tokens {
		switch t {
		case "(", "[", "{", "<":
			depth++
		case ")", "]", "}", ">":
			depth--
		}
		if i > start && (depth == 0 || depth == 1 && t == ",") {
			items = append(items, tokens[start:i])
			start = i + 1
		}
		if depth == 0 {
			break
		}
	}
	return items
}

// param reads a type, then attributes, then perhaps a name.
func (types typeTable) param(declaration []string) abi.Param {
	r := reader{types: types, rest: declaration}
	t := r.read()
	var p abi.Param
	if n := len(r.rest); n > 0 && r.rest[n-1][0] == '%' {
		// A number is the name of a parameter that has none.
		if name := identifier(r.rest[n-1]); strings.Trim(name, "0123456789") != "" {
			p.Name = name
		}
	}
	has := func(attribute string) bool { return slices.Contains(r.rest, attribute) }
	p.Const = kernel.Known(false)
	p.Restrict = kernel.Known(has("noalias"))
	p.Volatile = kernel.Known(false)
	switch byValue := slices.Index(r.rest, "byval"); {
	case t.pointee == nil && has("signext"):
		p.Type = withSign(t.Type, abi.Signed)
	case t.pointee == nil && has("zeroext"):
		p.Type = withSign(t.Type, abi.Unsigned)
	case t.pointee == nil:
		p.Type = t.Type
	case byValue >= 0:
		r.rest = r.rest[byValue+1:]
		if r.accept("(") {
			p.Type = r.read().Type
		} else {
			p.Type = *t.pointee
		}
	case t.space == genericSpace || t.space == globalSpace:
		// IR marks accesses as volatile, not pointers, and need not say that it only reads.
		readOnly := has("readonly") || has("readnone")
		p.Kind = abi.Pointer
		p.Type = *t.pointee
		p.Const = kernel.Maybe[bool]{Value: readOnly, Known: readOnly}
		p.Volatile = kernel.Maybe[bool]{}
	default:
		p.Kind = abi.Unsupported
		p.Type.Name = t.Name
	}
	return p
}

func withSign(t abi.Type, class abi.Class) abi.Type {
	if len(t.Scalars) == 1 && t.Scalars[0].Class == abi.Integer {
		t.Scalars = []abi.Scalar{{Size: t.Size, Class: class}}
	}
	return t
}
