package toolkit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/starling-go/starling/internal/support/clib"
)

// File is a file of the toolkit.
type File struct {
	Path string
	// Identity changes when the file is replaced, as by a patch release that
	// reports the same version. It is empty if the file cannot be found.
	Identity string
}

// Identify describes the file at a path as it is now.
func Identify(path string) File {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return File{Path: path}
	}
	info, err := os.Stat(target)
	if err != nil {
		return File{Path: path}
	}
	return File{target, fmt.Sprint(target, " ", info.Size(), " ", info.ModTime().UnixNano())}
}

// Locate finds the file of a library, which the loader may have found by a bare name, through one of its functions.
func Locate(library *clib.Library, function clib.Func) File {
	return Identify(cmp.Or(fileOf(function), library.Path))
}

// Part is a library that has been loaded.
type Part struct {
	File
	Name         string
	Major, Minor int
}

// Version is such as "13.0".
func (p Part) Version() string { return fmt.Sprintf("%d.%d", p.Major, p.Minor) }

// String gives the name and the version.
func (p Part) String() string { return p.Name + " " + p.Version() }
