package source

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// searchPath returns where to look for a name in the file at from.
func (g *gatherer) searchPath(from place, quoted bool) []place {
	if !quoted || g.NoSourceFolder || from.medium == nowhere {
		return g.roots
	}
	return append([]place{from.folder()}, g.roots...)
}

func (g *gatherer) find(ref reference, from place) (place, bool) {
	if filepath.IsAbs(ref.name) {
		if at := (place{inline, path.Clean(ref.name)}); g.isFile(at) {
			return at, true
		}
		at := place{onDisk, ref.name}
		return at, g.isFile(at)
	}
	folders := g.searchPath(from, ref.quoted && !ref.next)
	if ref.next {
		folders = folders[1+slices.IndexFunc(folders, func(folder place) bool { return folder.join(ref.name).identity() == from.identity() }):]
	}
	for _, folder := range folders {
		if at := folder.join(ref.name); g.isFile(at) {
			return at, true
		}
	}
	return place{}, false
}

// rewrite points the includes of the file at from at the bundle's headers.
func (g *gatherer) rewrite(text string, from place) string {
	var out strings.Builder
	done := 0
	for _, ref := range scan(text, g.define) {
		replacement := g.replacement(ref, from)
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

// replacement is empty for a reference that stays as it is.
func (g *gatherer) replacement(ref reference, from place) string {
	if ref.name == "" {
		g.addSite(ref.operand, from)
		return ""
	}
	switch at, found := g.find(ref, from); {
	case found && ref.test:
		return "1"
	case found:
		return `#include "` + g.admit(at) + `"`
	case g.KeepMissing:
		if !g.missing[ref.name] {
			g.missing[ref.name], g.bundle.Missing = true, append(g.bundle.Missing, ref.name)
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
