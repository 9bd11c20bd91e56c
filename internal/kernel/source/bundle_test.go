package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/starling-go/starling/codelet/kernel"
)

func tree(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func tryGather(request Request) (*Bundle, error) {
	units, err := Read(request.Files)
	if err != nil {
		return nil, err
	}
	request.Units = append(request.Units, units...)
	return Gather(request)
}

func gather(t *testing.T, request Request) *Bundle {
	t.Helper()
	b, err := tryGather(request)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

var includeLine = regexp.MustCompile(`(?m)^\s*#include "(starling_header_\d+\.h)"`)

// expand replaces the includes of a bundle's headers, each header once.
func expand(b *Bundle, text string, seen map[string]bool) string {
	return includeLine.ReplaceAllStringFunc(text, func(line string) string {
		name := includeLine.FindStringSubmatch(line)[1]
		if seen[name] {
			return ""
		}
		seen[name] = true
		return "\n" + expand(b, b.Headers[slices.IndexFunc(b.Headers, func(f File) bool { return f.Name == name })].Content, seen)
	})
}

// words returns those of the expanded units that are in capitals.
func words(b *Bundle) string {
	var all []string
	for _, unit := range b.Units {
		all = append(all, regexp.MustCompile(`\b[A-Z]{2,}\b`).FindAllString(expand(b, unit.Content, map[string]bool{}), -1)...)
	}
	return strings.Join(all, " ")
}

func TestWhereHeadersAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		request Request
		want    string
	}{
		"beside the source first":   {text: `#include "a.h"`, want: "BESIDE"},
		"not so in angle brackets":  {text: `#include <a.h>`, want: "INLINE"},
		"nor when told not to":      {text: `#include "a.h"`, request: Request{NoSourceFolder: true}, want: "INLINE"},
		"folders in order":          {text: `#include "b.h"`, want: "FIRST"},
		"beside the header":         {text: `#include "deep/c.h"`, want: "SIBLING SECOND"},
		"with Windows slashes":      {text: `#include "..\two\b.h"`, want: "SECOND"},
		"one file by two names":     {text: "#include <b.h>\n#include \"../one/b.h\"", want: "FIRST"},
		"in a cycle":                {text: `#include "loop.h"`, want: "LOOP"},
		"oddly spelt":               {text: "/* x */ # /* y */ include \\\n <b.h> // z", want: "FIRST"},
		"not in comments":           {text: "/*\n#include \"a.h\"\n*/ // #include <b.h>\nchar *s = \"/*\";\n#include <b.h>", want: "FIRST"},
		"after a glob in a warning": {text: "#warning kernels/*.cl\n#include <b.h>", want: "FIRST"},
		"around a long comment":     {text: "# /* x\n */ include <b.h>", want: "FIRST"},
		"in a split keyword":        {text: "#inc\\\nlude <b.h>", want: "FIRST"},
		"with two slashes":          {text: "#include <deep//b.h>", want: "SIBLING"},
		"not in a raw string":       {text: "s = R\"x(\n#include <b.h>\n)x\";"},
		"in the next folder":        {text: "#include <next.h>", want: "LATER EARLIER"},
		"not by a stand-in":         {text: "#define __has_include(x) 0"},
		"before the first line":     {text: "MAIN", request: Request{PreIncludes: []string{"b.h", "a.h"}}, want: "FIRST BESIDE MAIN"},
	} {
		c.request.Files = kernel.Files{
			FS: tree(map[string]string{
				"src/main.cl": c.text, "src/a.h": "BESIDE", "src/loop.h": "#include \"loop.h\"\nLOOP",
				"one/a.h": "FOLDER", "one/b.h": "FIRST", "two/b.h": "SECOND",
				"one/next.h": "#include_next <next.h>\nEARLIER", "two/next.h": "LATER",
				"two/deep/c.h": "#include \"b.h\"\n#include \"../b.h\"", "two/deep/b.h": "SIBLING",
			}),
			Names: []string{"./src/main.cl"}, Include: []string{"one", "two/"}, Inline: map[string]string{"a.h": "INLINE"},
		}
		b := gather(t, c.request)
		if got := words(b); got != c.want || b.Computed {
			t.Errorf("%s: got %q, want %q, in %+v", name, got, c.want, b)
		}
		if lines := strings.Count(b.Units[0].Content, "\n") - len(c.request.PreIncludes); lines != strings.Count(c.text, "\n")+2 {
			t.Errorf("%s: lines have moved in %q", name, b.Units[0].Content)
		}
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheKeyCoversEveryHeaderHoweverItIsFound(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	files := map[string]string{
		"src/main.cu":  "#include \"beside.h\"\n#include <listed.h>\n#include <raw.h>\n#include \"" + filepath.ToSlash(dir) + "/absolute.h\"\n#if __has_include(<late.h>)\n#endif",
		"src/beside.h": "", "inc/listed.h": `#include "nested.h"`, "inc/nested.h": "", "raw/raw.h": "", "absolute.h": "", "inc/pre.h": "",
	}
	writeFiles(t, files)
	request := Request{Files: kernel.Files{Names: []string{"src/main.cu"}, Include: []string{"inc"}}, Folders: []string{"raw"}, PreIncludes: []string{"pre.h"}}
	keys := []string{gather(t, request).Key()}
	writeFiles(t, map[string]string{"inc/unused.h": "x"})
	if gather(t, request).Key() != keys[0] {
		t.Error("a header that nothing includes changed the key")
	}
	files["inc/late.h"] = ""
	for name, content := range files {
		writeFiles(t, map[string]string{name: content + "\n// changed"})
		key := gather(t, request).Key()
		if slices.Contains(keys, key) {
			t.Errorf("changing %s left the key as it was", name)
		}
		keys = append(keys, key)
	}
}

func TestAHeaderThatIsNotFound(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"here.h": "", "system/here.h": `#include "inner.h"`, "system/inner.h": "1"})
	request := Request{Units: []File{{"string", "#include \"here.h\"\n#if __has_include(<here.h>)"}}}
	if got := gather(t, request).Units[0].Content; !strings.Contains(got, "#error cannot find the header \"here.h\"\n#if 0") {
		t.Errorf("a driver could still read the current folder:\n%s", got)
	}
	request.KeepMissing = true
	missing := gather(t, request).Missing
	before, err1 := Digest(nil, []string{"system"}, missing)
	writeFiles(t, map[string]string{"system/inner.h": "2"})
	after, err2 := Digest(nil, []string{"system"}, missing)
	if !slices.Equal(missing, []string{"here.h"}) || before == after || err1 != nil || err2 != nil {
		t.Errorf("the digests of %v are %s (%v) and %s (%v)", missing, before, err1, after, err2)
	}
}

func TestAHeaderThatAMacroNames(t *testing.T) {
	for text, want := range map[string]string{
		"#define H \"c.h\"\n#include H":                   "BESIDE",
		"#define H <c.h>\n#include H":                     "FOLDER",
		"#define H FROM_OPTION\n#include H":               "ODD",
		"#include QUOTE(c.h)":                             "BESIDE",
		"#define H \"absent.h\"\n#include H":              "cannot find",
		"#define H \"nul.h\"\n#include H":                 "NUL byte",
		"#define H \"c.h\"\n#include H\n#include <u.hdr>": "could be inc/c.h or src/c.h",
		"#define H \"../inc/c.h\"\n#include H":            "cannot leave its folder",
	} {
		fsys := tree(map[string]string{
			"src/main.cl": text, "src/c.h": "BESIDE", "src/c.odd": "ODD", "src/nul.h": "\x00", "inc/c.h": "FOLDER", "inc/u.hdr": "#include H",
		})
		b, err := tryGather(Request{Files: kernel.Files{FS: fsys, Names: []string{"src/main.cl"}, Include: []string{"inc"}}, Defines: []string{`FROM_OPTION="c.odd"`}})
		got := fmt.Sprint(err)
		if err == nil {
			at := slices.IndexFunc(b.Headers, func(f File) bool { return !strings.HasPrefix(f.Name, "starling_") })
			got = expand(b, b.Headers[at].Content, map[string]bool{})
		}
		if !strings.Contains(got, want) || err == nil && !b.Computed {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestJoinedUnitsHaveOnePreInclude(t *testing.T) {
	b := gather(t, Request{Units: []File{{"a", "x"}, {"b", "y"}}, PreIncludes: []string{"pre.h"}, Joined: true})
	if !strings.Contains(b.Units[0].Content, "pre.h") || strings.Contains(b.Units[1].Content, "pre.h") {
		t.Errorf("the units are %q", b.Units)
	}
}

func TestFilesSavedOnWindowsAreTheSame(t *testing.T) {
	wide := func(high, low int) func(string) string {
		return func(text string) string {
			var encoded []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
				encoded = append(encoded, byte(unit>>high), byte(unit>>low))
			}
			return string(encoded)
		}
	}
	key := func(save func(string) string) string {
		fsys := tree(map[string]string{"a.cl": save("#include \"a.h\"\n#define X \\\n 1 // µs\n"), "a.h": save("int a;\n")})
		return gather(t, Request{Files: kernel.Files{FS: fsys, Names: []string{"a.cl"}}}).Key()
	}
	for name, save := range map[string]func(string) string{
		"CRLF":      strings.NewReplacer("\n", "\r\n").Replace,
		"BOM":       func(text string) string { return "\uFEFF" + text },
		"UTF-16 LE": wide(0, 8),
		"UTF-16 BE": wide(8, 0),
	} {
		if key(save) != key(strings.Clone) {
			t.Errorf("%s makes another program", name)
		}
	}
}

// endless is a file system whose files never end.
type endless struct{ fs.File }

func (endless) Open(string) (fs.File, error) { return endless{}, nil }
func (endless) Read(p []byte) (int, error)   { return len(p), nil }
func (endless) Close() error                 { return nil }
func (endless) Stat() (fs.FileInfo, error)   { return fs.Stat(tree(nil), ".") }

func TestABadFileIsNamed(t *testing.T) {
	fsys := tree(map[string]string{"empty.cl": "", "blank.cl": "\uFEFF \r\n", "nul.cl": "a\nb\x00", "good.cl": "x"})
	for want, files := range map[string]kernel.Files{
		"cannot read absent.cl":       {FS: fsys, Names: []string{"absent.cl"}},
		"empty.cl is empty":           {FS: fsys, Names: []string{"empty.cl"}},
		"blank.cl is empty":           {FS: fsys, Names: []string{"blank.cl"}},
		"nul.cl has a NUL byte on li": {FS: fsys, Names: []string{"nul.cl"}},
		"include folder incude":       {FS: fsys, Names: []string{"good.cl"}, Include: []string{"incude"}},
		"past the limit":              {FS: endless{}, Names: []string{"huge.cl"}},
	} {
		if _, err := tryGather(Request{Files: files}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestADigestCoversWhatAMacroMayName(t *testing.T) {
	folder := t.TempDir()
	digest := func(name, content string) string {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		key, err := Digest([]File{{"first.h", "#include <second.h>"}}, []string{folder}, []string{"first.h"})
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	if digest("second.h", "int a;") != digest("other.h", "int b;") {
		t.Error("a header that nothing includes changes the key")
	}
	if digest("second.h", "#include CHOSEN") == digest("other.h", "long b;") {
		t.Error("a header that a macro may name does not change the key")
	}
}
