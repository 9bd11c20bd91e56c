package ptx

import (
	"iter"
	"regexp"
	"strings"
)

// statement is a declaration or a definition at the top level of a module.
type statement struct {
	// head may start with directives that have no semicolon, such as .version.
	head string
	// body is a function's code or a variable's initial values, and is empty for a declaration.
	body string
}

var (
	// routineHead captures .entry or .func, the results, the symbol and the parameters.
	routineHead = regexp.MustCompile(`\.(entry|func)\b\s*(?:\.attribute\s*\((?:[^()]|\([^()]*\))*\)\s*)?(?:\(([^()]*)\))?\s*([\w$%]+)\s*(?:\(([^()]*)\))?`)
	identifier  = regexp.MustCompile(`[\w$%]+`)
)

func statements(text string) iter.Seq[statement] {
	text = noise.ReplaceAllLiteralString(text, " ")
	return func(yield func(statement) bool) {
		var head, body strings.Builder
		depth, initialised := 0, false
		for i := range len(text) {
			c := text[i]
			if c == '{' {
				depth++
			}
			if depth > 0 {
				body.WriteByte(c)
			} else if c != ';' {
				head.WriteByte(c)
				initialised = initialised || c == '='
			}
			if c == '}' {
				depth = max(0, depth-1)
			}
			if depth > 0 || c != ';' && (c != '}' || initialised) {
				continue
			}
			if !yield(statement{head.String(), body.String()}) {
				return
			}
			head.Reset()
			body.Reset()
			initialised = false
		}
	}
}
