// Package diskcache keeps compiled programs between runs, one file for each.
//
// Processes share the folder without locks. An entry is written under another
// name and renamed, so it is whole or absent, and its seal finds what a crash
// or a bad disk leaves. Two writers of one key write equally good entries.
package diskcache

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/moby/sys/atomicwriter"

	"github.com/starling-go/starling/internal/support/checksum"
)

const (
	// Variable is the environment variable that names the folder.
	Variable = "STARLING_CACHE"
	// Off is the folder that means no cache.
	Off = "off"
	// DefaultLimit is in bytes.
	DefaultLimit = 1 << 30

	formatVersion = 1
)

// Cache is a folder of entries. It is safe for concurrent use.
type Cache struct {
	dir   string
	limit int64
}

// New returns the cache under a folder, or nil if it is off or there is no home
// for it. Both arguments may be zero, for the default. It touches no file.
func New(root string, limit int) *Cache {
	if root = cmp.Or(root, os.Getenv(Variable)); root == "" {
		if home, err := os.UserCacheDir(); err == nil {
			root = filepath.Join(home, "starling")
		}
	}
	if root == "" || root == Off {
		return nil
	}
	dir, err := filepath.Abs(filepath.Join(root, "kernels"))
	if err != nil {
		return nil
	}
	return &Cache{dir, int64(cmp.Or(limit, DefaultLimit))}
}

// Dir returns the folder that holds the entries.
func (c *Cache) Dir() string { return c.dir }

// path includes the user, so that those who share a folder never replace each other's entries.
func (c *Cache) path(key string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x%s", sha256.Sum256(fmt.Append(nil, os.Geteuid(), ":", key)), entrySuffix))
}

// Get returns what Put stored under a key. An entry is code, so one that someone
// else could have written counts as absent, like one that is damaged.
func (c *Cache) Get(key string) (payload []byte, found bool) {
	path := c.path(key)
	file, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !private(info) || info.Size() > c.limit {
		return nil, false
	}
	sealed, err := io.ReadAll(file)
	if err == nil {
		payload, err = checksum.Open(key, formatVersion, sealed)
	}
	if err != nil {
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // a read-only cache evicts nothing anyway
	return payload, true
}

// Put stores a payload, and removes the least recently used entries past the limit.
func (c *Cache) Put(key string, payload []byte) error {
	sealed := checksum.Wrap(key, formatVersion, payload)
	if int64(len(sealed)) > c.limit {
		return fmt.Errorf("a program of %d bytes does not fit in the disk cache's limit of %d", len(sealed), c.limit)
	}
	if err := c.write(c.path(key), sealed); err != nil {
		for inner := err; inner != nil; inner = errors.Unwrap(inner) {
			err = inner // without the file's name, so that the warning is given once
		}
		return fmt.Errorf("the disk cache in %s cannot be written: %w", c.dir, err)
	}
	c.evict()
	return nil
}

func (c *Cache) write(path string, contents []byte) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	err := atomicwriter.WriteFile(path, contents, 0o600)
	return ignoreAbsent(err) // the cache was cleared meanwhile
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
