package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// builtinScalars have the same width on every device, unlike size_t and its kin.
var builtinScalars = map[string]abi.Scalar{
	"char": {Size: 1, Class: abi.Signed}, "uchar": {Size: 1, Class: abi.Unsigned},
	"short": {Size: 2, Class: abi.Signed}, "ushort": {Size: 2, Class: abi.Unsigned},
	"int": {Size: 4, Class: abi.Signed}, "uint": {Size: 4, Class: abi.Unsigned},
	"long": {Size: 8, Class: abi.Signed}, "ulong": {Size: 8, Class: abi.Unsigned},
	"half": {Size: 2, Class: abi.Float}, "float": {Size: 4, Class: abi.Float}, "double": {Size: 8, Class: abi.Float},
}

func builtinType(name string) (abi.Type, bool) {
	if name == "void" {
		return abi.Type{Name: name}, true
	}
	short := strings.Replace(name, "unsigned ", "u", 1) // drivers differ
	base := strings.TrimRight(short, "0123456789")
	scalar, known := builtinScalars[base]
	suffix := short[len(base):]
	if !known || !slices.Contains([]string{"", "2", "3", "4", "8", "16"}, suffix) {
		return abi.Type{}, false
	}
	lanes, _ := strconv.Atoi(suffix) // 0 for a scalar
	t := abi.Vector(name, scalar.Class, scalar.Size, max(lanes, 1))
	if lanes == 3 {
		t.Size += scalar.Size
	}
	t.Align = t.Size
	return t, true
}
