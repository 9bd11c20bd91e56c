package release

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	update       = flag.Bool("update", false, "write compatible additions to api.txt")
	incompatible = flag.Bool("incompatible", false, "let -update drop and change lines")
)

func TestAPI(t *testing.T) {
	m := load(t, root, platforms[0])
	if len(m.errors) > 0 {
		t.Fatalf("the module does not compile:%s", indented(m.errors))
	}
	s := survey(m)
	t.Run("Listing", func(t *testing.T) {
		if err := reconcile(t, root+"/api.txt", sorted(slices.Concat(s.lines, toolLines(t))), *update, *incompatible); err != nil {
			t.Error(err)
		}
	})
	for _, check := range []struct {
		name, fault string
		found       []string
	}{
		{"Comments", "these have no doc comment", undocumented(m)},
		{"Types", "users cannot name these types", s.leaks},
		{"Examples", "these packages have no Example with an Output comment", withoutExample(t, m)},
	} {
		t.Run(check.name, func(t *testing.T) {
			if len(check.found) > 0 {
				t.Errorf("%s:%s", check.fault, indented(sorted(check.found)))
			}
		})
	}
}

// reconcile compares the API with its listing, and rewrites that as far as it is allowed to.
func reconcile(t *testing.T, path string, lines []string, update, incompatible bool) error {
	t.Helper()
	const command = "go test ./internal/suites/release -run TestAPI -update"
	listed := strings.FieldsFunc(read(t, path), func(r rune) bool { return r == '\n' })
	gone, added := without(listed, lines), without(lines, listed)
	switch {
	case len(gone) > 0 && (!update || !incompatible):
		return fmt.Errorf("an incompatible change: programs may rely on these lines of api.txt, which no longer hold:%s\n"+
			"A new field breaks an unkeyed literal, and a new method breaks an interface's other implementations.\n"+
			"The new lines are:%s\nTo break those programs on purpose, run: %s -incompatible", indented(gone), indented(added), command)
	case update:
		return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600)
	case len(added) > 0:
		return fmt.Errorf("a compatible addition is not in api.txt:%s\nTo promise it for good, run: %s", indented(added), command)
	}
	return nil
}

func TestChangesAreJudged(t *testing.T) {
	const same, grown, broken = "", "a compatible addition", "an incompatible change"
	cases := []struct{ before, after, verdict string }{
		{"func F[T any](x T) {}", "func F[U any](y U) {}", same},
		{"", "func F() {}", grown},
		{"type T struct{ A int; _ int }", "type T struct{ A, B int; _ int }", grown},
		{"type I interface{ seal() }", "type I interface{ seal(); M() }", grown},
		{"func F() {}", "", broken},
		{"func F() {}", "func F(...int) {}", broken},
		{"const C = 1", "const C = 2", broken},
		{"type T struct{ A int }", "type T struct{ A, B int }", broken},
		{"type T struct{ A, B int }", "type T struct{ B, A int }", broken},
		{"type T struct{ a int }", "type T struct{ a []int }", broken},
		{"type I interface{ M() }", "type I interface{ M(); N() }", broken},
		{"type I interface{ M() }", "type I interface{ M(); seal() }", broken},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", broken},
	}
	before, after := sources{}, sources{}
	for i, c := range cases {
		name := fmt.Sprintf("p%02d/a.go", i)
		before[name], after[name] = c.before, c.after
	}
	old, current := survey(before.load(t)).lines, survey(after.load(t)).lines
	for i, c := range cases {
		elsewhere := func(line string) bool { return !strings.HasPrefix(line, fmt.Sprintf("p%02d", i)) }
		path := listing(t, slices.DeleteFunc(slices.Clone(old), elsewhere)...)
		verdict := same
		if err := reconcile(t, path, slices.DeleteFunc(slices.Clone(current), elsewhere), false, false); err != nil {
			verdict = err.Error()
		}
		if !strings.HasPrefix(verdict, c.verdict) || c.verdict == same && verdict != same {
			t.Errorf("from %q to %q: got %q, want %q", c.before, c.after, verdict, c.verdict)
		}
	}
}

func TestUpdatingDropsNoLineUnasked(t *testing.T) {
	for _, c := range []struct {
		lines, want                 string
		update, incompatible, fails bool
	}{
		{lines: "a b", update: true, want: "a b"},
		{lines: "b", update: true, want: "a", fails: true},
		{lines: "b", incompatible: true, want: "a", fails: true},
		{lines: "b", update: true, incompatible: true, want: "b"},
	} {
		path := listing(t, "a")
		if err := reconcile(t, path, strings.Fields(c.lines), c.update, c.incompatible); (err != nil) != c.fails {
			t.Errorf("%+v: the error is %v", c, err)
		}
		expect(t, strings.Fields(read(t, path)), strings.Fields(c.want)...)
	}
}

func listing(t *testing.T, lines ...string) (path string) {
	t.Helper()
	return filepath.Join(sources{"api.txt": strings.Join(lines, "\n")}.write(t), "api.txt")
}
