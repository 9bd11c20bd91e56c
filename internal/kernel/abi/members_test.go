package abi

import (
	"reflect"
	"strings"
	"testing"
)

func TestMembersThatChangedPlaces(t *testing.T) {
	type size struct{ W, H int32 }
	for name, c := range map[string]struct {
		members []Member
		refused bool
	}{
		"in order":      {[]Member{{"w", 0}, {"h", 4}}, false},
		"swapped":       {[]Member{{"h", 0}, {"w", 4}}, true},
		"other names":   {[]Member{{"rows", 0}, {"columns", 4}}, false},
		"one name only": {[]Member{{"h", 0}, {"depth", 4}}, false},
		"not told":      {nil, false},
	} {
		declared := Vector("Q", Signed, 4, 2)
		declared.Members = c.members
		for _, kind := range []Kind{Value, Pointer} {
			_, err := CheckOne(Param{Kind: kind, Type: declared}, Argument{Kind: kind, Type: reflect.TypeFor[size]()}, false)
			if (err != nil) != c.refused {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestAMismatchNamesItsMember(t *testing.T) {
	declared := Type{
		Name: "P", Size: 32, Members: []Member{{"n", 0}, {"lo", 4}, {"hi", 8}, {"gain", 16}},
		Scalars: []Scalar{{0, 4, Signed}, {4, 4, Float}, {8, 4, Float}, {16, 8, Float}},
	}
	field := func(spelt string) reflect.StructField {
		name, kind, _ := strings.Cut(spelt, ":")
		types := map[string]reflect.Type{"i": reflect.TypeFor[int32](), "u": reflect.TypeFor[uint32](), "": reflect.TypeFor[float32](), "d": reflect.TypeFor[float64]()}
		return reflect.StructField{Name: name, Type: types[kind]}
	}
	for fields, want := range map[string]string{
		"N:i Lo Hi Extra Gain:d End:d":  "",
		"N:i Lo Extra Hi Gain:d End:d":  "member hi gets Extra, and Hi lies in its padding",
		"N:i Lo:i Hi Gain:d End:d":      "at member lo (byte 4), where the kernel has float32 and Go has Lo (int32)",
		"N:i Lo Hi Gain":                "at member gain (byte 16), where the kernel has float64 and Go has nothing",
		"N:i Lo Hi Gain:d":              "end it with _ [8]byte",
		"N:i Lo Hi Gain:d End:d More:d": "Go's field More",
		"N:u Lo Hi Gain:d End:d":        "int32 for uint32 at member n",
	} {
		var all []reflect.StructField
		for spelt := range strings.FieldsSeq(fields) {
			all = append(all, field(spelt))
		}
		_, err := CheckOne(Param{Kind: Pointer, Type: declared}, Argument{Kind: Pointer, Type: reflect.StructOf(all)}, false)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}
