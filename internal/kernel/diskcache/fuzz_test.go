package diskcache

import (
	"bytes"
	"os"
	"testing"

	"github.com/starling-go/starling/internal/support/checksum"
)

func FuzzEntry(f *testing.F) {
	const key, limit = "key", 1 << 20
	sound := checksum.Wrap(key, formatVersion, []byte("code"))
	for _, seed := range [][]byte{nil, sound, sound[1:], sound[:20], checksum.Wrap("other", formatVersion, nil), checksum.Wrap(key, formatVersion+1, nil)} {
		f.Add(seed)
	}
	c := New(f.TempDir(), limit)
	f.Fuzz(func(t *testing.T, contents []byte) {
		contents = contents[:min(len(contents), limit/2)]
		succeed(t, os.MkdirAll(c.Dir(), 0o700))
		succeed(t, os.WriteFile(c.path(key), contents, 0o600))
		if payload, found := c.Get(key); found && !bytes.Equal(checksum.Wrap(key, formatVersion, payload), contents) {
			t.Errorf("it gave %q, which was never stored", payload)
		}
		succeed(t, c.Put(key, contents))
		if payload, found := c.Get(key); !found || !bytes.Equal(payload, contents) {
			t.Errorf("the entry that replaced it gave %q, %v", payload, found)
		}
	})
}
