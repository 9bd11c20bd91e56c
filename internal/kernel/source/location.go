package source

import (
	"path"
	"path/filepath"
	"strings"
)

// medium says what a path is a path in.
type medium uint8

const (
	nowhere medium = iota // the location of a source that is a string
	inline
	inFS
	onDisk
)

// location is a file or a folder. Its path has forward slashes.
type location struct {
	medium medium
	path   string
}

func (p location) folder() location { return location{p.medium, path.Dir(p.path)} }

func (p location) join(name string) location {
	if p.medium == onDisk && strings.Contains(name, "..") {
		// Cleaning "link/.." away would leave the folder that the link leads to.
		if target, err := filepath.EvalSymlinks(p.path); err == nil {
			p.path = filepath.ToSlash(target)
		}
	}
	return location{p.medium, path.Join(p.path, name)}
}

// identity returns a location that is equal for two ways to name one file, which #pragma once must see as one.
func (p location) identity() location {
	if p.medium != onDisk {
		return p
	}
	if absolute, err := filepath.Abs(p.path); err == nil {
		p.path = absolute
	}
	if target, err := filepath.EvalSymlinks(p.path); err == nil {
		p.path = target
	}
	return p
}
