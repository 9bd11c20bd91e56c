package gosource_test

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/gosource"
)

const original = `package heat

import (
	"fmt"
	"math"

	"example.com/units/v2"
)

const (
	north = iota
	south
	east
)

const (
	width  = 8
	height = 4
)

const note = ` + "`one\ntwo`" + `

type cell struct{ heat float32 }

func (c *cell) cool() { c.heat /= 2 }

// step is a kernel.
//
//starling:kernel float32
func step[T any](x float64) float64 {
	y := math.Sqrt(x) // why
	return y + units.Zero
}

func report() { fmt.Println("done") }
`

var names = []string{"south", "width", "note", "cell", "cell.cool", "step"}

func declaration(t *testing.T, text, name string) *gosource.Declaration {
	t.Helper()
	file, err := gosource.Parse("step.go", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Declaration(name)
}

func TestAnEditChangesTheHashOfWhatItAffects(t *testing.T) {
	for _, edit := range []struct{ from, to, changes string }{
		{`"done"`, `"finished"`, ""},
		{"{ c.heat /= 2 }", "{\n\tc.heat /= 2\n}", ""},
		{"Sqrt(x)", "Sqrt(\n\t\tx,\n\t)", ""},
		{"package heat\n", "// Package heat is new.\npackage heat\n\n\n", ""},
		{"// why", "/* because */", ""},
		{"step is a kernel", "step steps", ""},
		{"y + units.Zero", "y+\n\t\tunits.Zero", ""},
		{"kernel float32", "kernel   float32 ", ""},
		{" // why\n\treturn", "; return", ""},
		{"\n", "\r\n", ""},
		{"\t\"fmt\"\n", "\t\"os\"\n\tfmt \"log\"\n", ""},
		{"\t\"math\"\n", "\tmath \"math\"\n", ""},
		{"height = 4", "height = 5", ""},

		{"y + units", "y - units", "step"},
		{"Sqrt", "Cbrt", "step"},
		{"kernel float32", "kernel float32 fastmath", "step"},
		{"//starling:kernel float32\n", "", "step"},
		{`"math"`, `"example.com/math"`, "step"},
		{"units/v2", "units/v3", "step"},
		{"\t\"fmt\"\n", "\t\"fmt\"\n\t. \"example.com/builtins\"\n", strings.Join(names, " ")},
		{"north = iota\n", "north = iota\n\twest\n", "south"},
		{"= iota", "= iota + 1", "south"},
		{"width  = 8", "width  = 8.0", "width"},
		{"one\ntwo", "one\n two", "note"},
		{"heat float32", "heat float64", "cell"},
		{"(c *cell)", "(c cell)", "cell.cool"},
	} {
		edited := strings.ReplaceAll(original, edit.from, edit.to)
		var changed []string
		for _, name := range names {
			if declaration(t, edited, name).Hash != declaration(t, original, name).Hash {
				changed = append(changed, name)
			}
		}
		if got := strings.Join(changed, " "); got != edit.changes || edited == original {
			t.Errorf("replacing %q with %q changed %q, want %q", edit.from, edit.to, got, edit.changes)
		}
	}
}

func TestATokenKeepsItsIndexAndFollowsItsLine(t *testing.T) {
	token := declaration(t, original, "step").Token(strings.Index(original, "+ units"))
	moved := strings.NewReplacer("package heat\n", "package heat\n\n", "// why\n", "// why\n//line other.go:1\n", "\n", "\r\n").Replace(original)
	for _, text := range []string{original, moved} {
		before, _, _ := strings.Cut(text, "+ units")
		want := 1 + strings.Count(before, "\n")
		if got := declaration(t, text, "step").Line(token); got != want {
			t.Errorf("the token is on line %d, want %d", got, want)
		}
	}
}

func TestWhatIsNotThereIsReported(t *testing.T) {
	for _, name := range []string{"cool", "fmt", "y", ""} {
		if declaration(t, original, name) != nil {
			t.Errorf("%q is taken for a declaration", name)
		}
	}
	if _, err := gosource.Parse("step.go", []byte("package heat\nfunc (")); err == nil {
		t.Error("a broken file was parsed")
	}
}
