package source

import (
	"errors"
	"fmt"
)

// A program's sources, headers and binaries may have this much together.
const (
	MaxBytes = 256 << 20
	maxFiles = 20_000
)

// ErrTooLarge is wrapped by the error for a program that is past a limit.
var ErrTooLarge = errors.New("past the limit")

// Tally is the size of a program so far.
type Tally struct {
	bytes int64
	files int
}

// Add counts one more file, unless that takes the program past a limit.
func (t *Tally) Add(name string, size int64) error {
	switch {
	case size > MaxBytes:
		return fmt.Errorf("%s has %d bytes, which is %w of %d MiB", name, size, ErrTooLarge, MaxBytes>>20)
	case t.bytes+size > MaxBytes:
		return fmt.Errorf("with %s the program has %d bytes, which is %w of %d MiB", name, t.bytes+size, ErrTooLarge, MaxBytes>>20)
	case t.files == maxFiles:
		return fmt.Errorf("with %s the program has %d files, which is %w of %d", name, t.files+1, ErrTooLarge, maxFiles)
	}
	t.bytes += size
	t.files++
	return nil
}

// AddFiles counts files that are in memory.
func (t *Tally) AddFiles(files []File) error {
	for _, f := range files {
		if err := t.Add(f.Name, int64(len(f.Content))); err != nil {
			return err
		}
	}
	return nil
}
