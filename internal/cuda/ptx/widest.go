package ptx

import (
	"strings"
	"unicode"
)

var (
	typeBytes = map[string]int{
		"b8": 1, "s8": 1, "u8": 1, "b16": 2, "s16": 2, "u16": 2, "f16": 2, "bf16": 2,
		"b32": 4, "s32": 4, "u32": 4, "f32": 4, "b64": 8, "s64": 8, "u64": 8, "f64": 8,
	}
	vectorLengths = map[string]int{"v2": 2, "v4": 4, "v8": 8}
)

// WidestAccess returns the most bytes that one instruction of a module moves to or from a buffer,
// which is the alignment that the buffer needs. It returns limit if that is less, or if it cannot tell.
func WidestAccess(text string, limit int) int {
	widest := 1
	separates := func(r rune) bool { return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, separates) {
		switch operation, modifiers, _ := strings.Cut(word, "."); operation {
		case "ld", "ldu", "st", "atom", "red":
			widest = max(widest, accessBytes(modifiers, limit))
		case "cp", "wmma", "multimem", "tensormap", "discard", "applypriority":
			return limit
		}
	}
	return min(widest, limit)
}

// accessBytes returns the size of a load or a store, which is 0 if it cannot reach a buffer.
func accessBytes(modifiers string, unknown int) int {
	size, length := unknown, 1
	for modifier := range strings.SplitSeq(modifiers, ".") {
		switch {
		case modifier == "param" || modifier == "shared" || modifier == "local" || modifier == "const":
			return 0
		case typeBytes[modifier] != 0:
			size = typeBytes[modifier]
		case vectorLengths[modifier] != 0:
			length = vectorLengths[modifier]
		}
	}
	return size * length
}
