package ptx

import "testing"

func TestWidestAccess(t *testing.T) {
	for text, want := range map[string]int{
		"ld.param.u64 a, [p]; ld.global.nc.f32 v, [a]; st.global.u8 [a], v;": 4,
		"ld.shared.v4.f32 {a, b, c, d}, [s]; st.u16 [p], a;":                 2,
		"@p st.global.v2.f32 [p], {a, b};":                                   8,
		"{ld.v4.u32 {a, b, c, d}, [p];}":                                     16,
		"DONE:atom.global.add.f64 a, [p], b;":                                8,
		"ld.global.L2::128B.v4.f32 {a, b, c, d}, [p];":                       16,
		"atom.global.add.noftz.f16x2 a, [p], b;":                             16,
		"ld.global.v8.f32 {a}, [p];":                                         16,
		"cp.async.ca.shared.global [s], [p], 16;":                            16,
	} {
		if got := WidestAccess(text, 16); got != want {
			t.Errorf("%s: got %d, want %d", text, got, want)
		}
	}
}
