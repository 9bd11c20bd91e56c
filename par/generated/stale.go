package generated

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/starling-go/starling/internal/kernel/gosource"
	"github.com/starling-go/starling/par/generated/sources"
)

// fileKey names a file. own is nil unless that is in the kernel's package.
type fileKey struct {
	own                  *embed.FS
	importPath, fileName string
}

// parsedFile is a file that the program was built from, and the declarations that have been found in it.
type parsedFile struct {
	syntax       *gosource.File
	declarations map[string]*gosource.Declaration
}

// parsed has the files that kernels have needed, which many share.
var parsed struct {
	sync.Mutex
	files map[fileKey]*parsedFile
}

// checkDeclarations returns the declarations as the program has them, or says which is not as it was recorded.
func checkDeclarations(own *embed.FS, recorded []Declaration) ([]*gosource.Declaration, error) {
	parsed.Lock()
	defer parsed.Unlock()
	current := make([]*gosource.Declaration, len(recorded))
	for i, d := range recorded {
		key := fileKey{importPath: d.Package, fileName: d.File}
		if d.Package == recorded[0].Package {
			key.own = own
		}
		file, err := parse(key)
		if err != nil {
			return nil, fmt.Errorf("%s, which had %s, %w", d.path(), d.Name, err)
		}
		current[i] = file.find(d.Name)
		switch {
		case current[i] == nil:
			return nil, fmt.Errorf("%s is no longer in %s", d.Name, d.path())
		case current[i].Hash != d.Hash:
			return nil, fmt.Errorf("%s has changed, at %s:%d", d.Name, d.path(), current[i].Line(0))
		}
	}
	return current, nil
}

// checkAbsent says which of some declarations has appeared. own has the files of the kernel's package.
func checkAbsent(own *embed.FS, ownPackage string, absent []Declaration) error {
	parsed.Lock()
	defer parsed.Unlock()
	for _, d := range absent {
		key, all := fileKey{importPath: d.Package}, sources.Of(d.Package)
		if d.Package == ownPackage {
			key.own, all = own, []embed.FS{*own}
		}
		for _, files := range all {
			names, _ := fs.Glob(files, "*.go") // the pattern is valid
			for _, key.fileName = range names {
				if file, err := parse(key); err == nil && !strings.HasSuffix(key.fileName, "_test.go") && file.find(d.Name) != nil {
					return fmt.Errorf("%s has been added, in %s", d.Name, path.Join(d.Package, key.fileName))
				}
			}
		}
	}
	return nil
}

func (d Declaration) path() string { return path.Join(d.Package, d.File) }

func parse(key fileKey) (*parsedFile, error) {
	if file := parsed.files[key]; file != nil {
		return file, nil
	}
	text, found := read(key)
	if !found {
		return nil, errNotEmbedded
	}
	syntax, err := gosource.Parse(key.fileName, text)
	if err != nil {
		return nil, fmt.Errorf("cannot be parsed (%w)", err)
	}
	if parsed.files == nil {
		parsed.files = map[fileKey]*parsedFile{}
	}
	parsed.files[key] = &parsedFile{syntax, map[string]*gosource.Declaration{}}
	return parsed.files[key], nil
}

var errNotEmbedded = errors.New("is not among the files that the program embeds")

func read(key fileKey) (text []byte, found bool) {
	all := sources.Of(key.importPath)
	if key.own != nil {
		all = []embed.FS{*key.own}
	}
	for _, files := range all {
		if text, err := files.ReadFile(key.fileName); err == nil {
			return text, true
		}
	}
	return nil, false
}

func (f *parsedFile) find(name string) *gosource.Declaration {
	if f.declarations[name] == nil {
		f.declarations[name] = f.syntax.Declaration(name)
	}
	return f.declarations[name]
}
