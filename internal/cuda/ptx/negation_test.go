package ptx

import "testing"

func TestMendNegations(t *testing.T) {
	for text, want := range map[string]string{
		"\tneg.s16 \t%rs54, %rs53;\n":  "\tmul.lo.s16 %rs54, %rs53, -1;\n",
		"\tsub.s16 \t%rs3, 7, %rs2;\n": "\tmad.lo.s16 %rs3, %rs2, -1, 7;\n",
		"\tabs.s16 \t%rs2, %rs1;\n":    "\t{ .reg .s32 wide; cvt.s32.s16 wide, %rs1; abs.s32 wide, wide; cvt.u16.u32 %rs2, wide; }\n",
		"\tneg.s32 \t%r2, %r1;\n":      "\tneg.s32 \t%r2, %r1;\n",
	} {
		if got := MendNegations(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
