package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/starling-go/starling/codelet/kernel"
)

// reader reads one program's files, within the limits.
type reader struct {
	fsys   fs.FS
	inline map[string]string
	tally  Tally
	// files has the answers of isFile. A toolkit's headers include each other thousands of times.
	files map[location]bool
}

func newReader(files kernel.Files, tally Tally) *reader {
	r := &reader{tally: tally, fsys: files.FS, inline: map[string]string{}, files: map[location]bool{}}
	for name, content := range files.Inline {
		r.inline[path.Clean(name)] = content
	}
	return r
}

// stored returns the location of a path that is not inline.
func (r *reader) stored(name string) location {
	if r.fsys != nil {
		return location{inFS, path.Clean(name)}
	}
	return location{onDisk, filepath.ToSlash(name)}
}

func (r *reader) locate(name string) location {
	if p := (location{inline, path.Clean(name)}); r.isFile(p) {
		return p
	}
	return r.stored(name)
}

func (r *reader) stat(p location) (fs.FileInfo, error) {
	if p.medium == inFS {
		return fs.Stat(r.fsys, p.path)
	}
	return os.Stat(p.path)
}

func (r *reader) isFile(p location) bool {
	if p.medium == inline || p.medium == nowhere {
		_, found := r.inline[p.path]
		return found && p.medium == inline
	}
	if _, known := r.files[p]; !known {
		info, err := r.stat(p)
		r.files[p] = err == nil && info.Mode().IsRegular()
	}
	return r.files[p]
}

func (r *reader) read(p location) (File, error) {
	content, err := r.inline[p.path], error(nil)
	if p.medium != inline {
		content, err = r.readStored(p)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case errors.Is(err, ErrTooLarge):
		return File{}, err
	case err != nil:
		return File{}, fmt.Errorf("cannot read %s: %w", p.path, err)
	}
	return File{p.path, content}, r.tally.Add(p.path, int64(len(content)))
}

func (r *reader) readStored(p location) (string, error) {
	var (
		file fs.File
		err  error
	)
	if p.medium == inFS {
		file, err = r.fsys.Open(p.path)
	} else {
		file, err = os.Open(p.path)
	}
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	trial := r.tally
	if err := trial.Add(p.path, info.Size()); err != nil {
		return "", err
	}
	content, err := io.ReadAll(io.LimitReader(file, MaxBytes-r.tally.bytes+1)) // a pipe does not tell its size
	return string(content), err
}

// Read returns the files that files.Names lists, as they are stored. It refuses an empty one.
func Read(files kernel.Files) ([]File, error) { return ReadBeside(files, Tally{}) }

// ReadBeside is Read for a program that has other parts, which count towards the limits.
func ReadBeside(files kernel.Files, others Tally) ([]File, error) {
	r := newReader(files, others)
	var all []File
	for _, name := range files.Names {
		f, err := r.read(r.locate(name))
		if err == nil && f.Content == "" {
			err = fmt.Errorf("%s is empty", name)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, File{name, f.Content})
	}
	return all, nil
}
