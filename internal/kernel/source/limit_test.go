package source

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
)

func TestLimits(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"huge.h": "", "full.h": "", "small.h": "12345"})
	// These take no room on the disk, and far too much in memory.
	if err := errors.Join(os.Truncate("huge.h", 1<<36), os.Truncate("full.h", MaxBytes)); err != nil {
		t.Fatal(err)
	}
	including := func(name string, others Tally) Request {
		return Request{Units: []File{{"string", "#include <" + name + ">"}}, Folders: []string{"."}, Others: others}
	}
	const unit = int64(len("#include <small.h>"))
	for want, request := range map[string]Request{
		"huge.h has 68719476736 bytes, which is past the limit of 256 MiB":         {Files: kernel.Files{Names: []string{"huge.h"}}},
		"huge.h has 68719476736 bytes":                                             including("huge.h", Tally{}),
		"with full.h the program has 268435461 bytes":                              {Files: kernel.Files{Names: []string{"small.h", "full.h"}}},
		"with string the program has 268435457 bytes":                              including("small.h", Tally{bytes: MaxBytes - unit + 1}),
		"with small.h the program has 268435457 bytes":                             including("small.h", Tally{bytes: MaxBytes - unit - 4}),
		"with small.h the program has 20001 files, which is past the limit of 200": including("small.h", Tally{files: maxFiles - 1}),
	} {
		if _, err := tryGather(request); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	gather(t, including("small.h", Tally{bytes: MaxBytes - unit - 5, files: maxFiles - 2}))
}

// Each of these takes minutes if some step is quadratic.
func TestRepetitiveTextIsGatheredInOnePass(t *testing.T) {
	const n = 20_000
	var chain strings.Builder
	for i := range n {
		fmt.Fprintf(&chain, "#define m%d m%d\n#include m%[1]d\n", i, i+1)
	}
	for name, text := range map[string]string{
		"a chain of macros": fmt.Sprintf("%s#define m%d <a.h>", &chain, n),
		"unclosed includes": strings.Repeat("#include <", n) + "\n#include <a.h>",
		"unclosed tests":    "#if " + strings.Repeat("__has_include(<)", n) + "\n#include <a.h>",
		"unclosed strings":  strings.Repeat("R\"x())))))))\"\n", n) + "#include <a.h>",
	} {
		files := kernel.Files{FS: tree(map[string]string{"inc/a.h": "FOUND"}), Include: []string{"inc"}}
		if b := gather(t, Request{Files: files, Units: []File{{"string", text}}}); len(b.Headers) == 0 || !strings.Contains(b.Headers[0].Content, "FOUND") {
			t.Errorf("%s: the headers are %q", name, b.Headers)
		}
	}
}
