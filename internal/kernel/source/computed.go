package source

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// An include that a macro completes cannot be rewritten. So each header that it
// could name is offered to the compiler under that name, as a line that includes the
// real one. A name is offered once for the whole program, so one that means different
// files in different places becomes an #error.

// computedIncludes is the includes in one file that macros complete.
type computedIncludes struct {
	operands []string
	from     location
}

// offer is the files that one name means. The zero location stands for none.
type offer map[location]location // by identity

// maxOffered is the size past which a file that no macro spells out is taken for no header.
const maxOffered = 4 << 20

var headerExtensions = []string{".h", ".hh", ".hpp", ".hxx", ".cuh", ".clh", ".cl", ".cu", ".inc", ".inl", ".def"}

func (g *gatherer) define(macro, body string) {
	body = strings.TrimSpace(body)
	if !g.defined[[2]string{macro, body}] {
		g.defined[[2]string{macro, body}] = true
		g.macros[macro] = append(g.macros[macro], body)
	}
}

func (g *gatherer) addComputed(operand string, from location) {
	if n := len(g.computed); n == 0 || g.computed[n-1].from != from {
		g.computed = append(g.computed, computedIncludes{from: from})
	}
	last := &g.computed[len(g.computed)-1]
	last.operands = append(last.operands, operand)
}

// expansions returns the headers that some operands may expand to, and whether those are all.
// It does not recurse, because a chain of macros may be as long as a file.
func (g *gatherer) expansions(operands []string) (headers []header, all bool) {
	seen, all := map[string]bool{}, true
	for queue := slices.Clone(operands); len(queue) > 0; queue = queue[1:] {
		text := queue[0]
		if seen[text] {
			continue
		}
		seen[text] = true
		if h := parseHeader(text); h.name != "" {
			headers = append(headers, h)
		} else {
			queue = append(queue, g.macros[text]...)
			all = all && len(g.macros[text]) > 0
		}
	}
	return headers, all
}

// offerHeaders adds to the bundle the headers that the computed includes so far could name.
func (g *gatherer) offerHeaders() error {
	for _, s := range g.computed {
		headers, all := g.expansions(s.operands)
		for _, h := range headers {
			at, found := g.find(reference{header: h}, s.from)
			switch name := path.Clean(h.name); {
			case found && path.IsAbs(name): // the compiler reads that very file
			case found && !fs.ValidPath(name):
				return fmt.Errorf("a macro names the header %s, and such a name cannot leave its folder: add that folder to the include folders", h.name)
			case found || !g.KeepMissing && fs.ValidPath(name):
				g.offer(name, at)
			}
		}
		if all {
			continue
		}
		for _, folder := range g.searchPath(s.from, true) {
			for _, name := range g.listing(folder) {
				if at, found := g.find(reference{header: header{name, true}}, s.from); found {
					g.offer(name, at)
				}
			}
		}
	}
	return nil
}

func (g *gatherer) offer(name string, at location) {
	if g.offers[name] == nil {
		g.offers[name] = offer{}
	}
	if at.medium != nowhere {
		g.offers[name][at.identity()] = at
		g.addHeader(at)
	}
}

// listing returns the names of what look like headers under a folder.
func (g *gatherer) listing(folder location) []string {
	names, known := g.listings[folder]
	if known || folder.medium == inline {
		return names
	}
	tree := os.DirFS(folder.path)
	if folder.medium == inFS {
		tree, _ = fs.Sub(g.fsys, folder.path) // valid, for the folder has been read from
	}
	visited := 0
	_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error { // a header that cannot be listed is not found
		if slices.Contains(headerExtensions, strings.ToLower(path.Ext(name))) {
			if info, err := fs.Stat(tree, name); err == nil && info.Size() <= maxOffered {
				names = append(names, name)
			}
		}
		visited++
		if visited > maxFiles {
			return fs.SkipAll
		}
		return nil
	})
	g.listings[folder] = names
	return names
}

// offered returns a header for each name.
func (g *gatherer) offered() (files []File) {
	for _, name := range slices.Sorted(maps.Keys(g.offers)) {
		var content string
		var paths []string
		for _, at := range g.offers[name] {
			content = `#include "` + g.addHeader(at) + `"`
			paths = append(paths, at.path)
		}
		slices.Sort(paths)
		if len(paths) == 0 {
			content = notFound(name)
		} else if len(paths) > 1 {
			content = "#error " + strconv.Quote("a macro names the header "+name+", which could be "+strings.Join(paths, " or "))
		}
		files = append(files, File{name, content + "\n"})
	}
	return files
}
