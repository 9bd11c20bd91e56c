package manual

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
)

const root = "../../.."

// A page is a Markdown file, with its code set apart from its prose.
type page struct {
	name   string
	prose  []string // every line, with those of code blocks empty
	blocks []block  // those in Go
	texts  []block  // those marked as text, which in the tutorial are what its program prints
}

type block struct {
	line int // of its first line of code
	code string
}

func manual(t *testing.T) []page {
	t.Helper()
	names, err := fs.Glob(os.DirFS(root), "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no pages in docs: %v", err)
	}
	var pages []page
	for _, name := range append(names, "README.md", "CONTRIBUTING.md") {
		p, err := readPage(os.DirFS(root), name)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, p)
	}
	return pages
}

func readPage(files fs.FS, name string) (page, error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return page{}, err
	}
	lines := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	p := page{name: name, prose: make([]string, len(lines))}
	opened, language := 0, "" // of the block that is open, if one is
	for i, line := range lines {
		info, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case opened == 0 && fence:
			opened, language = i+1, strings.TrimSpace(info)
		case opened == 0:
			p.prose[i] = line
		case fence && info == "":
			b := block{opened + 1, strings.Join(lines[opened:i], "\n")}
			switch language {
			case "go":
				p.blocks = append(p.blocks, b)
			case "text":
				p.texts = append(p.texts, b)
			}
			opened = 0
		}
	}
	if opened != 0 {
		return page{}, fmt.Errorf("%s:%d: the block is never closed", name, opened)
	}
	return p, nil
}

// wantProblems checks that there are just these problems, each known by its start.
func wantProblems(t *testing.T, got []string, want ...string) {
	t.Helper()
	same := len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		same = strings.HasPrefix(got[i], want[i])
	}
	if !same {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
