package diskcache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	entrySuffix = ".kernel"
	// tempPrefix starts the name under which atomicwriter writes an entry. The entry's name and a number follow.
	tempPrefix = ".tmp-"
	// maxTempAge is the age at which a temporary file's writer is taken to have died.
	maxTempAge = time.Hour
)

// ownName matches the cache's own files, so that it never removes others that are in its folder.
var ownName = regexp.MustCompile(`^(\` + tempPrefix + `)?[0-9a-f]{64}\` + entrySuffix + `\d*$`)

// files lists the entries and temporary files, the most recently used first.
func (c *Cache) files() ([]fs.FileInfo, error) {
	listed, err := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, item := range listed {
		if info, err := item.Info(); err == nil && ownName.MatchString(item.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files, ignoreAbsent(err)
}

func isTemp(file fs.FileInfo) bool { return !strings.HasSuffix(file.Name(), entrySuffix) }

func (c *Cache) remove(file fs.FileInfo) error {
	return ignoreAbsent(os.Remove(filepath.Join(c.dir, file.Name())))
}

// evict removes the least recently used entries past the limit, and abandoned temporary files.
// It ignores errors, because a file may be another user's, or gone already.
func (c *Cache) evict() {
	files, _ := c.files()
	var total int64
	for _, file := range files {
		expired := time.Since(file.ModTime()) > maxTempAge
		if !isTemp(file) {
			total += file.Size()
			expired = total > c.limit
		}
		if expired {
			_ = c.remove(file)
		}
	}
}

// Usage returns the number of entries, and the bytes that the cache takes.
func (c *Cache) Usage() (entries int, bytes int64, err error) {
	files, err := c.files()
	for _, file := range files {
		bytes += file.Size()
		if !isTemp(file) {
			entries++
		}
	}
	return entries, bytes, err
}

// Clear removes every entry.
func (c *Cache) Clear() error {
	files, err := c.files()
	for _, file := range files {
		err = errors.Join(err, c.remove(file))
	}
	return err
}
