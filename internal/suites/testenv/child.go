package testenv

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const childVariable = "STARLING_TEST_CHILD"

// Child runs the test again in a new process with more environment settings,
// for drivers that read theirs once and for faults that spoil a process. In
// that process it returns true. Here it returns false, and what the child
// printed, having passed on a failure or a skip.
func Child(t *testing.T, settings ...string) (inChild bool, output string) {
	t.Helper()
	return ChildUnder(t, nil, settings...)
}

// ChildUnder is Child with a command that starts the process.
func ChildUnder(t *testing.T, launcher []string, settings ...string) (inChild bool, output string) {
	t.Helper()
	if InChild(t) {
		return true, ""
	}
	printed, err := again(t.Context(), t, launcher, settings).CombinedOutput()
	output = string(printed)
	switch {
	case err != nil:
		t.Fatalf("in a child process: %v\n%s", err, output)
	case skipped(t, output):
		t.Skip(output)
	case !strings.Contains(output, "--- PASS: "+t.Name()+" ("):
		t.Fatalf("the child process did not run the test:\n%s", output)
	}
	return false, output
}

// EndedChild is Child for a test whose process does not live to pass. Here it returns how that ended.
func EndedChild(t *testing.T, settings ...string) (inChild bool, end *os.ProcessState, output string) {
	t.Helper()
	if InChild(t) {
		return true, nil, ""
	}
	child := again(t.Context(), t, nil, settings)
	printed, err := child.CombinedOutput()
	output = string(printed)
	switch {
	case child.ProcessState == nil:
		t.Fatal(err)
	case skipped(t, output):
		t.Skip(output)
	}
	return false, child.ProcessState, output
}

func skipped(t *testing.T, output string) bool {
	return strings.Contains(output, "--- SKIP: "+t.Name()+" (")
}

// InChild reports whether this process was started to run the test again.
func InChild(t *testing.T) bool { return os.Getenv(childVariable) == t.Name() }

// again returns the command that runs only this test, behind a launcher if there is one.
func again(ctx context.Context, t *testing.T, launcher, settings []string) *exec.Cmd {
	t.Helper()
	levels := strings.Split(t.Name(), "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	limit := 5 * time.Minute
	if deadline, set := t.Deadline(); set && time.Until(deadline) > 2*limit { // a long run was asked for
		limit = time.Until(deadline) - limit
	}
	emulator := strings.Fields(os.Getenv("STARLING_TEST_EXEC")) // as go test's -exec
	words := slices.Concat(launcher, emulator, []string{self, "-test.v", "-test.timeout=" + limit.String(), "-test.run=" + strings.Join(levels, "/")})
	if skip := flag.Lookup("test.skip"); skip != nil && skip.Value.String() != "" { // it may name subtests that only the child reaches
		words = append(words, "-test.skip="+skip.Value.String())
	}
	child := exec.CommandContext(ctx, words[0], words[1:]...)
	// The race detector would otherwise sleep for a second as each child exits.
	child.Env = slices.Concat([]string{"GORACE=atexit_sleep_ms=0"}, os.Environ(), settings, []string{childVariable + "=" + t.Name()})
	return child
}
