package ptx

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/abi/sound"
)

const (
	overflowing = ".entry k(.param .f32 a[2147483647][2147483647][3], .param .b128 b[1073741824]) .maxntid 2147483647, 2147483647, 3 {}"
	sections    = ".section .a {\n.b8 1, 2 // 3\n.b16 -1\n.b32 label\n}\n.section .b {\n.b64 0x10\n}"
)

func FuzzParse(f *testing.F) {
	compiled, err := os.ReadFile("../../../worker/cuda/testdata/add.ptx")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		string(compiled), overflowing, sections,
		".visible .const .align 8 .b8 c[24] = {1};\n.extern .func (.param .b32 r) f();\n.extern .global .u32 g; /* \"",
		".entry k(.param .u64 .ptr .shared .align 4 p, .param .align 16 .s16 v[4], .param .texref t) .pragma \"x\"; .reqntid 0x8, 2U {",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := Parse(text)
		for _, e := range m.Entries {
			if len(e.Sizes) != len(e.Params) || !sound.Params(e.Params) || e.MaxThreads < 0 {
				t.Fatalf("got %+v", e)
			}
			if padded, err := Pad(text, e.Symbol); err == nil && !strings.Contains(padded.Text, rangeParams) {
				t.Errorf("the padded %s does not take the range", e.Symbol)
			}
			for i, p := range e.Params {
				if size := e.Sizes[i]; size < 0 || (p.Kind == abi.Value || p.Kind == abi.Word) && (size == 0 || size != p.Type.Size) {
					t.Errorf("%+v takes %d bytes", p, size)
				}
			}
		}
		if !sound.Params(m.Constants) {
			t.Errorf("the constants are %+v", m.Constants)
		}
		if commented := Parse("/* .entry no() { */\n" + text); !reflect.DeepEqual(commented, m) {
			t.Errorf("a comment changed %+v into %+v", m, commented)
		}
		for _, l := range Linkages(text) {
			if l.Symbol == "" || l.Size < 0 {
				t.Errorf("a linkage is %+v", l)
			}
		}
		if _, unnamed := Routines(text)[""]; unnamed {
			t.Error("a routine has no symbol")
		}
		if data := Section(text, ".a"); len(data) > 4*len(text) {
			t.Errorf("a section has %d bytes", len(data))
		}
	})
}

func TestASizeThatOverflowsIsUnsupported(t *testing.T) {
	for _, p := range Parse(overflowing).Entries[0].Params {
		if p.Kind != abi.Unsupported {
			t.Errorf("got %+v", p)
		}
	}
}

// Each of these takes minutes if its search is quadratic.
func TestWhatIsLeftOpenIsSearchedOnce(t *testing.T) {
	for _, open := range []string{`/* "a" `, `.pragma "a" `, ".entry a({ ", ".extern .func ( .extern .func a "} {
		if m := Parse(".version 8.0\n" + strings.Repeat(open, 200_000/len(open))); m.Version != "8.0" {
			t.Errorf("before %q, the version is %q", open, m.Version)
		}
	}
}
