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

// Of returns all that have been added for a package.
func Of(importPath string) []embed.FS {
	registered.Lock()
	defer registered.Unlock()
	return registered.files[importPath]
}
