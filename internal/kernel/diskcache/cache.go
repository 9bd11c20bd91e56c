// Package diskcache keeps compiled programs between runs, one file for each.
//
// Processes share the folder without locks. An entry is written under another
// name and renamed, so it is whole or absent, and its checksum finds what a
// bad disk leaves. Two writers of one key write equally good entries.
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
	// Off turns the cache off when it is given as the folder.
	Off = "off"
	// DefaultLimit is the default size of the cache, in bytes.
	DefaultLimit = 1 << 30

	formatVersion = 1
)

// Cache is a folder of entries. It is safe for concurrent use.
type Cache struct {
	dir   string
	limit int64
}

// New returns the cache under root, or nil if the cache is off or the user has no cache
// folder. Both arguments may be zero, for the default. New touches no file.
func New(root string, limit int) *Cache {
	root = cmp.Or(root, os.Getenv(Variable))
	if root == "" {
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

// path returns the file of a key's entry. Its name depends on the user, so that users who
// share a folder never replace each other's entries.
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
	if err != nil || !info.Mode().IsRegular() || !isPrivate(info) || info.Size() > c.limit {
		return nil, false
	}
	entry, err := io.ReadAll(file)
	if err != nil {
		return nil, false
	}
	payload, err = checksum.Open(key, formatVersion, entry)
	if err != nil {
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // marks the entry as used; a read-only cache evicts nothing anyway
	return payload, true
}

// Put stores a payload, and removes the least recently used entries past the limit.
func (c *Cache) Put(key string, payload []byte) error {
	entry := checksum.Wrap(key, formatVersion, payload)
	if int64(len(entry)) > c.limit {
		return fmt.Errorf("a program of %d bytes does not fit in the disk cache's limit of %d", len(entry), c.limit)
	}
	if err := c.write(c.path(key), entry); err != nil {
		// The cause lacks the file's name, so every entry gives the same warning, which is shown once.
		return fmt.Errorf("the disk cache in %s cannot be written: %w", c.dir, rootCause(err))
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

// rootCause returns the innermost error that err wraps.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
