// Package mangled reads what a C++ symbol tells: its name in the source and,
// for code that comes with nothing better, the types of its parameters.
package mangled

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// madeUp matches what compilers put before names that are private to a file, and may differ between builds.
var madeUp = regexp.MustCompile(`\(anonymous namespace\)::|_INTERNAL_\w+::`)

// staticPrefix is what relocatable code puts before a whole symbol, for the same reason.
var staticPrefix = regexp.MustCompile(`^__nv_static_(\d+)_`)

func unprefixed(symbol string) string {
	match := staticPrefix.FindStringSubmatch(symbol)
	if match == nil {
		return symbol
	}
	length := 0
	for _, digit := range match[1] {
		length = min(10*length+int(digit-'0'), len(symbol))
	}
	return strings.TrimPrefix(symbol[min(len(match[0])+length, len(symbol)):], "_")
}

// Name spells a symbol as its source does. One that cannot be read stays as it is.
func Name(symbol string) string {
	_, spelt := read(unprefixed(symbol), demangle.NoParams)
	return madeUp.ReplaceAllString(spelt, "")
}

// Signature is Name with the parameters, which tell overloads apart.
func Signature(symbol string) string {
	_, spelt := read(unprefixed(symbol))
	return madeUp.ReplaceAllString(spelt, "")
}

// The demangler recurses as deeply as a symbol is long, and a symbol that refers back to its own parts
// may double its spelling with every few bytes.
const (
	maxSymbol       = 32 << 10
	maxSpellingLog2 = 20
)

// read demangles a symbol. It returns no tree, and the symbol itself, if that is not mangled or is past the limits.
func read(symbol string, options ...demangle.Option) (tree demangle.AST, spelt string) {
	if len(symbol) > maxSymbol {
		return nil, symbol
	}
	defer func() {
		if recover() != nil { // the demangler's answer to some malformed symbols
			tree = nil
			spelt = symbol
		}
	}()
	tree, err := demangle.ToAST(symbol, options...)
	if err != nil {
		return nil, symbol
	}
	spelt = demangle.ASTToString(tree, demangle.MaxLength(maxSpellingLog2))
	if len(spelt) >= 1<<maxSpellingLog2 {
		return nil, symbol
	}
	return tree, spelt
}

// Same reports whether two names differ only in their spacing, or by a leading "&" or "::".
func Same(a, b string) bool {
	bare := func(name string) string { return strings.TrimLeft(strings.Join(strings.Fields(name), ""), "&:") }
	return bare(a) == bare(b)
}

// Params returns the parameters that a symbol encodes, or nil if it is not mangled. Only built-in types have a layout.
func Params(symbol string) []abi.Param {
	tree, _ := read(unprefixed(symbol))
	typed, ok := tree.(*demangle.Typed)
	if !ok {
		return nil
	}
	function, ok := typed.Type.(*demangle.FunctionType)
	if !ok {
		return nil
	}
	params := make([]abi.Param, len(function.Args))
	for i, arg := range function.Args {
		params[i] = param(arg)
	}
	return params
}

func param(arg demangle.AST) abi.Param {
	no := kernel.Known(false)
	switch t, _ := unqualified(arg); t := t.(type) {
	case *demangle.PointerType:
		p := pointerTo(t.Base)
		pointee, _ := unqualified(t.Base)
		if inner, ok := pointee.(*demangle.PointerType); ok {
			p.Each = new(pointerTo(inner.Base))
		}
		return p
	case *demangle.ReferenceType, *demangle.RvalueReferenceType:
		return abi.Param{Kind: abi.Unsupported, Type: abi.Type{Name: "a reference"}}
	case *demangle.BuiltinType, *demangle.Name:
		return abi.Param{Type: layout(t), Const: no, Restrict: no, Volatile: no}
	default: // such as T::type, which may be a pointer
		return abi.Param{}
	}
}

func pointerTo(t demangle.AST) abi.Param {
	pointee, qualifiers := unqualified(t)
	return abi.Param{
		Kind: abi.Pointer, Type: layout(pointee),
		Const: kernel.Known(strings.Contains(qualifiers, "const")), Volatile: kernel.Known(strings.Contains(qualifiers, "volatile")),
	}
}

func unqualified(t demangle.AST) (base demangle.AST, qualifiers string) {
	if qualified, ok := t.(*demangle.TypeWithQualifiers); ok {
		return qualified.Base, demangle.ASTToString(qualified.Qualifiers)
	}
	return t, ""
}

// builtins has the layouts of built-in types, except long, whose size depends on the system that compiled it.
var builtins = map[string]abi.Scalar{
	"bool": {Size: 1, Class: abi.Bool}, "char": {Size: 1, Class: abi.Integer},
	"signed char": {Size: 1, Class: abi.Signed}, "unsigned char": {Size: 1, Class: abi.Unsigned},
	"short": {Size: 2, Class: abi.Signed}, "unsigned short": {Size: 2, Class: abi.Unsigned},
	"int": {Size: 4, Class: abi.Signed}, "unsigned int": {Size: 4, Class: abi.Unsigned},
	"long long": {Size: 8, Class: abi.Signed}, "unsigned long long": {Size: 8, Class: abi.Unsigned},
	"float": {Size: 4, Class: abi.Float}, "double": {Size: 8, Class: abi.Float},
}

func layout(t demangle.AST) abi.Type {
	name := demangle.ASTToString(t)
	scalar, known := builtins[name]
	if !known {
		return abi.Type{Name: name}
	}
	return abi.Type{Name: name, Size: scalar.Size, Align: scalar.Size, Scalars: []abi.Scalar{scalar}}
}
