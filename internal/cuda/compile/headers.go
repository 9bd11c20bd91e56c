package compile

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/cuda/stdlib"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/source"
)

// headers hands NVRTC a bundle so that it reads no other file but the toolkit's.
//
// NVRTC looks in the folder of the including file, which for one in memory is
// the current folder. That can be turned off, but some of the toolkit's headers
// rely on it. So a program that needs those pretends to lie in their folder.
type headers struct {
	files   []source.File
	options []string
	// prefix starts the name of each file of such a program.
	prefix string
	// relocate adds the prefix to includes, and restore undoes all renaming in a log.
	relocate, restore *strings.Replacer
	// standard says that the program may include standard headers.
	standard bool
	// advice says why the toolkit's headers are missing.
	advice error
}

// toolkitFolders returns the toolkit's include folders, or none if the bundle has all its headers.
func toolkitFolders(bundle *source.Bundle, library *nvrtc.Library) ([]string, error) {
	if len(bundle.Missing) == 0 && !bundle.Computed {
		return nil, nil
	}
	return toolkit.Headers(library.Path)
}

func newHeaders(bundle *source.Bundle, library *nvrtc.Library) headers {
	folders, err := toolkitFolders(bundle, library)
	h := headers{advice: err, standard: len(bundle.Missing) > 0}
	for _, folder := range folders {
		h.options = append(h.options, "--include-path="+folder)
	}
	if len(folders) == 0 {
		h.options = []string{"--no-source-include"}
	} else {
		h.prefix = filepath.ToSlash(folders[0]) + "/starling-"
	}

	var moves, originals []string
	for _, f := range bundle.Headers {
		moves = append(moves, include(f.Name), include(h.relocated(f.Name)))
		originals = append(originals, h.relocated(f.Name), originalName(f))
	}
	for _, f := range bundle.Units {
		originals = append(originals, h.relocated(f.Name), f.Name)
	}
	h.relocate = strings.NewReplacer(moves...)
	h.restore = strings.NewReplacer(originals...)
	for _, f := range bundle.Headers {
		h.files = append(h.files, h.place(f))
		if h.prefix != "" { // for includes that a macro names, and those in the toolkit's headers
			h.files = append(h.files, source.File{Name: f.Name, Content: include(h.relocated(f.Name)) + "\n"})
		}
	}
	if h.standard {
		h.files = append(h.files, stdlib.Headers()...)
	}
	return h
}

func include(name string) string { return `#include "` + name + `"` }

var flatten = strings.NewReplacer("/", "%2F", `\`, "%5C")

func (h headers) relocated(name string) string {
	if h.prefix == "" {
		return name
	}
	return h.prefix + flatten.Replace(name)
}

func (h headers) place(f source.File) source.File {
	if h.standard {
		f.Content = stdlib.Redirect(f.Content)
	}
	return source.File{Name: h.relocated(f.Name), Content: h.relocate.Replace(f.Content)}
}

// originalName reads the #line that a header of a bundle starts with.
func originalName(f source.File) string {
	line, _, _ := strings.Cut(f.Content, "\n")
	if name, err := strconv.Unquote(strings.TrimPrefix(line, "#line 1 ")); err == nil {
		return name
	}
	return f.Name
}

func (h headers) tidy(log string) string {
	if h.advice != nil && strings.Contains(log, "open source file") {
		log += "\nif that header is the toolkit's: " + h.advice.Error()
	}
	return h.restore.Replace(log)
}
