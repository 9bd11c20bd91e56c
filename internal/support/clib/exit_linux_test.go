package clib

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyThatLibrarysExitHandlersRunAndOnlyOnce(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil || os.Getenv("STARLING_TEST_EXEC") != "" {
		t.Skip("it needs a C compiler for this architecture")
	}
	const source = "#include <stdlib.h>\nstatic int n; static void bump(void) { n++; }\nvoid arm(void) { atexit(bump); }\nint calls(void) { return n; }"
	var calls []Func
	for _, name := range []string{"a.so", "b.so"} {
		path := filepath.Join(t.TempDir(), name)
		compile := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-xc", "-o", path, "-")
		compile.Stdin = strings.NewReader(source)
		if printed, err := compile.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, printed)
		}
		library, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		library.Lookup("arm").Call()
		calls = append(calls, library.Lookup("calls"))
	}
	RunExitHandlers(calls[0])
	RunExitHandlers(calls[0])
	if a, b := int32(calls[0].Call()), int32(calls[1].Call()); a != 1 || b != 0 {
		t.Errorf("the handlers ran %d and %d times, want 1 and 0", a, b)
	}
}
