package compile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// Every name in a probe has a prefix, because the program's macros are still in force.
const (
	// The program may have made errors of the warnings that a probe is full of.
	probeStart = ignoreWarnings + `#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif
`
	// Inside a struct, surplus initialisers are allowed even for a vector, and a sampler is refused.
	askSize = `typedef struct { $DECLARATION; } $N_type;
typedef struct { char starling_first; $N_type starling_second; } $N_aligned;
$CONSTANTS
void $N(__global uchar *starling_out) {
	((__global ulong *)starling_out)[0] = sizeof($N_type);
	((__global ulong *)starling_out)[1] = sizeof($N_aligned) - sizeof($N_type);
	$OFFSETS
	if (sizeof($N_type) <= $LIMIT) {
		$COPIES
	}
}
`
	// Access is volatile here and in clearBytes, or the optimiser treats padding as undefined.
	copyBytes = `for (uint starling_i = 0; starling_i < sizeof($N_type); starling_i++)
			starling_out[%d + starling_i] = ((volatile %s uchar *)&%s)[starling_i];
`
	clearBytes = `void $N_clear(volatile uchar *starling_p, uint starling_n) {
	while (starling_n--) starling_p[starling_n] = 0;
}
`
	askOpaque = `#define $N_is(starling_other) __builtin_types_compatible_p($TYPE, starling_other)
void $N(__global uchar *starling_out) {
	*(__global ulong *)starling_out = $SAMPLER * $N_is(sampler_t)
#ifdef cl_khr_3d_image_writes
		| 3 * $N_is(__write_only image3d_t)
#endif
		| 3 * $N_is(image3d_t) | 2 * $N_is(image2d_t) | 2 * $N_is(__write_only image2d_t)
		| $N_is(image1d_t) | $N_is(__write_only image1d_t);
}
`
)

// questionName is a question's function, and what a log calls its text.
func questionName(index int) string { return fmt.Sprint("starling_question", index) }

// probeSource returns a kernel that answers those questions which are about u.
func probeSource(kernel string, u *unit, questions []*question, onStack bool) string {
	var functions, calls strings.Builder
	for i, q := range questions {
		if q.unit == u {
			name := questionName(i)
			functions.WriteString(lineMark(name) + strings.ReplaceAll(q.source(onStack), "$N", name))
			fmt.Fprintf(&calls, "\t%s(starling_out + %d);\n", name, i*slotBytes)
		}
	}
	return fmt.Sprintf("%s%s%s__kernel void %s(__global uchar *starling_out) {\n%s}\n", probeStart, &functions, lineMark(kernel), kernel, &calls)
}

func (q *question) source(onStack bool) string {
	if q.level == opaqueOnly {
		return strings.NewReplacer("$TYPE", q.layout.Name, "$SAMPLER", strconv.Itoa(samplerAnswer)).Replace(askOpaque)
	}
	value := fmt.Sprintf("%#xUL", uint64(abi.ProbeValue))
	more := func(value string) string { return strings.Repeat(","+value, abi.MaxScalars-1) }
	var constants, copies string
	switch {
	case q.level == sizeOnly:
	case onStack:
		// A variable is in scope in its own initialisers, so the first one can clear the padding.
		constants = clearBytes
		copies = "$N_type $N_layout = {($N_clear((uchar *)&$N_layout, sizeof($N_type)), " + value + ")" + more(value) + "};\n" +
			fmt.Sprintf(copyBytes, layoutAt, "__private", "$N_layout")
	default:
		// C promises that a static variable's padding is zero.
		constants = "__constant $N_type $N_layout = {" + value + more(value) + "};\n"
		copies = fmt.Sprintf(copyBytes, layoutAt, "__constant", "$N_layout")
	}
	if q.level <= layoutAndSigns {
		constants += "__constant $N_type $N_signs = {" + abi.SignProbeValue + more(abi.SignProbeValue) + "};\n"
		copies += fmt.Sprintf(copyBytes, signsAt, "__constant", "$N_signs")
	}
	var offsets strings.Builder
	if q.level == withMembers {
		for i, path := range q.members {
			fmt.Fprintf(&offsets, "*(__global ulong *)(starling_out + %d) = __builtin_offsetof($N_type, starling_value.%s);\n", membersAt+i*offsetBytes, path)
		}
	}
	return strings.NewReplacer("$OFFSETS", offsets.String(), "$DECLARATION", declare(q.layout.Name, "starling_value"), "$CONSTANTS", constants,
		"$LIMIT", strconv.Itoa(valueBytes), "$COPIES", copies).Replace(askSize)
}

// declare spells a variable of a type. __typeof__ would not do: NVIDIA's adds an address space, which no field may have.
func declare(typeName, variable string) string {
	element, lengths, isArray := strings.Cut(typeName, "[")
	if isArray {
		variable += "[" + lengths
	}
	return element + " " + variable
}
