package abi

import (
	"reflect"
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
