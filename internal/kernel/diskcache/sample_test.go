package diskcache

import (
	"bytes"
	"os"
	"testing"
)

// Put wrote the sample. A later version may take it for absent, but must never misread it. Never regenerate it: add another.
func TestTheVersion1Sample(t *testing.T) {
	const key, payload = "source\x00toolchain", "compiled code"
	sample, err := os.ReadFile("testdata/entry-v1.kernel")
	if err != nil {
		t.Fatal(err)
	}
	newer := bytes.Replace(sample, []byte("\x01\x00\x00\x00STARLING"), []byte("\x63\x00\x00\x00STARLING"), 1)
	for name, c := range map[string]struct {
		entry  []byte
		usable bool
	}{"as it is": {sample, formatVersion == 1}, "from a newer version": {newer, false}} {
		t.Run(name, func(t *testing.T) {
			cache := New(t.TempDir(), 0)
			if err := cache.write(cache.path(key), c.entry); err != nil {
				t.Fatal(err)
			}
			if got, found := cache.Get(key); found != c.usable || found && string(got) != payload {
				t.Errorf("got %q and %t, want it to be found: %t", got, found, c.usable)
			}
			if err := cache.Put(key, []byte("rebuilt")); err != nil {
				t.Fatal(err)
			}
			if got, _ := cache.Get(key); string(got) != "rebuilt" {
				t.Errorf("after it was replaced, got %q", got)
			}
		})
	}
}
