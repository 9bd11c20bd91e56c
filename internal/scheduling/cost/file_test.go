package cost

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/starling-go/starling/internal/kernel/diskcache"
)

func fileIn(dir string) *File { return Beside(diskcache.New(dir, 0)) }

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(f *File, codelet string, models ...*Model) error {
	return f.Merge(map[Key][]Class{{Codelet: codelet}: News(models...)})
}

// restore returns the saved model of codelet "a".
func restore(t *testing.T, f *File) *Model {
	t.Helper()
	records, err := f.Read()
	succeed(t, err)
	m := new(Model)
	if at := slices.IndexFunc(records, func(r Record) bool { return r.Codelet == "a" }); at >= 0 {
		m.Restore(records[at].Classes)
	}
	return m
}

func expect(t *testing.T, m *Model, size int64, want time.Duration) {
	t.Helper()
	got, _ := m.Estimate(size)
	near(t, fmt.Sprint("the estimate for ", size), got, want)
}

func TestOverlappingRunsAddUp(t *testing.T) {
	f := fileIn(t.TempDir())
	succeed(t, save(f, "a", teach(new(Model), mib, time.Millisecond)))
	first, second := restore(t, f), restore(t, f)
	teach(teach(first, mib, time.Second), mib, time.Second)
	teach(second, 1, time.Microsecond)
	for _, m := range []*Model{first, second} {
		m.Forgo(1<<40, time.Minute)
		succeed(t, save(f, "a", m))
	}
	third := restore(t, f)
	expect(t, third, mib, time.Second) // the second did not bring back what it had loaded
	expect(t, third, 1, time.Microsecond)
	if third.Forgone(1<<40) != 2*time.Minute || News(third) != nil {
		t.Errorf("%v is forgone, and the news is %v", third.Forgone(1<<40), News(third))
	}
	succeed(t, save(f, "a", teach(third, 1<<40, time.Hour)))
	if left := restore(t, f).Forgone(1 << 40); left != 0 {
		t.Errorf("%v is still forgone after a run", left)
	}
}

func TestADisturbedDeviceDoesNotSpoilItsTwin(t *testing.T) {
	f := fileIn(t.TempDir())
	succeed(t, save(f, "a", teach(new(Model), mib, time.Millisecond), teach(teach(new(Model), mib, time.Second), mib, time.Second)))
	expect(t, restore(t, f), mib, time.Millisecond)
}

func TestConcurrentProcessesLoseNothing(t *testing.T) {
	const variable, processes, saves = "STARLING_TEST_MODELS", 4, 15
	if dir := os.Getenv(variable); dir != "" {
		for range saves {
			m := new(Model)
			m.Forgo(1, 1)
			succeed(t, save(fileIn(dir), "a", m))
		}
		return
	}
	self, err := os.Executable()
	succeed(t, err)
	dir := t.TempDir()
	var children errgroup.Group
	for range processes {
		child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+dir, "GORACE=atexit_sleep_ms=0")
		children.Go(child.Run)
	}
	succeed(t, children.Wait())
	if got := restore(t, fileIn(dir)).Forgone(1); got != processes*saves {
		t.Errorf("%d of %d saves are in the file", got, processes*saves)
	}
}

func TestADamagedFileIsReplacedAndANewerOneKept(t *testing.T) {
	for text, want := range map[string]error{
		``:                            ErrDamaged,
		`{}`:                          ErrDamaged,
		`{"version":1,"models":[{"co`: ErrDamaged,
		`{"version":1,"models":7}`:    ErrDamaged,
		`{"version":2,"models":7}`:    ErrNewer,
		`{"version":1,"models":[{"codelet":"a","classes":[{"log2":64},{"log2":-1},{"samples":[{"size":1,"ns":-1},{"size":0,"ns":1}]}]}]}`: nil,
	} {
		f := fileIn(t.TempDir())
		succeed(t, os.WriteFile(f.Path(), []byte(text), 0o600))
		if _, err := f.Read(); !errors.Is(err, want) {
			t.Errorf("reading %s gave %v", text, err)
		}
		err := save(f, "a", teach(new(Model), mib, time.Second))
		if errors.Is(want, ErrNewer) {
			if after, _ := os.ReadFile(f.Path()); string(after) != text || !errors.Is(err, ErrNewer) {
				t.Errorf("saving gave %v, and left %s", err, after)
			}
			continue
		}
		succeed(t, err)
		expect(t, restore(t, f), mib, time.Second)
		expect(t, restore(t, f), 1, 0)
	}
}

func TestTheLeastRecentlyUpdatedModelIsDropped(t *testing.T) {
	f, padding := fileIn(t.TempDir()), strings.Repeat("x", maxBytes*2/5)
	for _, name := range []string{"a", "b", "a", "c"} {
		succeed(t, save(f, name+padding, teach(new(Model), 1, time.Second)))
	}
	records, err := f.Read()
	succeed(t, err)
	var kept []byte
	for _, r := range records {
		kept = append(kept, r.Codelet[0])
	}
	if string(kept) != "ca" {
		t.Errorf("the file has %q", kept)
	}
}

func TestAFilePastTheLimitIsLeftAlone(t *testing.T) {
	f := fileIn(t.TempDir())
	succeed(t, errors.Join(os.WriteFile(f.Path(), nil, 0o600), os.Truncate(f.Path(), maxRead+1)))
	_, unread := f.Read()
	for _, err := range []error{unread, save(f, "a", teach(new(Model), mib, time.Second))} {
		if !strings.Contains(fmt.Sprint(err), "4194305 bytes, which is past the limit of 4 MiB") {
			t.Errorf("got %v", err)
		}
	}
}
