// Package stdlib has the standard C and C++ headers for NVRTC, which comes with none. Each passes on
// what NVRTC has built in, or what the toolkit's libcu++ has in namespace cuda::std.
package stdlib

import (
	"cmp"
	"embed"
	"io/fs"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/kernel/source"
)

//go:embed include
var written embed.FS

// passedOn are libcu++'s headers of the same name. An older toolkit lacks some.
var passedOn = []string{
	"array", "atomic", "barrier", "bit", "bitset", "chrono", "climits", "concepts", "cstddef", "cstdint", "ctime", "expected",
	"functional", "initializer_list", "iterator", "latch", "limits", "mdspan", "memory", "numbers", "numeric", "optional", "ranges", "ratio",
	"semaphore", "source_location", "span", "tuple", "type_traits", "utility", "variant",
}

// intoStd declares cuda::std, which a header that has only macros does not.
const intoStd = "namespace cuda { namespace std {} }\nnamespace std { using namespace ::cuda::std; }\n"

// synonyms include another header, which declares its names both globally and in namespace std.
var synonyms = map[string]string{
	"cassert": "assert.h", "cinttypes": "inttypes.h", "cstdio": "stdio.h", "cstdlib": "stdlib.h", "cstring": "string.h",
	"cfloat": "float.h", "limits.h": "climits", "stdint.h": "cstdint", "time.h": "ctime", "memory.h": "string.h",
}

// Each header has a private name, because NVRTC prefers one in memory to any file, and some of libcu++'s own are
// included by such names as "cmath".
const privatePrefix = "starling_std_"

// Redirect points a source's includes of standard headers at those that Headers has.
func Redirect(text string) string { return source.Redirect(text, privateNames()) }

// Private returns the name that a header has in Headers, or else the name itself.
func Private(name string) string { return cmp.Or(privateNames()[name], name) }

var privateNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, f := range texts() {
		names[f.Name] = privatePrefix + f.Name
	}
	return names
})

// Headers returns them all, for NVRTC. The caller must not change them.
var Headers = sync.OnceValue(func() (files []source.File) {
	for _, f := range texts() {
		files = append(files, source.File{Name: Private(f.Name), Content: Redirect(f.Content)})
	}
	return files
})

// texts returns each header under its usual name.
func texts() (files []source.File) {
	for _, name := range passedOn {
		files = append(files, source.File{Name: name, Content: "#pragma once\n#include <cuda/std/" + name + ">\n" + intoStd})
	}
	for name, other := range synonyms {
		files = append(files, source.File{Name: name, Content: "#include <" + other + ">\n"})
	}
	folder, _ := fs.Sub(written, "include") // nothing that is embedded can fail to be read
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			content, _ := fs.ReadFile(folder, name)
			files = append(files, source.File{Name: name, Content: string(content)})
		}
		return nil
	})
	return slices.SortedFunc(slices.Values(files), func(a, b source.File) int { return cmp.Compare(a.Name, b.Name) })
}
