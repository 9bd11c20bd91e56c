package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// input is a file to convert, a path that has failed already, or a file of a folder that is left out.
type input struct {
	path string
	// name is the path below the folder that was named, or else the base name.
	name string
	info fs.FileInfo
	err  error
	// leftOut says why the file is not taken for a picture. That is no failure.
	leftOut string
}

// findInputs lists each file once, in an order that does not depend on that of paths.
func findInputs(paths []string) (inputs, leftOut []input) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if in := newInput(path, filepath.Base(path)); in.err == nil && in.info.IsDir() {
			pictures, others := walk(path)
			inputs = append(inputs, pictures...)
			leftOut = append(leftOut, others...)
		} else {
			inputs = append(inputs, in)
		}
	}
	seen := map[string]bool{}
	isRepeated := func(in input) bool {
		absolute, err := filepath.Abs(in.path)
		repeated := err == nil && seen[absolute]
		seen[absolute] = true
		return repeated
	}
	// The inputs go first, because a file that is also named by itself is not left out.
	inputs = slices.DeleteFunc(inputs, isRepeated)
	return inputs, slices.DeleteFunc(leftOut, isRepeated)
}

func newInput(path, name string) input {
	info, err := os.Stat(path)
	return input{path: path, name: name, info: info, err: err}
}

func walk(folder string) (inputs, leftOut []input) {
	// The separator makes WalkDir enter a folder that is a symbolic link.
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			inputs = append(inputs, input{path: path, err: err})
		case entry.IsDir():
		case isPicture(entry.Name()):
			name, err := filepath.Rel(folder, path)
			inputs = append(inputs, newInput(path, name))
			return err
		case !isOutput(entry.Name()) && !strings.HasPrefix(entry.Name(), "."): // nobody misses these
			leftOut = append(leftOut, input{path: path, leftOut: whyLeftOut(path)})
		}
		return nil
	})
	if err == nil && len(inputs) == 0 {
		err = errors.New("it holds no " + formatNames + " picture")
	}
	if err != nil {
		inputs = append(inputs, input{path: folder, err: err})
	}
	return inputs, leftOut
}

// isPicture passes over earlier outputs, and the "._" files of metadata that macOS leaves on cards.
func isPicture(name string) bool {
	return slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(name))) &&
		!isOutput(name) && !strings.HasPrefix(name, "._")
}

func isOutput(name string) bool { return strings.HasSuffix(strings.ToLower(name), outputSuffix) }

func whyLeftOut(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "it is a link to a folder, which is entered only if you name it"
	}
	return "its name is not that of a " + formatNames + " picture"
}
