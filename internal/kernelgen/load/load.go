// Package load reads and type-checks the packages that have kernels. It ignores generated
// files and tolerates type errors, because a package does not compile until its kernels have been generated.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// The import paths that the compiler knows.
const (
	Module = "github.com/starling-go/starling"
	Par    = Module + "/par"
	Data   = Module + "/data"
)

// Program is some packages, and all that they import.
type Program struct {
	Files *token.FileSet
	// Roots are those that were asked for, and have kernels or a generated file.
	Roots     []*Package
	Misplaced []Misplaced

	// own has the packages of the user's modules, and standard those of Go's library.
	own      map[*types.Package]*Package
	standard map[*types.Package]bool
	// texts has the files of the user's modules, by path.
	texts   map[string][]byte
	textsMu sync.Mutex
}

// Packages loads the packages that match some patterns in a folder.
func Packages(dir string, patterns ...string) (*Program, error) {
	p := &Program{Files: token.NewFileSet(), own: map[*types.Package]*Package{}, standard: map[*types.Package]bool{}, texts: map[string][]byte{}}
	concerned, modules, err := p.list(dir, patterns)
	if err != nil || len(concerned) == 0 {
		return p, err
	}
	config := &packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: dir, Fset: p.Files}
	config.ParseFile = func(_ *token.FileSet, path string, text []byte) (*ast.File, error) {
		isInside := func(module string) bool { return strings.HasPrefix(path, module+string(filepath.Separator)) }
		return p.parse(path, text, slices.ContainsFunc(modules, isInside))
	}
	roots, err := packages.Load(config, concerned...)
	if err != nil {
		return nil, err
	}
	for pkg := range packages.Postorder(roots) {
		err = errors.Join(err, p.add(pkg, modules))
	}
	for _, root := range roots {
		if own := p.own[root.Types]; own != nil {
			p.Roots = append(p.Roots, own)
		}
	}
	slices.SortFunc(p.Roots, func(a, b *Package) int { return cmp.Compare(a.PkgPath, b.PkgPath) })
	return p, err
}

// list returns the import paths that need to be loaded, and the folders of their modules.
func (p *Program) list(dir string, patterns []string) (concerned, modules []string, err error) {
	listed, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedModule, Dir: dir}, patterns...)
	if err != nil {
		return nil, nil, err
	}
	for _, pkg := range listed {
		if pkg.Dir == "" && len(pkg.Errors) > 0 {
			return nil, nil, errors.New(pkg.Errors[0].Msg)
		}
		if pkg.Module == nil || !pkg.Module.Main {
			return nil, nil, fmt.Errorf("package %s is not in your module: name folders of the module, as ./... does", pkg.PkgPath)
		}
		needed, err := p.scan(pkg)
		if err != nil {
			return nil, nil, err
		}
		if needed {
			concerned, modules = append(concerned, pkg.PkgPath), append(modules, pkg.Module.Dir)
		}
	}
	slices.Sort(modules)
	return concerned, slices.Compact(modules), nil
}

// parse leaves out what no kernel can use, which is most of the time that checking would take.
func (p *Program) parse(path string, text []byte, isOwn bool) (*ast.File, error) {
	if IsGenerated(text) && isOwn {
		return parser.ParseFile(p.Files, path, text, parser.PackageClauseOnly)
	}
	if isOwn {
		p.textsMu.Lock()
		p.texts[path] = text
		p.textsMu.Unlock()
		return parser.ParseFile(p.Files, path, text, parser.ParseComments|parser.SkipObjectResolution)
	}
	file, err := parser.ParseFile(p.Files, path, text, parser.SkipObjectResolution)
	for _, decl := range file.Decls {
		if function, is := decl.(*ast.FuncDecl); is {
			function.Body = nil
		}
	}
	return file, err
}

func (p *Program) add(pkg *packages.Package, modules []string) error {
	if pkg.Module == nil {
		p.standard[pkg.Types] = true
		return nil
	}
	if !slices.Contains(modules, pkg.Module.Dir) || pkg.PkgPath == Par || pkg.PkgPath == Data {
		return nil
	}
	for _, err := range pkg.Errors {
		if err.Kind == packages.ParseError {
			return err
		}
	}
	p.own[pkg.Types] = &Package{Package: pkg, program: p}
	return nil
}

// IsStandard reports whether a package is in Go's library, whose constants never change.
func (p *Program) IsStandard(pkg *types.Package) bool { return p.standard[pkg] }

// Imported returns the user's packages that a package imports, however indirectly, and the package itself.
func (p *Program) Imported(root *Package) (own []*Package) {
	for pkg := range packages.Postorder([]*packages.Package{root.Package}) {
		if p.own[pkg.Types] != nil {
			own = append(own, p.own[pkg.Types])
		}
	}
	return own
}
