package record

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"regexp"
)

// Content is a kind of file that Starling writes. It replaces only files of its own kind, so that a
// mistyped or forgotten name loses nothing, however the path is spelled or linked.
type Content struct {
	// Name describes the kind in messages, as in "a Starling trace".
	Name string
	// Matches reports whether a file is of this kind.
	Matches func(io.Reader) bool
}

// CheckReplaces refuses a path that holds anything else. A pipe, a device and an empty file hold nothing.
func (c Content) CheckReplaces(path string) error {
	if !holdsBytes(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot tell whether the file to be replaced is %s: %w", c.Name, err)
	}
	defer func() { _ = file.Close() }() // nothing was written
	if !c.Matches(file) {
		return fmt.Errorf("writing %s would destroy a file that is not %s: give another name, or delete it to overwrite it", path, c.Name)
	}
	return nil
}

func holdsBytes(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// CreatePrivate creates or replaces a file that only its owner may read.
func (c Content) CreatePrivate(path string) (*os.File, error) {
	const private = 0o600
	if err := c.CheckReplaces(path); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, private)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		_ = file.Chmod(private) // for one that was there before; not every file system has permissions
	}
	return file, nil
}

// Head returns as much of a file's start as tells its kind.
func Head(r io.Reader) []byte {
	head, _ := io.ReadAll(io.LimitReader(r, 4096)) // a file that is cut short still has its start
	return head
}

var (
	traceContent = Content{"a Starling trace", isTrace}
	// traceHeader allows for a trace that has been reformatted.
	traceHeader = regexp.MustCompile(`(?s)^\x{feff}?\s*\{.*"otherData"\s*:\s*\{[^}]*"format"\s*:\s*"starling"`)
)

func isTrace(r io.Reader) bool {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(2) // a shorter file is not gzipped
	if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return traceHeader.Match(Head(buffered))
	}
	text, err := gzip.NewReader(buffered)
	if err != nil {
		return false
	}
	head := Head(text)
	return len(head) == 0 || traceHeader.Match(head) // a run that was killed at once leaves only gzip's own header
}
