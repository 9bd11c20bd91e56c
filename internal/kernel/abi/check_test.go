package abi

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
)

func value[T any]() Argument { return Argument{Name: "a", Type: reflect.TypeFor[T]()} }

func buffer[T any]() Argument { return Argument{Name: "a", Type: reflect.TypeFor[T](), Kind: Pointer} }

func TestWhatFitsAParameter(t *testing.T) {
	type (
		padded struct {
			A uint8
			_ [15]byte
			V [4]float32
		}
		mixed struct {
			A int32
			B uint32
		}
		packed struct {
			A uint8
			V [4]float32
		}
	)
	var (
		integer, float = Vector("int", Signed, 4, 1), Vector("float", Float, 4, 1)
		float4         = Vector("float4", Float, 4, 4)
		float3         = Type{Name: "float3", Size: 16, Scalars: float4.Scalars[:3]}
		record         = Type{Name: "record", Size: 32, Scalars: []Scalar{{0, 1, Unsigned}, {16, 4, Float}, {20, 4, Float}}}
	)
	for name, c := range map[string]struct {
		param         Param
		arg           Argument
		regroup, fits bool
	}{
		"the other sign":             {Param{Type: integer}, value[uint32](), false, true},
		"a wider integer":            {Param{Type: integer}, value[int64](), false, false},
		"a float for an integer":     {Param{Type: integer}, value[float32](), false, false},
		"four floats for three":      {Param{Type: float3}, value[[4]float32](), false, true},
		"three floats for three":     {Param{Type: float3}, value[[3]float32](), false, false},
		"a padded struct":            {Param{Type: record}, value[padded](), false, true},
		"a packed struct":            {Param{Type: record}, value[packed](), false, false},
		"bits for a half":            {Param{Type: Vector("half", Float, 2, 1)}, value[uint16](), false, true},
		"a Go pointer":               {Param{Kind: Word, Type: Vector("u64", Integer, 8, 1)}, value[*int](), false, false},
		"a buffer for a word":        {Param{Kind: Word, Type: Vector("u64", Integer, 8, 1)}, buffer[float32](), false, true},
		"an integer for a pointer":   {Param{Kind: Pointer, Type: float}, value[uint64](), false, false},
		"a buffer for void":          {Param{Kind: Pointer}, buffer[padded](), false, true},
		"floats for float4, by item": {Param{Kind: Pointer, Type: float4}, buffer[float32](), false, false},
		"floats for float4, by hook": {Param{Kind: Pointer, Type: float4}, buffer[float32](), true, true},
		"three floats for four":      {Param{Kind: Pointer, Type: float4}, buffer[[3]float32](), true, false},
		"twelve floats for four":     {Param{Kind: Pointer, Type: float4}, buffer[[12]float32](), true, true},
		"a second lane's other sign": {Param{Kind: Pointer, Type: integer}, buffer[mixed](), true, false},
		"ints for float4, by hook":   {Param{Kind: Pointer, Type: float4}, buffer[int32](), true, false},
		"anything for an image":      {Param{Kind: Unsupported}, buffer[float32](), true, false},
	} {
		if _, err := Check("k", []Param{c.param}, []Argument{c.arg}, c.regroup); (err == nil) != c.fits || !c.fits && !errors.Is(err, ErrArgument) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWhatACheckSays(t *testing.T) {
	var (
		integer, word = Vector("int", Signed, 4, 1), Vector("size_t", Unsigned, 8, 1)
		flag, char    = Vector("bool", Bool, 1, 1), Vector("uchar", Unsigned, 1, 1)
		no, yes       = kernel.Known(false), kernel.Known(true)
		image         = Param{Kind: Image, Dims: 2, Access: kernel.ReadOnly}
		written       = func(a Argument) Argument { a.Writes = true; return a }
		as            = func(kind Kind, dims int, a Argument) Argument { a.Kind, a.Dims = kind, dims; return a }
	)
	for i, c := range []struct {
		param Param
		arg   Argument
		// want starts with error or condition, or is empty.
		want string
	}{
		{Param{Type: integer}, value[uint32](), "condition"},
		{Param{Kind: Pointer, Type: integer}, buffer[uint32](), "error.*signs differ.*codelet.As"},
		{Param{Type: Vector("u32", Integer, 4, 1)}, value[int32](), ""},
		{Param{Kind: Pointer, Type: integer, Const: no}, buffer[int32](), ""},
		{Param{Kind: Pointer, Type: integer, Const: no}, written(buffer[int32]()), ""},
		{Param{Kind: Pointer, Type: integer, Const: yes}, buffer[int32](), ""},
		{Param{Kind: Pointer, Type: integer, Const: no, Constant: true}, buffer[int32](), ""},
		{Param{Kind: Pointer, Type: integer}, buffer[int32](), ""},

		{Param{Type: integer}, value[int](), "error.*int .*is int .*fixed width"},
		{Param{Kind: Pointer, Type: integer}, buffer[uint](), "error.*fixed width"},
		{Param{Type: word}, value[uint32](), "error.*size_t .uint64.*is uint32"},
		{Param{Type: word}, value[uint](), ""},
		{Param{Type: word}, value[uintptr](), "error.*host address"},
		{Param{Kind: Word, Type: word}, value[uintptr](), "error.*host address"},
		{Param{Kind: Pointer, Type: word}, buffer[uintptr](), "error.*host address"},
		{Param{Type: word}, value[struct{ P uintptr }](), "error.*host address"},
		{Param{Type: integer}, value[bool](), "error.*one byte"},
		{Param{Type: flag}, value[bool](), ""},
		{Param{Type: char}, value[bool](), ""},
		{Param{Type: flag}, value[uint8](), "error.*0 or 1"},
		{Param{Kind: Pointer, Type: char}, written(buffer[bool]()), "error.*0 or 1"},

		{Param{Kind: Local, Type: integer}, buffer[int32](), "error.*local memory of int.*hook"},
		{Param{Kind: Local, Type: integer}, as(Local, 0, value[float32]()), "error.*local memory of float32"},
		{Param{Kind: Local, Type: integer}, as(Local, 0, value[int32]()), ""},
		{image, as(Image, 2, value[uint8]()), ""},
		{image, as(Image, 3, value[uint8]()), "error.*read_only 2-D image.*3-D"},
		{image, written(as(Image, 2, value[uint8]())), "error.*write_only"},
		{Param{Kind: Sampler}, value[uint64](), "error.*a sampler"},
		{Param{Kind: Word, Type: word}, Argument{Kind: Sampler}, "error.*a sampler"},
	} {
		var got string
		if conditions, err := Check("k", []Param{c.param}, []Argument{c.arg}, false); err != nil {
			got = "error: " + err.Error()
		} else if len(conditions) > 0 {
			got = "condition"
		}
		if (got == "") != (c.want == "") || !regexp.MustCompile("^"+c.want).MatchString(got) {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestWhatIsNotKnownIsUnavailable(t *testing.T) {
	described := Describe([]Param{{Kind: Word}, {Name: "x", Kind: Pointer, Constant: true, Type: Type{Name: "float", Size: 4, Align: 4}}})
	got, err := json.Marshal(described)
	const want = `[{"name":null,"type":null,"kind":null,"size":null,"align":null,"const":null,"restrict":null,"volatile":null,"access":"none"},` +
		`{"name":"x","type":"float*","kind":"constant","size":4,"align":4,"const":null,"restrict":null,"volatile":null,"access":"none"}]`
	var back []kernel.Param
	if string(got) != want || err != nil || json.Unmarshal(got, &back) != nil || !slices.Equal(back, described) {
		t.Errorf("got %s, %v, which reads back as %v", got, err, back)
	}
	if size := described[0].Size.String(); size != "unavailable" {
		t.Errorf("an unknown size prints as %s", size)
	}
}
