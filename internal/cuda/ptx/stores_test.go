package ptx

import "testing"

func TestWhatAParameterReaches(t *testing.T) {
	const library = `.visible .func (.reg .u64 r) pass(.reg .u32 n, .reg .u64 p) { mov.u64 r, p; ret; }`
	for body, want := range map[string]Reach{
		"ld.u32 v, [a]; st.u32 [b], v;":                                        None,
		"// st.u32 [a], v;\n setp.eq.u64 q, a, b; @q st.u32 [b], 1;":           None,
		"cp.async.ca.shared.global [s], [a], 16;":                              None,
		"wmma.load.a.sync.aligned.row.m16n16k16.f16 {v, w}, [a];":              None,
		".loc 1 2 3\n L: @!q st.global.L1::no_allocate.v2.u32 [a+8], {v, w};":  Direct,
		".loc 1 2 3, function_name $L0, inlined_at 1 2 3\n red.add.u32 [a],1;": Direct,
		"L: st.u32 [c], v; add.u64 c, a, 4; bra L;":                            Direct,
		"{ mov.b64 {v, w}, a; } mov.b64 c, {v, w}; atom.inc.u32 v, [c], 1;":    Direct,
		"cp.async.bulk.global.shared::cta.bulk_group [a], [s], 16;":            Direct,
		"call (c), pass, (1, a); st.u32 [c], 1;":                               Direct,
		"st.local.u64 [s], a; ld.local.u64 c, [s]; st.u32 [c], 1;":             Indirect,
		"call elsewhere, (a);":                                                 Unseen,
	} {
		text := ".entry k(.param .u64 x, .param .u64 y) .maxntid 32 { ld.param.u64 a, [x]; ld.param.u64 b, [y];\n" + body + " }"
		if got := TraceStores([]string{text, library}).Through("k", 0); got != want {
			t.Errorf("%s gives %d, want %d", body, got, want)
		}
	}
	if got := TraceStores(nil).Through("k", 0); got != Unseen {
		t.Errorf("a kernel with no PTX gives %d", got)
	}
}
