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
	// abandoned is the age at which a draft's writer is taken to have died.
	abandoned = time.Hour
)

// ownName keeps the cache away from other files, wherever it is pointed.
var ownName = regexp.MustCompile(`^(\` + tempPrefix + `)?[0-9a-f]{64}\` + entrySuffix + `\d*$`)

// files lists the entries and drafts, the most recently used first.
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

func isDraft(file fs.FileInfo) bool { return !strings.HasSuffix(file.Name(), entrySuffix) }

func (c *Cache) remove(file fs.FileInfo) error {
	return ignoreAbsent(os.Remove(filepath.Join(c.dir, file.Name())))
}

// evict does what it can: the files may be another user's, or gone already.
func (c *Cache) evict() {
	files, _ := c.files()
	var total int64
	for _, file := range files {
		expired := time.Since(file.ModTime()) > abandoned
		if !isDraft(file) {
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
		if !isDraft(file) {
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
