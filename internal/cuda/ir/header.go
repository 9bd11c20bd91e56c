// Package ir reads NVVM IR as text: the header, which must be right before
// libNVVM sees it, and the signatures of functions.
package ir

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	triple     = "nvptx64-nvidia-cuda"
	dataLayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64" +
		"-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
	// shortLayout is how clang spells the same layout, leaving out what LLVM assumes.
	shortLayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
)

// FullHeader is a module with nothing but a header, whose data layout is spelt in full.
const FullHeader = `target triple = "` + triple + `"
target datalayout = "` + dataLayout + `"
!nvvmir.version = !{!0}
!0 = !{i32 2, i32 0}
`

// HasUsualLayout reports whether the module's data layout means the same as FullHeader's.
func (m Module) HasUsualLayout() bool {
	layouts := m.targets("datalayout")
	return len(layouts) == 1 && (layouts[0] == dataLayout || layouts[0] == shortLayout)
}

// Module is IR split into tokens, without its comments.
type Module struct{ tokens []string }

var token = regexp.MustCompile(`;.*|[%@!]?"[^"]*"|[%@!#]?[-\w$.]+|\S`)

// Parse splits IR into tokens. It never fails: judging the IR is the verifier's job.
func Parse(text string) Module {
	var m Module
	for _, t := range token.FindAllString(text, -1) {
		if t[0] != ';' {
			m.tokens = append(m.tokens, t)
		}
	}
	return m
}

// CheckHeader reports each line of the header that is missing or wrong, and what to write.
func (m Module) CheckHeader() error {
	var problems []error
	if values := m.targets("triple"); len(values) != 1 || values[0] != triple {
		problems = append(problems, fmt.Errorf("the module needs exactly this triple:\n\ttarget triple = %q", triple))
	}
	if values := m.targets("datalayout"); len(values) != 1 || !validLayout(values[0]) {
		problems = append(problems, fmt.Errorf("the module needs one valid data layout that includes i128:\n\ttarget datalayout = %q", dataLayout))
	}
	if !m.mentions("!nvvmir.version") {
		problems = append(problems, errors.New("the module needs its IR version:\n\t!nvvmir.version = !{!99}\n\t!99 = !{i32 2, i32 0}"))
	}
	return errors.Join(problems...)
}

// NeedsLibdevice reports whether the module names a function of NVVM's maths library.
func (m Module) NeedsLibdevice() bool { return m.mentions("@__nv_") || m.mentions(`@"__nv_`) }

// HasOpaquePointers reports whether the module writes ptr, as LLVM has since version 15.
func (m Module) HasOpaquePointers() bool { return slices.Contains(m.tokens, "ptr") }

func (m Module) mentions(prefix string) bool {
	for _, t := range m.tokens {
		if strings.HasPrefix(t, prefix) {
			return true
		}
	}
	return false
}

// targets returns the value of each line "target property = ...".
func (m Module) targets(property string) []string {
	var values []string
	for rest := m.tokens; len(rest) >= 4; rest = rest[1:] {
		if rest[0] == "target" && rest[1] == property && rest[2] == "=" {
			values = append(values, strings.Trim(rest[3], `"`))
		}
	}
	return values
}

var (
	plainSpec     = regexp.MustCompile(`^(?:e|n16:32:64|S64|S128)$`)
	alignmentSpec = regexp.MustCompile(`^(?:p\d{0,3}:64|p[1-9]\d{0,2}:32|[ifv][1-9]\d{0,2}|a):(8|16|32|64|128|256)(?::(8|16|32|64|128|256))?$`)
)

// validLayout checks a data layout more strictly than LLVM, which aborts the process on one that it cannot parse.
func validLayout(layout string) bool {
	for spec := range strings.SplitSeq(layout, "-") {
		if plainSpec.MatchString(spec) {
			continue
		}
		match := alignmentSpec.FindStringSubmatch(spec)
		if match == nil {
			return false
		}
		required, _ := strconv.Atoi(match[1]) // the pattern admits only numbers
		if preferred, err := strconv.Atoi(match[2]); err == nil && preferred < required {
			return false
		}
	}
	return strings.Contains(layout, "i128:")
}
