package manual

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/starling-go/starling/internal/kernel/gosource"
	"github.com/starling-go/starling/internal/kernelgen"
	"github.com/starling-go/starling/internal/suites/testenv"
)

const contextFolder = "internal/suites/manual/testdata/"

func TestCodeCompiles(t *testing.T) {
	watchSources(t)
	pages := slices.DeleteFunc(manual(t), func(p page) bool { return p.name == tutorial || p.name == recipes })
	for _, problem := range checkCode(t, os.DirFS(root), pages) {
		t.Error(problem)
	}
}

func TestBadCodeIsFound(t *testing.T) {
	const (
		head    = "package p\nimport \"github.com/starling-go/starling/data\"\n"
		context = head + "func _(s []int) {\n\t//block h :=\n\t_ = h\n}\n"
		good    = "# Title\n\n```go\nh := data.Wrap(s)\n```\n"
	)
	for name, c := range map[string]struct {
		page, context string
		want          []string
	}{
		"nothing wrong":    {good + "```sh\nnot Go\n```\n", context, nil},
		"a name that went": {"```go\nh := data.Wrap(s)\nh = data.Gone(s)\n```", context, []string{"docs/p.md:3: undefined: data.Gone"}},
		"bad syntax":       {"```go\nh := data.Wrap(s)\nh = h h\n```", context, []string{"docs/p.md:3: syntax error"}},
		"a new page":       {good, "", []string{"docs/p.md:4: the block has no context"}},
		"a new block":      {good + "- In a list:\n  ```go\n  h.In()\n  ```\n", context, []string{"docs/p.md:8: the block has no context"}},
		"a block that went": {"# Title\n", context, []string{
			contextFolder + `p.go.txt:4: 0 blocks of docs/p.md start with "h :="`}},
		"two alike": {good + good, context, []string{
			contextFolder + "p.go.txt:4: 2 blocks", "docs/p.md:4: the block has no context", "docs/p.md:9: the block has no context"}},
		"a bad context": {good, context + "var _ = data.Gone\n", []string{contextFolder + "p.go.txt:7: undefined: data.Gone"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{"docs/p.md": {Data: []byte(c.page)}}
			if c.context != "" {
				files[contextFolder+"p.go.txt"] = &fstest.MapFile{Data: []byte(c.context)}
			}
			p, err := readPage(files, "docs/p.md")
			if err != nil {
				t.Fatal(err)
			}
			wantProblems(t, checkCode(t, files, []page{p}), c.want...)
		})
	}
}

func TestAnOpenBlockIsFound(t *testing.T) {
	_, err := readPage(fstest.MapFS{"p.md": {Data: []byte("# Title\n```go\nx := 1\n")}}, "p.md")
	wantProblems(t, []string{fmt.Sprint(err)}, "p.md:2: the block is never closed")
}

// checkCode returns what is wrong with the pages' blocks. Each page is a package.
func checkCode(t *testing.T, files fs.FS, pages []page) (problems []string) {
	t.Helper()
	sources := map[string]string{}
	for _, p := range pages {
		name := strings.TrimSuffix(path.Base(p.name), ".md")
		contextName := contextFolder + name + ".go.txt"
		context, err := fs.ReadFile(files, contextName)
		if err != nil && !os.IsNotExist(err) {
			t.Fatal(err)
		}
		source, mismatches := splice(p, contextName, string(context))
		problems = append(problems, mismatches...)
		if len(mismatches) == 0 && len(p.blocks) > 0 {
			sources[name] = source
		}
	}
	if len(sources) == 0 {
		return problems
	}
	return append(problems, compile(t, sources)...)
}

// splice puts a page's blocks into its context, with line directives so that the compiler blames the right file.
func splice(p page, contextName, context string) (source string, problems []string) {
	lines := strings.Split(context, "\n")
	placed := map[int]bool{}
	for i, line := range lines {
		start, ok := strings.CutPrefix(strings.TrimSpace(line), "//block ")
		if !ok {
			continue
		}
		found := slices.DeleteFunc(slices.Clone(p.blocks), func(b block) bool { return !strings.HasPrefix(strings.TrimSpace(b.code), start) })
		if len(found) != 1 {
			problems = append(problems, fmt.Sprintf("%s:%d: %d blocks of %s start with %q, not one", contextName, i+1, len(found), p.name, start))
			continue
		}
		placed[found[0].line] = true
		lines[i] = fmt.Sprintf("//line %s:%d\n%s\n//line %s:%d", p.name, found[0].line, found[0].code, contextName, i+2)
	}
	for _, b := range p.blocks {
		if !placed[b.line] {
			problems = append(problems, fmt.Sprintf("%s:%d: the block has no context: add a //block line to %s", p.name, b.line, contextName))
		}
	}
	return fmt.Sprintf("//line %s:1\n%s", contextName, strings.Join(lines, "\n")), problems
}

// compile builds each source as a package, and returns the errors. An overlay puts them in the module without writing there.
func compile(t *testing.T, sources map[string]string) (problems []string) {
	t.Helper()
	module, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	write := func(name string, content []byte) string {
		file := filepath.Join(scratch, name)
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	replace, packages := map[string]string{}, []string{}
	for name, source := range sources {
		replace[filepath.Join(module, contextFolder, name, "page.go")] = write(name+".go", []byte(source))
		packages = append(packages, "./"+contextFolder+name)
	}
	for name, generated := range generateKernels(t, sources) {
		replace[filepath.Join(module, contextFolder, name, kernelgen.FileName)] = write(name+"_gen.go", generated)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", os.DevNull, "-overlay", write("overlay.json", overlay))
	build.Args, build.Dir = append(build.Args, packages...), module
	printed, err := build.CombinedOutput()
	if err == nil {
		return nil
	}
	for line := range strings.Lines(string(printed)) {
		if !strings.HasPrefix(line, "#") {
			problems = append(problems, strings.TrimSpace(line))
		}
	}
	if len(problems) == 0 {
		t.Fatal(err)
	}
	return problems
}

// generateKernels returns the generated file for each source that has Go kernels.
func generateKernels(t *testing.T, sources map[string]string) map[string][]byte {
	t.Helper()
	pages, generated := map[string]string{}, map[string][]byte{}
	for name, source := range sources {
		if strings.Contains(source, gosource.Directive) {
			pages[filepath.Join(name, "page.go")] = source
		}
	}
	if len(pages) == 0 {
		return nil
	}
	dir := t.TempDir()
	testenv.NewModule(t, dir, pages)
	files, err := kernelgen.Generate(dir, "./...")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		generated[filepath.Base(filepath.Dir(file.Path))] = file.Text
	}
	return generated
}

// watchSources lists the module's folders. The cache of test results sees what this process
// reads and not what the compiler does, so it would otherwise keep a pass after the API changed.
func watchSources(t *testing.T) {
	t.Helper()
	err := filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
