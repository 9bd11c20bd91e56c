package manual

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]*)[^)]*\)`)
	heading     = regexp.MustCompile(`^#{1,6} +(.*\S)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksResolve(t *testing.T) {
	for _, p := range manual(t) {
		for _, problem := range checkLinks(os.DirFS(root), p) {
			t.Error(problem)
		}
	}
}

func TestBadLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("# The `starling` tool, page-locked\n## Twice\n## Twice\n```sh\n# comment\n```\n")},
		"main.go":   {},
		"docs/p.md": {Data: []byte(`# Here
[a](#here) [b](../README.md#the-starling-tool-page-locked) [c](../README.md#twice-1) [d](../main.go) [e](https://example.com/x#y)
` + "`f[T](n)`\n```go\nf[T](n)\n```" + `
[a](../main.go), [b](README.md)
![a](images/gone.png)
[a](#twice)
[a](../README.md#comment)
[a](../main.go#here)
`)},
	}
	p, err := readPage(files, "docs/p.md")
	if err != nil {
		t.Fatal(err)
	}
	wantProblems(t, checkLinks(files, p),
		"docs/p.md:7: link to README.md",
		"docs/p.md:8: link to images/gone.png",
		"docs/p.md:9: link to #twice",
		"docs/p.md:10: link to ../README.md#comment",
		"docs/p.md:11: link to ../main.go#here",
	)
}

func checkLinks(files fs.FS, p page) (problems []string) {
	for i, line := range p.prose {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
			if err := resolve(files, p.name, match[1]); err != nil {
				problems = append(problems, fmt.Sprintf("%s:%d: link to %s: %v", p.name, i+1, match[1], err))
			}
		}
	}
	return problems
}

// resolve follows a link, unless it leads to another site.
func resolve(files fs.FS, from, link string) error {
	to, err := url.Parse(link)
	if err != nil || to.IsAbs() {
		return err
	}
	name := from
	if to.Path != "" {
		name = path.Join(path.Dir(from), to.Path)
	}
	if _, err := fs.Stat(files, name); err != nil || to.Fragment == "" {
		return err
	}
	target, err := readPage(files, name)
	if err == nil && !anchors(target)[to.Fragment] {
		return fmt.Errorf("%s has no such heading", name)
	}
	return err
}

// anchors names a page's headings as GitHub does.
func anchors(p page) map[string]bool {
	names := map[string]bool{}
	for _, line := range p.prose {
		match := heading.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		plain := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		name := plain
		for n := 1; names[name]; n++ {
			name = fmt.Sprintf("%s-%d", plain, n)
		}
		names[name] = true
	}
	return names
}
