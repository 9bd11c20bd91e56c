package manual

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

const recipes = "docs/recipes.md"

var recipeLink = regexp.MustCompile(`\]\(\.\./(examples/recipes/\w+\.go)\)`)

func TestRecipesQuoteTheirPrograms(t *testing.T) {
	for _, problem := range checkQuotes(t, os.DirFS(root)) {
		t.Error(problem)
	}
}

func TestAMisquoteIsFound(t *testing.T) {
	const quote = "```go\nvar x = 1\n```\n"
	wantProblems(t, checkQuotes(t, fstest.MapFS{
		"examples/recipes/a.go": {Data: []byte("package p\nvar x = 1\n")},
		"examples/recipes/b.go": {Data: []byte("package p\nvar x = 12\n")},
		recipes:                 {Data: []byte(quote + "[a](../examples/recipes/a.go)\n" + quote + "[b](../examples/recipes/b.go)\n" + quote)},
	}), recipes+":2: no link", recipes+":10: examples/recipes/b.go does not have these lines")
}

// checkQuotes reports each block of the recipes that is not some whole lines of the file that was last linked to.
func checkQuotes(t *testing.T, files fs.FS) (problems []string) {
	t.Helper()
	p, err := readPage(files, recipes)
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range p.blocks {
		links := recipeLink.FindAllStringSubmatch(strings.Join(p.prose[:b.line], "\n"), -1)
		if len(links) == 0 {
			problems = append(problems, fmt.Sprintf("%s:%d: no link to a file of examples/recipes comes before the block", p.name, b.line))
			continue
		}
		name := links[len(links)-1][1]
		if !strings.Contains(readText(t, files, name), "\n"+b.code+"\n") {
			problems = append(problems, fmt.Sprintf("%s:%d: %s does not have these lines: make the two agree", p.name, b.line, name))
		}
	}
	return problems
}

// readText returns a file with the line endings of a page's blocks.
func readText(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	text, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
