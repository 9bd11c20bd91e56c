package source

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
)

var cSeeds = []string{
	"#include \"a.h\"\n#include <b.h> // c\n#include_next <b.h>\n#include \"../inc/b.h\"\n#include <absent.h>",
	"/* x */ # /* y\n */ inc\\ \nlude \\\n <b.h>\n%:import <b.h>\n#embed \"a.h\"",
	"#if __has_include(<b.h>) && __has_include ( H ) || __has_include(\"no.h\")\n#define __has_include(x) 0",
	"#define H G\n#define G H\n#define G \"a.h\"\n#include H\n#include QUOTE(b.h)",
	"s = R\"x(\n#include <b.h>\n)x\"; R\"y( '\\'' \"/*\\\n#warning a/*.cl\n#include <b.h",
	"\xff\xfe#\x00i\x00", "\uFEFFa\r\nb\rc\\",
}

func FuzzScan(f *testing.F) {
	for _, seed := range cSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := lex(text)
		for i, at := range c.origin {
			if c.text[i] != text[at] && c.text[i] != ' ' || i > 0 && at <= c.origin[i-1] {
				t.Fatalf("byte %d of %q is not from byte %d", i, c.text, at)
			}
		}
		end := 0
		for _, ref := range scan(text, func(string, string) {}) {
			if ref.start < end || ref.end <= ref.start || ref.end > len(text) || !strings.ContainsAny(text[ref.start:][:1], "#%_") {
				t.Fatalf("after byte %d comes %+v", end, ref)
			}
			end = ref.end
		}
	})
}

// An absolute name would be looked for outside the test's own files.
var absoluteName = regexp.MustCompile(`["<][/\\]|:[/\\]`)

func FuzzGather(f *testing.F) {
	for i, seed := range cSeeds {
		f.Add(seed, cSeeds[(i+1)%len(cSeeds)], i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, unit, header string, keepMissing bool) {
		text, err := File{"src/main.cl", unit}.Text()
		headerText, _ := File{"src/a.h", header}.decode()
		if err != nil || absoluteName.MatchString(text.Content+headerText.Content) {
			return
		}
		fsys := tree(map[string]string{"src/main.cl": unit, "src/a.h": header, "inc/b.h": "#include \"../src/a.h\""})
		request := Request{Files: kernel.Files{FS: fsys, Names: []string{"src/main.cl"}, Include: []string{"inc"}}, KeepMissing: keepMissing}
		b, err := tryGather(request)
		if err != nil {
			return
		}
		if got := b.Units[0].Content; strings.Count(got, "\n") != strings.Count(text.Content, "\n")+2 {
			t.Errorf("lines have moved in %q", got)
		}
		for _, h := range b.Headers {
			if !fs.ValidPath(h.Name) {
				t.Errorf("a header is named %q", h.Name)
			}
		}
		if again := gather(t, request); again.Key() != b.Key() {
			t.Errorf("it gave %+v, and then %+v", b, again)
		}
	})
}

func FuzzLiftIncludes(f *testing.F) {
	f.Add("-DX\n-Ia\n-I\nb\n--include-path=c\n-include\nd.h\n--pre-include= e.h\n-isystem\n-I\n-w")
	f.Add("-I=\n")
	f.Fuzz(func(t *testing.T, lines string) {
		raw := strings.Split(lines, "\n")
		rest, folders, preIncludes, err := LiftIncludes(raw)
		if err != nil {
			return
		}
		lifted := slices.Concat(folders, preIncludes)
		if taken := len(raw) - len(rest); slices.Contains(lifted, "") || taken < len(lifted) || taken > 2*len(lifted) {
			t.Errorf("it left %q, and lifted %q", rest, lifted)
		}
		if again, _, _, err := LiftIncludes(rest); err != nil || !slices.Equal(again, rest) {
			t.Errorf("there was more to lift in %q: %v", rest, err)
		}
	})
}
