// Package source reads a program's files and finds their headers. A compiler
// then gets them all in memory, so a cache key covers exactly what is compiled.
package source

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a file's contents, and the name that logs give it.
type File struct{ Name, Content string }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text returns a source as UTF-8 with Unix line ends. It refuses one that is blank.
func (f File) Text() (File, error) {
	f, err := f.decode()
	if err == nil && strings.TrimSpace(f.Content) == "" {
		err = fmt.Errorf("%s is empty", f.Name)
	}
	return f, err
}

func (f File) decode() (File, error) {
	text, _, err := transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), f.Content)
	if err != nil {
		return f, fmt.Errorf("%s: %w", f.Name, err)
	}
	text = lineEnds.Replace(text)
	if before, _, found := strings.Cut(text, "\x00"); found { // C would stop reading there
		return f, fmt.Errorf("%s has a NUL byte on line %d: it must be UTF-8 text, or UTF-16 with a byte order mark",
			f.Name, 1+strings.Count(before, "\n"))
	}
	return File{f.Name, text}, nil
}

// Key returns a digest that differs whenever any of the lists does.
func Key(lists ...[]string) string {
	sum := sha256.New()
	for _, list := range lists {
		_, _ = fmt.Fprintln(sum, len(list)) // a hash never fails
		for _, item := range list {
			_, _ = fmt.Fprintf(sum, "%d %s", len(item), item)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Flatten lists the names and contents of files, for Key.
func Flatten(files []File) (list []string) {
	for _, f := range files {
		list = append(list, f.Name, f.Content)
	}
	return list
}
