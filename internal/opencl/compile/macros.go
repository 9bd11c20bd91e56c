package compile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/starling-go/starling/internal/kernel/source"
)

// liftMacros turns defines, and the -D and -U among raw options, into lines of
// source. As options they would be split at spaces, by rules that differ between drivers.
func liftMacros(defines map[string]string, raw []string) (lines string, rest []string, err error) {
	if lines, err = defineLines(defines); err != nil {
		return "", nil, err
	}
	for i := 0; i < len(raw); i++ {
		flag := raw[i][:min(2, len(raw[i]))]
		if flag != "-D" && flag != "-U" {
			rest = append(rest, raw[i])
			continue
		}
		operand := strings.TrimSpace(raw[i][2:])
		if operand == "" && i+1 < len(raw) {
			i++
			operand = raw[i]
		}
		line, err := rawMacroLine(flag, operand)
		if err != nil {
			return "", nil, fmt.Errorf("the raw option %s: %w", flag, err)
		}
		lines += line
	}
	return lines, rest, nil
}

func rawMacroLine(flag, operand string) (string, error) {
	if flag == "-U" {
		return "#undef " + operand + "\n", source.CheckMacro(operand)
	}
	name, value, hasValue := strings.Cut(operand, "=")
	if hasValue && value == "" {
		value = " " // -DNAME= is empty, where -DNAME is 1
	}
	return defineLines(map[string]string{name: value})
}

var literalOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|/\*.*?\*/|//.*`)

func defineLines(defines map[string]string) (string, error) {
	list, err := source.Defines(defines)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, define := range list {
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		if strings.Contains(literalOrComment.ReplaceAllString(value, " "), "/*") { // it would swallow the source
			return "", fmt.Errorf("the value of the macro %s opens a comment and does not close it", name)
		}
		fmt.Fprintf(&lines, "#define %s %s\n", name, value)
	}
	return lines.String(), nil
}
