package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *Cache) has(key string) bool {
	_, found := c.Get(key)
	return found
}

func TestWhereTheCacheIs(t *testing.T) {
	t.Setenv(Variable, "")
	if home, err := os.UserCacheDir(); err == nil && New("", 0).Dir() != filepath.Join(home, "starling", "kernels") {
		t.Errorf("by default it is %s", New("", 0).Dir())
	}
	named := t.TempDir()
	t.Setenv(Variable, named)
	if New("", 0).Dir() != filepath.Join(named, "kernels") || New(Off, 0) != nil {
		t.Error("the variable gives the folder, unless the program does")
	}
	for _, variable := range []string{Variable, "HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(variable, "")
	}
	if c := New("", 0); c != nil {
		t.Errorf("with no home it is %s", c.Dir())
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	c := New(t.TempDir(), 3500)
	age := func(path string, hours time.Duration) {
		succeed(t, os.Chtimes(path, time.Time{}, time.Now().Add(-hours*time.Hour)))
	}
	for i, key := range []string{"a", "b", "c"} {
		succeed(t, c.Put(key, make([]byte, 1000)))
		age(c.path(key), time.Duration(9-i))
	}
	temp := filepath.Join(c.dir, tempPrefix+filepath.Base(c.path("x")))
	foreign, dead, live := filepath.Join(c.dir, "notes.txt"), temp+"1", temp+"2"
	for _, path := range []string{foreign, dead, live} {
		succeed(t, os.WriteFile(path, nil, 0o600))
	}
	age(foreign, 99)
	age(dead, 2)
	c.has("a")
	succeed(t, c.Put("d", make([]byte, 1000)))
	if !c.has("a") || c.has("b") || !c.has("c") || !c.has("d") {
		t.Error("b alone should have gone")
	}
	if _, err := os.Stat(dead); err == nil {
		t.Error("a dead writer's draft stayed")
	}
	_, err := os.Stat(live)
	succeed(t, err)
	if err := c.Put("huge", make([]byte, 4000)); err == nil || !c.has("a") {
		t.Errorf("an entry past the limit gave %v, and should cost no other its place", err)
	}

	succeed(t, c.Clear())
	if left, _ := os.ReadDir(c.dir); len(left) != 1 || left[0].Name() != "notes.txt" {
		t.Errorf("Clear left %v", left)
	}
}

func TestEntriesArePrivate(t *testing.T) {
	if goruntime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	c := New(filepath.Join(t.TempDir(), "new"), 0)
	succeed(t, c.Put("a", []byte("code")))
	for _, path := range []string{c.path("a"), c.dir, filepath.Dir(c.dir)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v, %v", path, info.Mode(), err)
		}
	}
	succeed(t, os.Chmod(c.path("a"), 0o666))
	if c.has("a") {
		t.Error("an entry that anyone could write was trusted")
	}
	succeed(t, c.Put("a", []byte("code")))
	if os.Chown(c.path("a"), os.Geteuid()+1, -1) == nil && c.has("a") {
		t.Error("another user's entry was trusted")
	}
}

func TestAnEntryAnswersOnlyItsOwnKey(t *testing.T) {
	c := New(t.TempDir(), 0)
	succeed(t, c.Put("a", []byte("code")))
	succeed(t, os.Rename(c.path("a"), c.path("b")))
	if c.has("b") {
		t.Error("a misplaced entry was used")
	}
}

func TestReadersSeeWholeEntries(t *testing.T) {
	c, payload := New(t.TempDir(), 0), []byte(strings.Repeat("code", 1<<14))
	succeed(t, c.Put("a", payload))
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			for range 50 {
				err := c.Put("a", payload)
				if got, _ := c.Get("a"); !bytes.Equal(got, payload) || err != nil {
					t.Errorf("got %d bytes, and the error %v", len(got), err)
				}
			}
		})
	}
	users.Wait()
}
