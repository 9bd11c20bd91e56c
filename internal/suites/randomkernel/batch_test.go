package randomkernel

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernelgen"
	"github.com/starling-go/starling/internal/suites/randomkernel/draw"
)

// batch is kernels that are built into one program.
type batch struct {
	seeds []int
	// cases adds those in testdata/cases. They run before the others.
	cases bool
	// quick turns off Go's optimiser, which halves the time to build.
	quick bool
}

// build makes the batch's program. A kernel that is refused, or whose translation does not compile, fails the test and is left out.
func (b batch) build(t *testing.T, program string) {
	for {
		err := b.tryToBuild(t, program)
		if err == nil {
			return
		}
		before := len(b.seeds)
		b.seeds = slices.DeleteFunc(slices.Clone(b.seeds), func(seed int) bool {
			lines := regexp.MustCompile(`(?m)^.*\b`+draw.Name(seed)+`(\D.*)?$`).FindAllString(err.Error(), 3)
			if lines != nil {
				fail(t, draw.Name(seed), strings.Join(lines, "\n"))
			}
			return lines != nil
		})
		if len(b.seeds) == before {
			t.Fatal(err)
		}
	}
}

func (b batch) tryToBuild(t *testing.T, program string) error {
	dir := b.write(t)
	files, err := kernelgen.Generate(dir, ".")
	if err != nil {
		return err
	}
	for _, f := range files {
		must(t, os.WriteFile(f.Path, f.Text, 0o600))
	}
	compilerFlags := "-e -dwarf=false"
	if b.quick {
		compilerFlags += " -N -l"
	}
	_, err = goCommand(t, dir, "build", "-gcflags="+compilerFlags, "-ldflags=-s -w", "-buildvcs=false", "-o", program, ".")
	return err
}

// write makes the batch's module. It is in a workspace with Starling's modules, so that what has been compiled of those is used again.
func (b batch) write(t *testing.T) (dir string) {
	dir = t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/batch")))
	if b.cases {
		must(t, os.CopyFS(dir, os.DirFS("testdata/cases")))
	}
	for _, seed := range b.seeds {
		writeKernel(t, dir, seed)
	}
	must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+draw.Module+"\n\ngo 1.26.0\n"), 0o600))
	modules, err := goCommand(t, ".", "list", "-m", "-f", "{{.Dir}}")
	must(t, err)
	_, err = goCommand(t, dir, append([]string{"work", "init", "."}, strings.Split(strings.TrimSpace(modules), "\n")...)...)
	must(t, err)
	sums, err := os.ReadFile("../../../go.work.sum")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "go.work.sum"), sums, 0o600))
	return dir
}

func writeKernel(t *testing.T, dir string, seed int) {
	files, err := draw.Files(seed)
	must(t, err)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, files[name], 0o600))
	}
}

func goCommand(t *testing.T, dir string, arguments ...string) (string, error) {
	command := exec.CommandContext(t.Context(), "go", arguments...)
	command.Dir = dir
	// Go fuses multiplications with additions for later processors.
	command.Env = append(os.Environ(), "GOAMD64=v1")
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", arguments[0], err, output)
	}
	return string(output), nil
}

// fail reports a kernel, and saves its source if it is a random one.
func fail(t *testing.T, kernel, complaint string) {
	t.Helper()
	var seed int
	if _, err := fmt.Sscanf(kernel, "k%d", &seed); err == nil {
		saved := filepath.Join(os.TempDir(), "starling-failed-kernels")
		writeKernel(t, saved, seed)
		kernel = filepath.Join(saved, kernel+".go")
	}
	t.Errorf("%s:\n%.1500s", kernel, strings.TrimSpace(complaint))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
