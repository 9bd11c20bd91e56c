package manual

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernelgen"
	"github.com/starling-go/starling/internal/suites/testenv"
)

const tutorial = "docs/tutorial.md"

var (
	goFileName  = regexp.MustCompile("`(\\w+\\.go)`")
	runFunction = regexp.MustCompile(`(?ms)^func run\(.*?^}`)
	heightsLine = regexp.MustCompile(`heights := .*`)
)

// followTutorial returns the reader's files, by name, on reaching a line of the page.
func followTutorial(t *testing.T, p page, line int) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, b := range p.blocks {
		switch {
		case b.line > line:
		case strings.HasPrefix(b.code, "package main"):
			names := goFileName.FindAllStringSubmatch(strings.Join(p.prose[:b.line], "\n"), -1)
			if len(names) == 0 {
				t.Fatalf("%s:%d: the page does not name this file", p.name, b.line)
			}
			files[names[len(names)-1][1]] = b.code + "\n"
		case runFunction.FindString(b.code) == b.code:
			files["main.go"] = runFunction.ReplaceAllLiteralString(files["main.go"], b.code)
		case heightsLine.FindString(b.code) == b.code:
			files["main.go"] = heightsLine.ReplaceAllLiteralString(files["main.go"], b.code)
		default:
			t.Fatalf("%s:%d: the block is not a file, the function run or the line that makes heights", p.name, b.line)
		}
	}
	return files
}

func readTutorial(t *testing.T) page {
	t.Helper()
	p, err := readPage(os.DirFS(root), tutorial)
	if err != nil || len(p.texts) == 0 {
		t.Fatalf("found no output in %s: %v", tutorial, err)
	}
	return p
}

func TestTheTutorialEndsWithItsExample(t *testing.T) {
	p := readTutorial(t)
	want := map[string]string{}
	for _, name := range []string{"main.go", "draw.go", "flood.go"} {
		want[name] = readText(t, os.DirFS(root), "examples/tutorial/"+name)
	}
	if got := followTutorial(t, p, len(p.prose)); !maps.Equal(got, want) {
		t.Errorf("examples/tutorial differs from what %s leaves, which is:\n%v", tutorial, got)
	}
}

func TestEachStepOfTheTutorialPrintsWhatItShows(t *testing.T) {
	watchSources(t)
	p, dir := readTutorial(t), t.TempDir()
	folder := func(output block) string { return fmt.Sprint("line", output.line) }
	sources := map[string]string{}
	for _, output := range p.texts {
		for name, text := range followTutorial(t, p, output.line) {
			sources[filepath.Join(folder(output), name)] = text
		}
	}
	testenv.NewModule(t, dir, sources)
	generated, err := kernelgen.Generate(dir, "./...")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range generated {
		testenv.WriteFile(t, file.Path, string(file.Text))
	}
	programs := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s", "-o", programs, "./...")
	build.Dir = dir
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	t.Setenv("DEVICE", "")
	for _, output := range p.texts {
		printed, err := exec.CommandContext(t.Context(), filepath.Join(programs, folder(output))).CombinedOutput()
		if err != nil || string(printed) != output.code+"\n" {
			t.Errorf("%s:%d: the program gave %v, and printed:\n%s", p.name, output.line, err, printed)
		}
	}
}
