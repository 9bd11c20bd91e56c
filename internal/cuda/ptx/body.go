package ptx

import (
	"iter"
	"regexp"
	"strings"
)

// function is the definition of a kernel or of a device function.
type function struct {
	name, body      string
	results, params []string
	// bodyStart and paramsEnd are offsets in the module's text. Without a list of parameters, paramsEnd follows the name.
	bodyStart, paramsEnd int
	hasParamList         bool
}

var (
	// A prototype ends in a semicolon, and does not match.
	functionHeader = regexp.MustCompile(`\.(?:entry|func)\b\s*(?:\.attribute\s*\((?:[^(){;]|\([^(){;]*\))*\)\s*)?(?:\(([^(){;]*)\))?\s*([\w$%]+)\s*(?:\(([^(){;]*)\))?[^{;]*\{`)
	// lineInfo is the one directive in a body that has no semicolon.
	lineInfo = regexp.MustCompile(`\.loc\s+\d+\s+\d+\s+\d+(?:\s*,\s*function_name[^,\n]*,\s*inlined_at\s+\d+\s+\d+\s+\d+)?`)
)

func functions(text string) iter.Seq[function] {
	return func(yield func(function) bool) {
		rest := lineInfo.ReplaceAllStringFunc(noise.ReplaceAllStringFunc(text, blank), blank)
		for {
			at := functionHeader.FindStringSubmatchIndex(rest)
			if at == nil {
				return
			}
			group := func(n int) string { return rest[max(0, at[2*n]):max(0, at[2*n+1])] }
			f := function{name: group(2), results: declaredNames(group(1)), params: declaredNames(group(3))}
			done := len(text) - len(rest)
			f.bodyStart, f.paramsEnd = done+at[1], done+max(at[5], at[7])
			f.hasParamList = at[7] >= 0
			f.body, rest = cutBlock(rest[at[1]:])
			if !yield(f) {
				return
			}
		}
	}
}

// blank returns spaces in place of some text, so that what follows keeps its offset.
func blank(text string) string { return strings.Repeat(" ", len(text)) }

func declaredNames(list string) (declared []string) {
	for declaration := range strings.SplitSeq(list, ",") {
		for name := range names(declaration) {
			declared = append(declared, name)
			break
		}
	}
	return declared
}

// cutBlock cuts at the brace which closes the block that text is inside.
func cutBlock(text string) (block, rest string) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth == 0 {
				return text[:i], text[i+1:]
			}
			depth--
		}
	}
	return text, ""
}

// instructions gives each statement's opcode, which is not empty, and its operands. It drops labels, predicates and the braces of blocks.
func instructions(body string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for statement := range strings.SplitSeq(body, ";") {
			opcode, rest := cutOpcode(statement)
			if opcode != "" && !yield(opcode, splitOperands(rest)) {
				return
			}
		}
	}
}

const spaces = " \t\r\n"

func cutOpcode(statement string) (opcode, rest string) {
	for {
		statement = strings.TrimLeft(statement, spaces+"{}")
		predicated := strings.HasPrefix(statement, "@")
		statement = strings.TrimLeft(statement, spaces+"@!")
		end := wordLength(statement)
		opcode = statement[:end]
		rest = statement[end:]
		after, labelled := strings.CutPrefix(strings.TrimLeft(rest, spaces), ":")
		if !predicated && !labelled {
			return opcode, rest
		}
		statement = after
	}
}

// wordLength returns the length of the first word. A pair of colons is part of a word, as in
// ld.param::func, but a label's colon is not.
func wordLength(text string) (length int) {
	for length < len(text) {
		switch {
		case strings.HasPrefix(text[length:], "::"):
			length += 2
		case isWordByte(text[length]):
			length++
		default:
			return length
		}
	}
	return length
}

func splitOperands(text string) (operands []string) {
	depth, start := 0, 0
	for i := range len(text) {
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case ',':
			if depth == 0 {
				operands = append(operands, strings.TrimSpace(text[start:i]))
				start = i + 1
			}
		}
	}
	if last := strings.TrimSpace(text[start:]); last != "" {
		operands = append(operands, last)
	}
	return operands
}

func isWordByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || strings.IndexByte("_$%.", b) >= 0
}

// names gives the identifiers in some text, without the component of a vector.
func names(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 'z' || !isWordByte(byte(r)) }) {
			name, _, _ := strings.Cut(word, ".")
			if name != "" && (name[0] < '0' || name[0] > '9') && !yield(name) {
				return
			}
		}
	}
}
