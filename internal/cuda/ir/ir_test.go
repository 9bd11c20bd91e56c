package ir

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi/sound"
)

func FuzzSignatures(f *testing.F) {
	written, err := os.ReadFile("../../../worker/cuda/testdata/absolute.ll")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		string(written),
		`%"a b" = type <{ i1, [3 x half], <3 x float>, %l* }> %l = type { %l addrspace(1)*, i128, %l } define void @"k"(ptr byval(%"a b") %0, %l %x, i8 signext)`,
		"define void @k([2147483647 x [2147483647 x [3 x i8]]], i9223372036854775807, <1073741823 x i8>, {[1073741824 x i8], i64}, ptr addrspace(3)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := Parse(text)
		if m.CheckHeader() == nil && (!strings.Contains(text, triple) || !strings.Contains(text, "i128:")) {
			t.Error("the header was accepted")
		}
		signatures := m.Signatures()
		for name, params := range signatures {
			if !sound.Params(params) {
				t.Fatalf("%s takes %+v", name, params)
			}
			for _, p := range params {
				if p.Type.Size > maxSize || len(p.Type.Name) > maxName {
					t.Errorf("%s takes %+v", name, p)
				}
			}
		}
		if respaced := Parse(strings.Join(m.tokens, " ; comment\n")).Signatures(); !reflect.DeepEqual(respaced, signatures) {
			t.Errorf("comments changed %+v into %+v", signatures, respaced)
		}
	})
}

func TestExtremeTypes(t *testing.T) {
	const n = 4000
	var chain strings.Builder
	for i := range n {
		fmt.Fprintf(&chain, "%%t%d = type { %%t%d }\n", i, i+1)
	}
	for name, c := range map[string]struct {
		before, declared string
		size             int
	}{
		"nested":          {declared: strings.Repeat("[1 x ", 100) + "i32" + strings.Repeat("]", 100), size: 4},
		"too deep":        {declared: strings.Repeat("[1 x ", n) + "i32" + strings.Repeat("]", n)},
		"named too often": {before: fmt.Sprintf("%s%%t%d = type { i32 }", &chain, n), declared: "%t0"},
		"many stars":      {declared: "i8" + strings.Repeat("*", n), size: 8},
		"many fields":     {declared: "{" + strings.Repeat("[256 x i8],", n/10) + "i8}", size: 256*n/10 + 1},
		"too large":       {declared: "[2147483647 x [2147483647 x [3 x i8]]]"},
		"after open ones": {before: strings.Repeat("define @f(", n), declared: "i16", size: 2},
	} {
		params := Parse(c.before + "\ndefine void @k(" + c.declared + ")").Signatures()["k"]
		if len(params) != 1 || params[0].Type.Size != c.size || len(params[0].Type.Name) > maxName {
			t.Errorf("%s: got %+v", name, params)
		}
	}
}
