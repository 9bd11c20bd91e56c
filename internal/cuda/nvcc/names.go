package nvcc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// nvcc has no way to name an instance of a template, or to ask for its symbol. So the unit gets a variable for each
// name, which holds its address. That makes the instance, and puts its symbol in the PTX as the variable's initial value.

func namesText(names []string) string {
	var text strings.Builder
	for i, name := range names {
		fmt.Fprintf(&text, "\n#line 1 \"starling_name_%d\"\n", i)
		fmt.Fprintf(&text, "static __device__ __attribute__((used)) void *starling_name_%d = (void *)(%s);\n", i, name)
	}
	return text.String()
}

var (
	nameVariable = regexp.MustCompile(`(?m)^(.*\.global .*starling_name_(\d+)\S*) = ([\w$]+);`)
	nameError    = regexp.MustCompile(`starling_name_(\d+)\(1\): error`)
)

// takeNames returns the symbol of each name, and the PTX without those initial values, which would make the kernels' addresses taken.
func takeNames(text string, names []string) (string, map[string]string) {
	symbols := map[string]string{}
	if len(names) == 0 {
		return text, symbols
	}
	for _, match := range nameVariable.FindAllStringSubmatch(text, -1) {
		if i, err := strconv.Atoi(match[2]); err == nil && i < len(names) {
			symbols[names[i]] = match[3]
		}
	}
	text = nameVariable.ReplaceAllString(text, "$1;")
	for _, symbol := range symbols {
		text = dropPrototype(text, symbol)
	}
	return text, symbols
}

// dropPrototype removes the declaration of a kernel that nothing needs before its definition. It would stop the kernel from being padded.
func dropPrototype(text, symbol string) string {
	entry := `(?m)^[.\w ]*\.entry ` + regexp.QuoteMeta(symbol)
	prototype := regexp.MustCompile(entry + `\s*(\([^()]*\))?[^{;(]*;`).FindStringIndex(text)
	if prototype == nil {
		return text
	}
	rest := text[prototype[1]:]
	definition := regexp.MustCompile(entry + `\s*\(`).FindStringIndex(rest)
	if definition == nil || regexp.MustCompile(`[ \t,{(]`+regexp.QuoteMeta(symbol)+`[;,})]`).MatchString(rest[:definition[0]]) {
		return text
	}
	return text[:prototype[0]] + rest
}

// explainNames returns a line, in NVRTC's words, for each of a job's names that a log has an error for.
func explainNames(log string, names []string) (lines string) {
	for _, match := range nameError.FindAllStringSubmatch(log, -1) {
		if i, err := strconv.Atoi(match[1]); err == nil && i < len(names) {
			lines += "starling_name_" + match[1] + `: Input name expression was: "` + names[i] + "\"\n"
		}
	}
	return lines
}
