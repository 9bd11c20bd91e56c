package ptx

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi"
)

func TestParse(t *testing.T) {
	m := Parse(`// .version 1.0
.version 8.5
.target sm_90a, debug
.file 1 "a // b .entry quoted() {"
/* .entry commented() {
} */
.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
.extern .func (.param .b32 r) absent(.param .b32 a);
.extern .global .align 4 .u32 elsewhere;
.visible .const .align 8 .f32 gain = 0f3F800000;
.const .v2 .f32 pair;
.extern .shared .align 4 .b8 dynamic[];
.entry bounded(.param .u32 n);
.visible .entry bounded(
	.param .u32 bounded_param_0, // a comment, with a comma)
	.param .f64 scale
) .pragma "nounroll"; .maxntid 16, 0x4 .minnctapersm 2 { ret; }
.entry fixed .reqntid 8, 2 { ret; }
`)
	aligned := func(name string, class abi.Class, size, align int) abi.Type {
		return abi.Type{Name: name, Size: size, Align: align, Scalars: []abi.Scalar{{Size: size, Class: class}}}
	}
	want := Module{Version: "8.5", Target: "sm_90a", Undefined: []string{"absent", "elsewhere"}, Entries: []Entry{
		{Symbol: "bounded", Sizes: []int{4, 8}, MaxThreads: 64, Params: []abi.Param{
			{Type: aligned(".u32", abi.Integer, 4, 4)},
			{Name: "scale", Type: aligned(".f64", abi.Float, 8, 8)},
		}},
		{Symbol: "fixed", RequiredBlock: [3]int{8, 2, 1}},
	}, Constants: []abi.Param{{Name: "gain", Type: aligned(".f32", abi.Float, 4, 8)}}}
	if !reflect.DeepEqual(m, want) {
		t.Errorf("got  %+v\nwant %+v", m, want)
	}
}

func TestParams(t *testing.T) {
	type argument struct {
		t      reflect.Type
		buffer bool
	}
	var (
		i32, f32 = argument{t: reflect.TypeFor[int32]()}, argument{t: reflect.TypeFor[float32]()}
		i64, f64 = argument{t: reflect.TypeFor[int64]()}, argument{t: reflect.TypeFor[float64]()}
		pair     = argument{t: reflect.TypeFor[[2]float32]()}
		buffer   = argument{f32.t, true}
	)
	for declaration, accepted := range map[string][]argument{
		".param .u32 p":                       {i32},
		".param .f32 p":                       {f32},
		".param .b32 p":                       {i32, f32},
		".param .s64 p":                       {i64, buffer},
		".param .f64 p":                       {f64},
		".param .u64 .ptr .global .align 4 p": {buffer},
		".param .u64 .ptr.align 1 p":          {buffer},
		".param .align 8 .b8 p[8]":            {i64, f64, pair},
		".param .f32 p[2]":                    {pair},
		".param .u64 .ptr .shared p":          nil,
		".param .texref p":                    nil,
	} {
		p, _ := parseParam(declaration)
		if p.Name != "p" {
			t.Errorf("%s is named %q", declaration, p.Name)
		}
		for _, a := range []argument{i32, f32, i64, f64, pair, buffer} {
			_, err := abi.Check("k", []abi.Param{p}, []abi.Argument{{Type: a.t, Kind: map[bool]abi.Kind{true: abi.Pointer}[a.buffer]}}, false)
			if (err == nil) != slices.Contains(accepted, a) {
				t.Errorf("%s given %v (buffer: %t): %v", declaration, a.t, a.buffer, err)
			}
		}
	}
}

func TestSection(t *testing.T) {
	const text = `.section .debug_abbrev
{
.b8 9
}
	.section	.debug_info
	{
.b8 1,2 // 3
.b16 772
label:
.b32 .debug_abbrev
.b8 -1
	}
.section .debug_macinfo
.b8 9
`
	if got, want := Section(text, ".debug_info"), []byte{1, 2, 4, 3, 0, 0, 0, 0, 255}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
