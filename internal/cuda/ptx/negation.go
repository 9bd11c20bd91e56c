package ptx

import "regexp"

// NVIDIA's assembler negates a 16-bit number in 32 bits, and takes the result to have its sign extended, so that -(-32768) compares
// and shifts as 32768. It does the same for an absolute value, and for a subtraction from what it finds to be zero.
var negations = []struct {
	faulty *regexp.Regexp
	sound  string
}{
	{regexp.MustCompile(`\bneg\.s16\s+([^,;]+),([^,;]+);`), "mul.lo.s16 $1,$2, -1;"},
	{regexp.MustCompile(`\bsub\.s16\s+([^,;]+),([^,;]+),([^,;]+);`), "mad.lo.s16 $1,$3, -1,$2;"},
	{regexp.MustCompile(`\babs\.s16\s+([^,;]+),([^,;]+);`), "{ .reg .s32 wide; cvt.s32.s16 wide,$2; abs.s32 wide, wide; cvt.u16.u32 $1, wide; }"},
}

// MendNegations replaces the instructions that the assembler gets wrong, in PTX that has no predicate on them. No source code can
// avoid them, because the optimiser makes them out of wider arithmetic.
func MendNegations(text string) string {
	for _, n := range negations {
		text = n.faulty.ReplaceAllString(text, n.sound)
	}
	return text
}
