package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// The compiler reads its own headers, so their includes cannot be rewritten. Instead each name that they include, and that the
// program's include folders have, is offered to the compiler as a macro's would be.

// offerToCompilersHeaders follows the headers that have been left to the compiler since the last call.
func (g *gatherer) offerToCompilersHeaders() {
	if g.CompilerFolders == nil || len(g.roots) == 1 || g.followed == len(g.bundle.Missing) {
		return // the first root is Inline, all of which is offered anyway
	}
	if g.visited == nil {
		g.visited = map[string]bool{}
		g.lent = map[string]bool{}
		g.kept = map[string]bool{}
	}
	folders := g.CompilerFolders()
	var files []string
	for _, name := range g.bundle.Missing[g.followed:] {
		files = append(files, firstFile(folders, name))
		g.keepForCompiler(name) // the program's own may lead on to it, by #include_next, and would find itself
	}
	g.followed = len(g.bundle.Missing)
	resolved := map[string]bool{}
	for ; len(files) > 0; files = files[1:] {
		file := files[0]
		if file == "" || g.visited[file] {
			continue
		}
		g.visited[file] = true
		for _, h := range includesOf(file) {
			if h.quoted {
				if beside := firstFile([]string{filepath.Dir(file)}, h.name); beside != "" {
					files = append(files, beside)
					g.keepForCompiler(h.name)
					continue
				}
			}
			if !resolved[h.name] && !g.offerOwn(h.name) {
				files = append(files, firstFile(folders, h.name))
			}
			resolved[h.name] = true
		}
	}
}

// offerOwn offers the program's header of a name, if it has one.
func (g *gatherer) offerOwn(name string) bool {
	at, found := g.find(reference{header: header{name: name}}, location{})
	if !found || g.kept[name] || !fs.ValidPath(name) {
		return false
	}
	if g.offers[name] == nil {
		g.lent[name] = true
		g.offer(name, at)
	}
	return true
}

// keepForCompiler stops a name from being offered for the sake of the compiler's headers, because an offer comes before any file.
func (g *gatherer) keepForCompiler(name string) {
	g.kept[name] = true
	if g.lent[name] {
		delete(g.offers, name)
	}
}

// firstFile returns the first file of a name in some folders, or "".
func firstFile(folders []string, name string) string {
	for _, folder := range folders {
		file := filepath.Join(folder, filepath.FromSlash(name))
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}

// scanned has the result of includesOf for each file. A toolkit's headers are megabytes, which many programs share.
var scanned sync.Map

// includesOf returns the headers that a file names. It returns none if that cannot be read, which the compiler will report.
func includesOf(file string) []header {
	if known, found := scanned.Load(file); found {
		return known.([]header)
	}
	var headers []header
	text, _ := os.ReadFile(file)
	for _, ref := range scan(string(text), ignoreMacro) {
		if ref.name != "" {
			headers = append(headers, ref.header)
		}
	}
	scanned.Store(file, headers)
	return headers
}
