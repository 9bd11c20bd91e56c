package release

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// compileErrors type-checks the Go, and builds only the packages that have assembly, unless it is told to build all.
func compileErrors(t *testing.T, dir string, on platform, all bool) []string {
	t.Helper()
	m := load(t, dir, on)
	var built []string
	for _, p := range m.packages {
		if hasAssembly := func(q *pkg) bool { return q.folder == p.folder && len(q.SFiles) > 0 }; len(p.GoFiles) > 0 &&
			(all || hasAssembly(p) || slices.ContainsFunc(load(t, dir, platforms[0]).packages, hasAssembly)) {
			built = append(built, p.ImportPath)
		}
	}
	if len(m.errors) > 0 || len(built) == 0 {
		return m.errors
	}
	if out, err := on.command(dir, append([]string{"build"}, built...)...).CombinedOutput(); err != nil {
		return []string{err.Error() + ": " + string(out)}
	}
	return nil
}

func TestEveryPlatformCompilesTheSameAPI(t *testing.T) {
	for _, on := range platforms[1:] {
		t.Run(on.String(), func(t *testing.T) {
			expect(t, compileErrors(t, root, on, os.Getenv("STARLING_TEST_LONG") != ""))
			expect(t, survey(load(t, root, on)).lines, survey(load(t, root, platforms[0])).lines...)
		})
	}
}

func TestWhatDoesNotCrossCompileIsFound(t *testing.T) {
	dir := sources{
		"a/a.go": "func F() { g() }", "a/g_linux.go": "func g() {}",
		"b/b.go": "func F()", "b/f_amd64.s": "TEXT ·F(SB),4,$0\n\tRET\n",
	}.write(t)
	for on, want := range map[platform]string{{"windows", "amd64"}: "undefined: g", {"linux", "arm64"}: "missing function body"} {
		if got := strings.Join(compileErrors(t, dir, on, false), "\n"); !strings.Contains(got, want) {
			t.Errorf("%v: got %q, want %q", on, got, want)
		}
	}
}
