package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestLiftIncludes(t *testing.T) {
	rest, folders, pre, err := LiftIncludes(strings.Fields("-DX -Ia -I b --include-path=c -include d.h --pre-include=e.h -w"))
	if got := fmt.Sprint(rest, folders, pre, err); got != "[-DX -w] [a b c] [d.h e.h] <nil>" {
		t.Errorf("got %s", got)
	}
	_, folders, pre, err = LiftIncludes([]string{`-I"a b"`, `-I 'c'`, "-I", `"d"`, `--include-path="e"`, `-I"f`, `-include "g h.h"`})
	if got := fmt.Sprintf("%q %q %v", folders, pre, err); got != `["a b" "c" "d" "e" "\"f"] ["g h.h"] <nil>` {
		t.Errorf("got %s", got)
	}
	if _, _, _, err := LiftIncludes([]string{"-I"}); err == nil {
		t.Error("-I with no folder was accepted")
	}
}

func TestDefines(t *testing.T) {
	if list, err := Defines(map[string]string{"B": "", "A(x)": "x + 1"}); fmt.Sprintf("%q", list) != `["A(x)=x + 1" "B"]` {
		t.Errorf("got %q, %v", list, err)
	}
	for name, value := range map[string]string{"A B": "", "": "", "-w": "", "A": "1\n#include <x>", "B": `1\`} {
		if _, err := Defines(map[string]string{name: value}); err == nil {
			t.Errorf("%q as %q was accepted", name, value)
		}
	}
}
