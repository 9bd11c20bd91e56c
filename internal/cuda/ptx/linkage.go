package ptx

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/cuda/cubin"
)

var (
	sharing = regexp.MustCompile(`\.(visible|extern)\b`)
	// variableHead captures a variable's type, and the list of names after it.
	variableHead = regexp.MustCompile(`(?s)\.(?:global|const)\b((?:\s*\.attribute\s*\([^()]*\)|\s*\.align\s+\w+|\s*\.\w+)*)(.*)`)
	vectorLength = regexp.MustCompile(`\.v(\d)\b`)
	// prototypeLetters are what a cubin calls the types of PTX, other than arrays.
	prototypeLetters = map[string]string{"f32": "f", "f64": "d", "8": "b", "16": "h", "32": "i", "64": "l"}
)

// Linkages returns what a cubin's Linkages would be, if the text were assembled as relocatable code.
func Linkages(text string) []cubin.Linkage {
	var (
		all      []cubin.Linkage
		declared []cubin.Linkage
		used     = map[string]bool{}
	)
	for s := range statements(text) {
		for _, word := range identifier.FindAllString(s.body, -1) {
			used[word] = true
		}
		shared := sharing.FindStringSubmatch(s.head)
		if shared == nil {
			continue
		}
		switch match := routineHead.FindStringSubmatch(s.head); {
		case match == nil:
			all = append(all, variables(s.head, shared[1] == "visible")...)
		case match[1] == "entry":
			all = append(all, cubin.Linkage{Symbol: match[3], Defined: s.body != ""})
		case s.body != "":
			all = append(all, cubin.Linkage{Symbol: match[3], Defined: true, Prototype: prototype(match[2], match[4])})
		default:
			declared = append(declared, cubin.Linkage{Symbol: match[3], Prototype: prototype(match[2], match[4])})
		}
	}
	for _, function := range declared {
		if used[function.Symbol] { // the assembler drops the others
			all = append(all, function)
		}
	}
	return all
}

func variables(head string, defined bool) (all []cubin.Linkage) {
	match := variableHead.FindStringSubmatch(head)
	if match == nil {
		return nil
	}
	lanes := 1
	if vector := vectorLength.FindStringSubmatch(match[1]); vector != nil {
		lanes = number(vector[1])
	}
	for declarator := range strings.SplitSeq(match[2], ",") {
		declarator, _, _ = strings.Cut(declarator, "=")
		variable, size := parseParam(match[1] + " " + declarator)
		if strings.Contains(declarator, "[]") {
			size = 0
		}
		if variable.Name != "" {
			all = append(all, cubin.Linkage{Symbol: variable.Name, Defined: defined, Size: size * lanes})
		}
	}
	return all
}

// prototype spells a function's type as a cubin does. It is empty if a type has no known spelling.
func prototype(result, params string) string {
	letters := []string{"#"}
	if strings.TrimSpace(result) == "" {
		letters = append(letters, "v")
	}
	for declaration := range strings.SplitSeq(result+","+params, ",") {
		if strings.TrimSpace(declaration) == "" {
			continue
		}
		_, size := parseParam(declaration)
		letter := ""
		for _, token := range paramToken.FindAllString(declaration, -1) {
			if scalar := scalarType.FindStringSubmatch(token); scalar != nil {
				letter = cmp.Or(prototypeLetters[scalar[1]+scalar[2]], prototypeLetters[scalar[2]])
			}
		}
		if letter == "" || vectorLength.MatchString(declaration) || strings.Contains(declaration, "[]") {
			return ""
		}
		if strings.Contains(declaration, "[") {
			letter = "b" + strconv.Itoa(size)
		}
		letters = append(letters, letter)
	}
	return strings.Join(letters, "")
}
