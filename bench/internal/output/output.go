// Package output keeps each of bench's files from replacing anything but an earlier one of its kind.
package output

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
)

// Kind is a kind of file.
type Kind struct {
	name    string
	matches func(io.Reader) bool
}

// The kinds that bench writes.
var (
	Results = Kind{"saved results", startsWith("{\n \"Date\":")}
	Chart   = Kind{"a chart", startsWith(`<svg xmlns="http://www.w3.org/2000/svg" width=`)}
	Profile = Kind{"a CPU profile", isProfile}
)

func startsWith(prefix string) func(io.Reader) bool {
	return func(r io.Reader) bool {
		head := make([]byte, len(prefix))
		_, err := io.ReadFull(r, head)
		return err == nil && string(head) == prefix
	}
}

// isProfile looks for a profile's unit, as its table of strings encodes that.
func isProfile(r io.Reader) bool {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return false
	}
	content, err := io.ReadAll(io.LimitReader(unzipped, 64<<20))
	return err == nil && bytes.Contains(content, []byte("\x32\x0bnanoseconds"))
}

// CheckReplaces refuses a path that holds anything else. A pipe, a device and an empty file hold nothing.
func (k Kind) CheckReplaces(path string) error {
	if !holdsBytes(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written
	if !k.matches(file) {
		return fmt.Errorf("writing %s would destroy a file that is not %s: give another name, or delete it", path, k.name)
	}
	return nil
}

func holdsBytes(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
