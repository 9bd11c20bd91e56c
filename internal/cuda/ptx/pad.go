package ptx

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A kernel with no group size must be right for any block that divides its range, and a block of one
// thread always does. Pad makes a variant that sees just that, whatever its real block is:
//
//	threadIdx = 0    blockIdx = the thread's index in the whole range
//	blockDim  = 1    gridDim  = the range
//
// Threads outside the range end at once. So no arithmetic on those four can tell the difference, and a
// grid-stride loop stays right. What could tell is code that reaches the real block or warp, which
// solitaryCode refuses.

// Padded is a module in which one kernel may be launched with more threads than its range has.
// The kernel takes three more parameters, the sides of the range, of 32 bits each.
type Padded struct {
	Text string
	// AnyGrid says that the kernel is right even for a range with longer sides than a real grid can have.
	AnyGrid bool
}

var (
	geometry    = regexp.MustCompile(`%(n?(?:tid|ctaid))\.([xyz])\b`)
	uniformFlow = regexp.MustCompile(`\b(bra|brx\.idx|call|ret)\.uni\b`)
	debugTarget = regexp.MustCompile(`\.target[^\n]*\bdebug\b`)
)

const rangeParams = ".param .u32 starling_range_x, .param .u32 starling_range_y, .param .u32 starling_range_z"

// Pad returns the padded variant of a kernel. The module's other kernels are emptied, to save
// assembling them. The error completes a sentence about why the kernel has no such variant.
func Pad(text, symbol string) (Padded, error) {
	if debugTarget.MatchString(text) {
		return Padded{}, errors.New("it is built for debugging")
	}
	all := slices.Collect(functions(text))
	reached, err := solitaryCode(text, symbol, all)
	if err != nil {
		return Padded{}, err
	}
	var out strings.Builder
	anyGrid, copied := true, 0
	for _, f := range all {
		if f.name == symbol {
			out.WriteString(text[copied:f.paramsEnd] + f.moreParams(rangeParams))
			copied = f.paramsEnd
		}
		out.WriteString(text[copied:f.bodyStart])
		copied = f.bodyStart + len(f.body)
		if !reached[f.name] {
			out.WriteString("\ntrap;\n")
			continue
		}
		anyGrid = anyGrid && onlyMultipliesGrid(f.body)
		body := geometry.ReplaceAllString(text[f.bodyStart:copied], "%starling_${1}_$2")
		out.WriteString(prologue(f.name == symbol))
		out.WriteString(uniformFlow.ReplaceAllString(body, "$1")) // a branch on blockIdx now divides a warp
	}
	return Padded{out.String() + text[copied:], anyGrid}, nil
}

// moreParams returns the text that adds parameters at paramsEnd.
func (f function) moreParams(declarations string) string {
	switch {
	case !f.hasParamList:
		return "(" + declarations + ")"
	case len(f.params) == 0:
		return declarations
	}
	return ", " + declarations
}

// The assembler folds the constants, and drops what a function does not use.
const (
	findThread = `
.reg .u32 %starling_tid_#, %starling_ntid_#, %starling_ctaid_#;
mov.u32 %starling_tid_#, %tid.#;
mov.u32 %starling_ntid_#, %ntid.#;
mov.u32 %starling_ctaid_#, %ctaid.#;
mad.lo.u32 %starling_ctaid_#, %starling_ctaid_#, %starling_ntid_#, %starling_tid_#;
mov.u32 %starling_tid_#, 0;
mov.u32 %starling_ntid_#, 1;
`
	checkThread = `.reg .u32 %starling_nctaid_#;
ld.param.u32 %starling_nctaid_#, [starling_range_#];
setp.ge.or.u32 %starling_outside, %starling_ctaid_#, %starling_nctaid_#, %starling_outside;
`
)

func prologue(isKernel bool) string {
	eachAxis := func(code string) string {
		return strings.ReplaceAll(code, "#", "x") + strings.ReplaceAll(code, "#", "y") + strings.ReplaceAll(code, "#", "z")
	}
	if !isKernel {
		return eachAxis(findThread)
	}
	return "\n.reg .pred %starling_outside;\nmov.pred %starling_outside, 0;" + eachAxis(findThread+checkThread) + "@%starling_outside ret;\n"
}

// fullWidthOpcodes give the same result for any unsigned 32-bit operand, whatever the compiler took its limit to be.
var fullWidthOpcodes = []string{"mul.lo.s32", "mul.lo.u32", "mad.lo.s32", "mad.lo.u32", "mul.wide.u32", "mad.wide.u32", "cvt.u64.u32"}

// onlyMultipliesGrid reports whether code does nothing with blockIdx and gridDim that might rely on
// their limits. A compiler that knows blockIdx.y to fit 16 bits may narrow other arithmetic on it.
func onlyMultipliesGrid(body string) bool {
	isGrid := func(operand string) bool { return strings.Contains(operand, "ctaid.") }
	holders := map[string]bool{}
	for _, operands := range instructions(body) {
		if slices.ContainsFunc(operands, isGrid) {
			holders[operands[0]] = true
		}
	}
	for opcode, operands := range instructions(body) {
		switch {
		case opcode == ".reg" || slices.Contains(fullWidthOpcodes, opcode):
		case slices.ContainsFunc(operands, isGrid):
			if opcode != "mov.u32" {
				return false
			}
		case slices.ContainsFunc(operands, func(operand string) bool { return holders[operand] }):
			return false
		}
	}
	return true
}
