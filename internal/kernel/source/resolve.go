package source

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// searchPath returns where to look for a name in the file at from.
func (g *gatherer) searchPath(from location, quoted bool) []location {
	if !quoted || g.NoSourceFolder || from.medium == nowhere {
		return g.roots
	}
	return append([]location{from.folder()}, g.roots...)
}

func (g *gatherer) find(ref reference, from location) (location, bool) {
	if filepath.IsAbs(ref.name) {
		if at := (location{inline, path.Clean(ref.name)}); g.isFile(at) {
			return at, true
		}
		at := location{onDisk, ref.name}
		return at, g.isFile(at)
	}
	folders := g.searchPath(from, ref.quoted && !ref.next)
	if ref.next {
		folders = folders[1+slices.IndexFunc(folders, func(folder location) bool { return folder.join(ref.name).identity() == from.identity() }):]
	}
	for _, folder := range folders {
		if at := folder.join(ref.name); g.isFile(at) {
			return at, true
		}
	}
	return location{}, false
}

// rewrite points the includes of the file at from at the bundle's headers.
func (g *gatherer) rewrite(text string, from location) string {
	return replace(text, scan(text, g.define), func(ref reference) string { return g.replacement(ref, from) })
}

// Redirect points each include of a name in renamed at the header that it maps to.
func Redirect(text string, renamed map[string]string) string {
	return replace(text, scan(text, ignoreMacro), func(ref reference) string {
		if ref.test || renamed[ref.name] == "" {
			return ""
		}
		return `#include "` + renamed[ref.name] + `"`
	})
}

func ignoreMacro(_, _ string) {}

// replace puts other text in the place of each reference for which with returns any.
func replace(text string, refs []reference, with func(reference) string) string {
	var out strings.Builder
	done := 0
	for _, ref := range refs {
		replacement := with(ref)
		if replacement == "" {
			continue
		}
		out.WriteString(text[done:ref.start])
		out.WriteString(strings.Repeat("\\\n", strings.Count(text[ref.start:ref.end], "\n"))) // keeps the line numbers
		out.WriteString(replacement)
		done = ref.end
	}
	return out.String() + text[done:]
}

// replacement returns the text to put in place of a reference, or "" if it stays as it is.
func (g *gatherer) replacement(ref reference, from location) string {
	if ref.name == "" {
		g.addComputed(ref.operand, from)
		return ""
	}
	switch at, found := g.find(ref, from); {
	case found && ref.test:
		return "1"
	case found:
		return `#include "` + g.addHeader(at) + `"`
	case g.KeepMissing:
		if !g.missing[ref.name] {
			g.missing[ref.name] = true
			g.bundle.Missing = append(g.bundle.Missing, ref.name)
		}
		if ref.next {
			return "#include <" + ref.name + ">"
		}
		return ""
	case ref.test:
		return "0"
	}
	return notFound(ref.name)
}

func notFound(name string) string { return "#error cannot find the header " + strconv.Quote(name) }
