package source

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/starling-go/starling/codelet/kernel"
)

// Digest returns a key that differs whenever the headers that a compiler would find for these names, in
// memory or else in these folders, do, or those that they include. If a macro names one of those, it could be
// any file there. Reading all of a toolkit takes longer than most builds, so the key then has each file's size and time.
func Digest(inMemory []File, folders, names []string) (string, error) {
	files := kernel.Files{Inline: map[string]string{}}
	for _, f := range inMemory {
		files.Inline[f.Name] = f.Content
	}
	g := newGatherer(Request{Files: files, Folders: folders, KeepMissing: true})
	found := make([]string, len(names))
	for i, name := range names {
		found[i] = g.replacement(reference{header: header{name: name}}, location{})
	}
	err := g.readPending()
	if len(g.computed) > 0 {
		found = append(found, stamps(folders)...)
	}
	return Key(found, Flatten(g.bundle.Headers)), err
}

// stamps lists the name, size and time of each file under some folders.
func stamps(folders []string) (all []string) {
	for _, folder := range folders {
		tree := os.DirFS(folder)
		_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error { // the compiler cannot read what cannot be listed
			if info, err := fs.Stat(tree, name); err == nil && !info.IsDir() {
				all = append(all, fmt.Sprint(name, " ", info.Size(), " ", info.ModTime().UnixNano()))
			}
			return nil
		})
	}
	return all
}
