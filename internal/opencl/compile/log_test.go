package compile

import (
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
)

// The log is NVIDIA's.
func TestTidyLog(t *testing.T) {
	l, err := layOut(mustUnit(t, &Request{Text: "\n#include \"a.h\" x\n#line 40 \"gen.y\"\n\nbad", Files: kernel.Files{Inline: map[string]string{"a.h": "\n\nbad"}}}))
	if err != nil {
		t.Fatal(err)
	}
	defer l.remove()
	main, header := l.folder+"/"+unitFile, l.folder+"/starling_header_0.h"
	got := l.tidy("In file included from <kernel>:1:\n" + main + ":3:9: warning: extra tokens\n#include \"" + header + "\" x\n" +
		"In file included from " + main + ":3:\n" + header + ":4:1: error: one\n" + main + ":6:1: error: two\n" +
		"(): Warning: Function k is a kernel, so overriding noinline attribute. The function may be inlined when called.\n\n")
	const want = "Source:2:9: warning: extra tokens\n#include \"a.h\" x\nIn file included from Source:2:\na.h:3:1: error: one\ngen.y:41:1: error: two"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func mustUnit(t *testing.T, p *Request) *unit {
	t.Helper()
	u, err := newUnit(p)
	if err != nil {
		t.Fatal(err)
	}
	return u
}
