package ptx

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/cuda/cubin"
)

// What is wanted is what nvJitLink 13.2 puts in its relocatable cubin, which earlier versions cannot make.
func TestLinkages(t *testing.T) {
	const text = `.version 7.0
.target sm_75
.address_size 64
.visible .func a() { ret; } // .visible .func comment() {}
.visible .func (.param .b32 r) b(.param .b32 x, .param .b64 y, .param .f32 z, .param .f64 w) { { ret; } }
.visible .func (.param .align 8 .b8 r[24]) c(.param .align 4 .b8 x[12], .param .b8 y, .param .b16 z) { ret; }
.extern .func (.param .f32 r) called(.param .b32 y);
.extern .func unused();
.weak .func weak() { ret; }
.extern .global .b32 open[];
.visible .const .align 4 .b8 table[2] = {1, 2};
.visible .global .v2 .f32 first[3], second;
.visible .shared .b8 onChip[12];
.entry own() { ret; }
.visible .entry k(.param .b32 u) { call (o), called, (i); }`
	want := []cubin.Linkage{
		{Symbol: "a", Defined: true, Prototype: "#v"}, {Symbol: "b", Defined: true, Prototype: "#iilfd"},
		{Symbol: "c", Defined: true, Prototype: "#b24b12bh"}, {Symbol: "open"}, {Symbol: "table", Defined: true, Size: 2},
		{Symbol: "first", Defined: true, Size: 24}, {Symbol: "second", Defined: true, Size: 8},
		{Symbol: "k", Defined: true}, {Symbol: "called", Prototype: "#fi"},
	}
	if got := Linkages(text); !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
