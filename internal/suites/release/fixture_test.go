package release

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sources maps a file's path to its text. A Go file gets a package clause if it has none.
type sources map[string]string

// write makes a module called "m", on which a check can be shown to fail.
func (s sources) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	s["go.mod"] = "module m\ngo 1.26\n"
	for name, text := range s {
		path := filepath.Join(dir, name)
		if filepath.Ext(name) == ".go" && !strings.Contains(text, "package ") {
			text = "package " + filepath.Base(filepath.Dir(path)) + "\n" + text
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (s sources) load(t *testing.T) *module {
	t.Helper()
	m := load(t, s.write(t), platforms[0])
	expect(t, m.errors)
	return m
}

// expect compares two sets of lines.
func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if extra := without(got, want); len(extra) > 0 {
		t.Errorf("found:%s", indented(extra))
	}
	if missing := without(want, got); len(missing) > 0 {
		t.Errorf("did not find:%s", indented(missing))
	}
}

func without(lines, others []string) []string {
	return sorted(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }))
}

func sorted(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

func indented(lines []string) string { return "\n\t" + strings.Join(lines, "\n\t") }
