package binding

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/suites/seeded"
)

// drawType lays out a random type as C would, where a struct may ask for more alignment than Go has.
func drawType(t *rapid.T, depth int) abi.Type {
	switch kind := rapid.IntRange(0, min(depth, 1)*3).Draw(t, "kind"); kind {
	case 0:
		s := rapid.SampledFrom([]abi.Scalar{
			{Size: 1, Class: abi.Signed}, {Size: 1, Class: abi.Bool}, {Size: 2, Class: abi.Float}, {Size: 4, Class: abi.Float},
			{Size: 4, Class: abi.Integer}, {Size: 8, Class: abi.Unsigned}, {Size: 8, Class: abi.Float},
		}).Draw(t, "scalar")
		return abi.Type{Size: s.Size, Align: s.Size, Scalars: []abi.Scalar{s}}
	case 1:
		element := drawType(t, depth-1)
		array := abi.Type{Align: element.Align}
		for i := range rapid.IntRange(1, 3).Draw(t, "length") {
			place(&array, element, "[0]", i == 0)
		}
		return array
	}
	s := abi.Type{Align: rapid.SampledFrom([]int{1, 1, 16}).Draw(t, "alignment")}
	for i := range rapid.IntRange(1, 4).Draw(t, "members") {
		member, name := drawType(t, depth-1), []string{"x", "y", "X", "the_rest"}[i]
		s.Size += -s.Size & (member.Align - 1)
		s.Members = append(s.Members, abi.Member{Path: name, Offset: s.Size})
		place(&s, member, name, true)
		s.Align = max(s.Align, member.Align)
	}
	s.Size += -s.Size & (s.Align - 1)
	return s
}

func place(whole *abi.Type, part abi.Type, path string, named bool) {
	for _, s := range part.Scalars {
		s.Offset += whole.Size
		whole.Scalars = append(whole.Scalars, s)
	}
	for _, m := range part.Members {
		if m.Path[0] != '[' {
			m.Path = "." + m.Path
		}
		if named {
			whole.Members = append(whole.Members, abi.Member{Path: path + m.Path, Offset: whole.Size + m.Offset})
		}
	}
	whole.Size += part.Size
}

func reflected(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), reflected(t.Elem()))
	case *types.Struct:
		var fields []reflect.StructField
		for f := range t.Fields() {
			field := reflect.StructField{Name: f.Name(), Type: reflected(f.Type())}
			if !f.Exported() {
				field.PkgPath = "padding"
			}
			fields = append(fields, field)
		}
		return reflect.StructOf(fields)
	}
	for _, value := range []any{false, int8(0), uint8(0), uint16(0), int32(0), uint64(0), float32(0), float64(0)} {
		if candidate := reflect.TypeOf(value); candidate.Name() == types.Typ[t.(*types.Basic).Kind()].Name() {
			return candidate
		}
	}
	panic(fmt.Sprint("no scalar was drawn for ", t))
}

func TestEveryTypeFitsItsParameter(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		c := drawType(t, 3)
		if rapid.IntRange(0, 4).Draw(t, "names") == 0 {
			c.Members = nil
		}
		written, err := typeFor(c)
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		parsed, err := types.Eval(token.NewFileSet(), nil, token.NoPos, written.text)
		if err == nil {
			_, err = abi.CheckOne(abi.Param{Kind: abi.Pointer, Type: c}, abi.Argument{Kind: abi.Pointer, Type: reflected(parsed.Type), Writes: true}, false)
		}
		if err != nil {
			t.Fatalf("%+v as %s: %v", c, written.text, err)
		}
	})
}

func TestAPackedStructIsRefused(t *testing.T) {
	packed := abi.Type{Size: 5, Scalars: []abi.Scalar{{Size: 1, Class: abi.Signed}, {Offset: 1, Size: 4, Class: abi.Float}}}
	if written, err := typeFor(packed); !errors.Is(err, errPacked) {
		t.Errorf("got %s (%v)", written.text, err)
	}
}
