// Package ptx reads the declarations in PTX. It does not validate: that is the assembler's job.
package ptx

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// Module is what a PTX file declares.
type Module struct {
	Version string // such as "9.0"; empty if the text is not PTX
	Target  string // such as "sm_90a"
	Entries []Entry
	// Constants describes the variables in constant memory, each named by its symbol.
	Constants []abi.Param
	// Undefined lists the functions and variables that neither the module nor the driver defines.
	Undefined []string
}

// Entry is a kernel.
type Entry struct {
	Symbol string
	Params []abi.Param
	// Sizes holds the bytes that the driver reads for each parameter.
	Sizes []int
	// MaxThreads is the limit that .maxntid sets, or 0.
	MaxThreads int
	// RequiredBlock is the block that .reqntid sets, or zeros.
	RequiredBlock [3]int
}

// What is left open either matches to the end, or stops at the next opening. Otherwise each match after it would search to the end again.
var (
	noise       = regexp.MustCompile(`\.pragma[^;]*;?|"[^"\n]*"|//.*|(?s:/\*.*?(?:\*/|$))`)
	versionLine = regexp.MustCompile(`\.version\s+(\d+\.\d+)`)
	targetLine  = regexp.MustCompile(`\.target\s+(\w+)`)
	// A prototype ends in a semicolon, and does not match.
	entryHeader = regexp.MustCompile(`\.entry\s+([\w$%]+)\s*(?:\(([^(){]*)\))?([^{;]*)\{`)
	blockLimit  = regexp.MustCompile(`\.(maxntid|reqntid)\s+(\w+)(?:\s*,\s*(\w+))?(?:\s*,\s*(\w+))?`)
	constant    = regexp.MustCompile(`(?m)(?:^|;)\s*(?:\.(?:visible|weak)\s+)?\.const\s([^=;]*)`)
	external    = regexp.MustCompile(`\.extern\s+(?:\.func\s*(?:\([^()]*\))?|\.(?:global|const)(?:\s+\.\w+|\s+\d+)*)\s*([\w$%][\w$%.]*)`)
)

// DefinedByDriver has the symbols that no part of a program need define.
var DefinedByDriver = map[string]bool{"vprintf": true, "malloc": true, "free": true, "__assertfail": true}

// Parse reads the declarations in PTX, and skips what it does not understand.
func Parse(text string) Module {
	text = noise.ReplaceAllLiteralString(text, " ")
	var m Module
	if match := versionLine.FindStringSubmatch(text); match != nil {
		m.Version = match[1]
	}
	if match := targetLine.FindStringSubmatch(text); match != nil {
		m.Target = match[1]
	}
	for _, match := range entryHeader.FindAllStringSubmatch(text, -1) {
		m.Entries = append(m.Entries, parseEntry(match[1], match[2], match[3]))
	}
	for _, match := range constant.FindAllStringSubmatch(text, -1) {
		// The sizes of vectors, lists and arrays without a length are left to the assembler.
		if variable, size := parseParam(match[1]); size > 0 && !strings.Contains(match[1], ".v") && !strings.Contains(match[1], ",") &&
			!strings.Contains(match[1], "[]") {
			m.Constants = append(m.Constants, abi.Param{Name: variable.Name, Type: variable.Type})
		}
	}
	for _, match := range external.FindAllStringSubmatch(text, -1) {
		if !DefinedByDriver[match[1]] {
			m.Undefined = append(m.Undefined, match[1])
		}
	}
	return m
}

func parseEntry(symbol, params, directives string) Entry {
	e := Entry{Symbol: symbol}
	for declaration := range strings.SplitSeq(params, ",") {
		if strings.TrimSpace(declaration) == "" {
			continue
		}
		param, size := parseParam(declaration)
		if strings.HasPrefix(param.Name, symbol+"_param_") { // made up by a compiler
			param.Name = ""
		}
		e.Params = append(e.Params, param)
		e.Sizes = append(e.Sizes, size)
	}
	for _, match := range blockLimit.FindAllStringSubmatch(directives, -1) {
		block := [3]int{side(match[2]), side(match[3]), side(match[4])}
		if match[1] == "reqntid" {
			e.RequiredBlock = block
		} else {
			e.MaxThreads = block[0] * block[1] * block[2]
		}
	}
	return e
}

// side reads one dimension of a block. It caps the value far above any device's limit, so that three can still be multiplied.
func side(literal string) int { return min(max(1, number(literal)), 1<<20) }

// number parses a number, and returns 0 for any other text.
func number(literal string) int {
	n, _ := strconv.ParseInt(strings.TrimSuffix(literal, "U"), 0, 32)
	return int(n)
}
