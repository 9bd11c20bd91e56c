package clib

import (
	"os/signal"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/starling-go/starling/internal/suites/testenv"
)

func actionOf(s unix.Signal) (now action) {
	sigaction(int(s), nil, &now)
	return now
}

// cSignal returns C's signal(), which is what NVRTC calls.
func cSignal(t *testing.T) func(s unix.Signal, handler uintptr) (old uintptr) {
	t.Helper()
	libc, err := Open("libc.so.6")
	if err != nil {
		t.Skip(err)
	}
	return func(s unix.Signal, handler uintptr) uintptr { return libc.Lookup("signal").Call(uintptr(s), handler) }
}

func TestGuardTellsALibrarysChangesFromGos(t *testing.T) {
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	set, before := cSignal(t), actionOf(unix.SIGTERM)

	// Another guard ends while a library ignores the signal for a moment.
	compiling, loading := GuardSignals(), GuardSignals()
	old := set(unix.SIGTERM, sigIgnore)
	loading()
	set(unix.SIGTERM, old)
	compiling()
	if now := actionOf(unix.SIGTERM); now != before {
		t.Errorf("SIGTERM's action is %x, and was %x", now, before)
	}

	restore := GuardSignals()
	set(unix.SIGPIPE, sigIgnore)
	signal.Ignore(unix.SIGUSR2)
	restore()
	for _, s := range []unix.Signal{unix.SIGPIPE, unix.SIGUSR2} {
		if actionOf(s).handler != sigIgnore {
			t.Errorf("%q is no longer ignored", s)
		}
	}
}
