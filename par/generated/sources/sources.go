// Package sources keeps the Go files that other packages' kernels use, so that a program can tell when a
// translation is stale. Generated files add to it. It is apart from package generated, so that
// a package which only has helpers for another's kernels does not come to depend on the back ends.
package sources

import (
	"embed"
	"sync"
)

var registered struct {
	sync.Mutex
	files map[string][]embed.FS
}

// Add keeps some files of the package with an import path. That package's init calls it.
func Add(importPath string, files embed.FS) {
	registered.Lock()
	defer registered.Unlock()
	if registered.files == nil {
		registered.files = map[string][]embed.FS{}
	}
	registered.files[importPath] = append(registered.files[importPath], files)
}

// Read returns a file that has been added.
func Read(importPath, name string) (text []byte, found bool) {
	registered.Lock()
	defer registered.Unlock()
	for _, files := range registered.files[importPath] {
		if text, err := files.ReadFile(name); err == nil {
			return text, true
		}
	}
	return nil, false
}
