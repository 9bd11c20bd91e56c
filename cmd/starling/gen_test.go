package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/suites/testenv"
)

const userProgram = `package main

import (
	"context"
	"fmt"

	"example.com/user/internal/maths"
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
	"github.com/starling-go/starling/runtime"
)

type args struct{ X data.InOut[int] }

// These take names that generated code would use.
var generated, embed, min, copy, starlingArgs = 1, 2, 3, 4, 5

//starling:kernel
func invert(r par.Range, a args) {
	for i := range r.Each(a.X.Len()) {
		a.X.Slice()[i] = maths.Inverse(a.X.Slice()[i])
	}
}

func main() {
	rt, _ := runtime.New(runtime.Config{Devices: []string{"cpu"}})
	defer rt.Close()
	for _, x := range [][]int{{4, 5}, {0}} {
		g := rt.Group(context.Background())
		runtime.Submit(g, codelet.New("invert", invertKernel), args{data.Wrap(x).InOut()})
		err := g.Wait()
		fmt.Println(x, err)
	}
}
`

const userHelpers = `package maths

const scale = 100

func Inverse(x int) int { return outer{}.get() / x }

type (
	inner struct{}
	outer struct{ inner }
)

func (inner) get() int { return scale }
`

const helpersFile = "internal/maths/maths.go"

func newModule(t *testing.T) *shell {
	sh := newShell(t, nil)
	testenv.NewModule(t, sh.dir, map[string]string{"main.go": userProgram, helpersFile: userHelpers})
	return sh
}

func (sh *shell) wantProgramToPrint(phrases ...string) {
	sh.Helper()
	program := exec.CommandContext(sh.Context(), "go", "run", "-ldflags=-s", ".")
	program.Dir = sh.dir
	printed, err := program.CombinedOutput()
	for _, phrase := range phrases {
		if err != nil || !strings.Contains(string(printed), phrase) {
			sh.Errorf("the program gave %v, and %q is not in\n%s", err, phrase, printed)
		}
	}
}

func TestGenOnlyAnEditToWhatAKernelUsesMakesItStale(t *testing.T) {
	sh := newModule(t)
	sh.run("gen -check", exitFailed, "out of date", "starling_gen.go", "run go generate")
	sh.run("gen", 0)
	sh.run("gen --check ./...", 0)
	sh.wantProgramToPrint("[25 20] <nil>", "internal/maths/maths.go:5: integer divide by zero")

	sh.write(helpersFile, "\ufeff"+strings.ReplaceAll(strings.Replace(userHelpers, "\nconst", "\n// Unused is.\nfunc Unused() {}\n\nconst", 1), "\n", "\r\n"))
	sh.write("main.go", strings.Replace(userProgram, "{{4, 5}", "{{4, 10}", 1))
	sh.run("gen -check", 0)
	sh.wantProgramToPrint("[25 10] <nil>", "internal/maths/maths.go:8: integer divide by zero")

	sh.write(helpersFile, strings.Replace(userHelpers, "100", "200", 1))
	sh.run("gen -check", exitFailed, "out of date: starling_gen.go")
	sh.wantProgramToPrint("[4 10] starling", "is stale", "scale", "starling gen")

	sh.write(helpersFile, userHelpers)
	sh.write("internal/maths/later.go", "package maths\n\nfunc (outer) get() int { return 1 }\n")
	sh.wantProgramToPrint("is stale", "outer.get has been added, in example.com/user/internal/maths/later.go")

	sh.write(helpersFile, "//go:build ignore\n\n"+userHelpers)
	sh.write("internal/maths/later.go", "package maths\n\nfunc Inverse(int) int { return 1 }\n")
	sh.wantProgramToPrint("is stale", "Inverse has changed")
}

func TestGenLosesNothing(t *testing.T) {
	sh := newModule(t)
	sh.run("gen", 0)
	before := sh.read("starling_gen.go")
	for _, c := range []struct{ file, text, complaint string }{
		{"other.go", "package main\n\nfunc {", "other.go:3"},
		{helpersFile, userHelpers + "}", "maths.go:13"},
		{helpersFile, strings.Replace(userHelpers, "const", "var", 1), helpersFile + ":12:33: scale is a package variable"},
		{"other.go", "package main\n\nvar invertKernel int", "other.go:3:5: invertKernel is the name that the translation of invert gets"},
		{"other.go", "package main\n\ntype uint8 int", "other.go:3:6: the package declares uint8"},
	} {
		sh.write(c.file, c.text)
		sh.run("gen", exitFailed, c.complaint)
		if sh.read("starling_gen.go") != before {
			t.Errorf("the generated file changed, though %s", c.complaint)
		}
		sh.write("other.go", "package main")
		sh.write(helpersFile, userHelpers)
	}
	sh.write("starling_gen.go", "package main // my own")
	sh.run("gen", exitFailed, "was not written by starling gen")
	sh.run("gen fmt", exitFailed, "is not in your module")
}

func TestGenRemovesWhatIsNoLongerNeeded(t *testing.T) {
	sh := newModule(t)
	sh.run("gen", 0)
	if err := os.Rename(filepath.Join(sh.dir, "main.go"), filepath.Join(sh.dir, "renamed.go")); err != nil {
		t.Fatal(err)
	}
	sh.run("gen", 0)
	if !strings.Contains(sh.read("starling_gen.go"), "//go:embed renamed.go") {
		t.Error("the generated file does not embed the file that was renamed")
	}
	sh.write("renamed.go", strings.Replace(userProgram, "//starling:kernel", "", 1))
	sh.run("gen", 0)
	for _, pattern := range []string{"starling_gen*", "internal/maths/starling_gen*"} {
		if left, _ := filepath.Glob(filepath.Join(sh.dir, pattern)); left != nil {
			t.Errorf("%v is left", left)
		}
	}
	sh.run("gen", 0, "there is nothing to generate")
}
