package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/codelet/kernel"
)

// Request is some C or C++ sources, and how to find their headers.
type Request struct {
	Files kernel.Files
	// Units are the sources, as Read gives them. One that Files.Names does not
	// list is a string, and has no folder.
	Units []File
	// Folders are include folders on disk, and are searched after Files.Include.
	Folders []string
	// PreIncludes are included at the top of each unit, or only of the first if they are Joined into one.
	PreIncludes []string
	Joined      bool
	// Defines has the options' macros, each as NAME=value, for they may name headers.
	Defines []string
	// NoSourceFolder leaves out the folder of the including file.
	NoSourceFolder bool
	// KeepMissing leaves a header that is not found to the compiler, which must
	// then look only in folders that are given to Digest. Otherwise it becomes an
	// #error, because a driver would go on to look in the current folder.
	KeepMissing bool
	// CompilerFolders, if not nil, returns where the compiler looks for those. What its headers
	// there include is looked for in the program's include folders first.
	CompilerFolders func() []string
	// Others is the program's parts apart from Units and their headers.
	Others Tally
}

// Bundle is a program whose includes name its Headers exactly. Each file starts
// with a #line, so logs give the user's names and lines.
type Bundle struct {
	Units []File
	// Headers have relative names with no "..", and may have slashes.
	Headers []File
	// Missing lists the headers that KeepMissing left to the compiler.
	Missing []string
	// Computed says that a macro names some header. The compiler may then find a
	// file that is not in the bundle, so the program must not be kept on disk.
	Computed bool
}

// Key returns a digest that differs whenever the bundle does.
func (b *Bundle) Key() string { return Key(Flatten(b.Units), Flatten(b.Headers)) }

// gatherer is the state of one call of Gather.
type gatherer struct {
	Request
	*reader
	bundle Bundle
	// roots are searched in order.
	roots []location
	// names has the name in the bundle of each header, by identity. pending are yet to be read.
	names   map[location]string
	pending []location
	missing map[string]bool
	// identities spares following the links of a header for each file that includes it.
	identities map[location]location

	// For the includes that macros complete.
	macros   map[string][]string
	defined  map[[2]string]bool
	computed []computedIncludes
	offers   map[string]offer
	listings map[location][]string

	// For the compiler's own headers: followed counts the names in Missing that have been followed into them,
	// visited has their files, lent the names that are offered for their sake alone, and kept those that must not be.
	followed            int
	visited, lent, kept map[string]bool
}

// Gather finds the headers of a request's units.
func Gather(request Request) (*Bundle, error) {
	g := newGatherer(request)
	if err := cmp.Or(g.tally.AddFiles(request.Units), g.checkFolders()); err != nil {
		return nil, err
	}
	var prefix strings.Builder
	for _, name := range request.PreIncludes {
		if name == "" || strings.ContainsAny(name, "\"\r\n\x00") {
			return nil, fmt.Errorf("the pre-include %q cannot be a header's name", name)
		}
		prefix.WriteString(`#include "` + name + "\"\n")
	}
	for _, unit := range request.Units {
		var at location
		if slices.Contains(request.Files.Names, unit.Name) {
			at = g.locate(unit.Name)
		}
		unit, err := unit.Text()
		if err != nil {
			return nil, err
		}
		g.bundle.Units = append(g.bundle.Units, File{unit.Name, g.rewrite(prefix.String()+numbered(unit), at)})
		if request.Joined {
			prefix.Reset()
		}
	}
	// A compiler's own headers may include these too.
	for _, name := range slices.Sorted(maps.Keys(g.inline)) {
		isUnit := slices.ContainsFunc(request.Files.Names, func(unit string) bool { return path.Clean(unit) == name })
		if !isUnit && fs.ValidPath(name) && name != "." {
			g.offer(name, location{inline, name})
		}
	}
	if err := g.readHeaders(); err != nil {
		return nil, err
	}
	return &g.bundle, nil
}

func newGatherer(request Request) *gatherer {
	g := &gatherer{Request: request, reader: newReader(request.Files, request.Others), missing: map[string]bool{}, defined: map[[2]string]bool{}}
	g.names = map[location]string{}
	g.identities = map[location]location{}
	g.macros = map[string][]string{}
	g.offers = map[string]offer{}
	g.listings = map[location][]string{}
	for _, define := range request.Defines {
		macro, body, _ := strings.Cut(define, "=")
		g.define(macro, body)
	}
	g.roots = []location{{inline, "."}}
	for _, folder := range request.Files.Include {
		g.roots = append(g.roots, g.stored(cmp.Or(folder, ".")))
	}
	for _, folder := range request.Folders {
		g.roots = append(g.roots, location{onDisk, filepath.ToSlash(folder)})
	}
	return g
}

// checkFolders finds a misspelt Include. Folders from raw options may be absent, as compilers allow.
func (g *gatherer) checkFolders() error {
	for _, root := range g.roots[1:][:len(g.Files.Include)] {
		if info, err := g.stat(root); err != nil || !info.IsDir() {
			return fmt.Errorf("the include folder %s does not exist, or is no folder", root.path)
		}
	}
	return nil
}

func numbered(f File) string { return "#line 1 " + strconv.Quote(f.Name) + "\n" + f.Content + "\n" }

func (g *gatherer) readHeaders() error {
	for {
		if err := g.readPending(); err != nil {
			return err
		}
		g.offerToCompilersHeaders()
		err := g.offerHeaders()
		if err != nil || len(g.pending) == 0 {
			g.bundle.Headers = append(g.bundle.Headers, g.offered()...)
			g.bundle.Computed = len(g.computed) > 0
			return err
		}
	}
}

func (g *gatherer) readPending() error {
	for len(g.pending) > 0 {
		at := g.pending[0]
		g.pending = g.pending[1:]
		if err := g.readHeader(at); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) readHeader(at location) error {
	f, err := g.read(at)
	if err == nil {
		f, err = f.decode()
	}
	switch {
	case err == nil:
		f.Content = g.rewrite(numbered(f), at)
	case errors.Is(err, ErrTooLarge):
		return err
	default: // it may stand under a condition that is false
		f.Content = "#error " + strconv.Quote(err.Error()) + "\n"
	}
	g.bundle.Headers = append(g.bundle.Headers, File{g.names[g.identities[at]], f.Content})
	return nil
}

// addHeader returns a header's name in the bundle, and queues the header to be read if it is new.
func (g *gatherer) addHeader(at location) string {
	id, known := g.identities[at]
	if !known {
		id = at.identity()
		g.identities[at] = id
	}
	if g.names[id] == "" {
		g.names[id] = fmt.Sprintf("starling_header_%d.h", len(g.names))
		g.pending = append(g.pending, at)
	}
	return g.names[id]
}
