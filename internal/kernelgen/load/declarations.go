package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/starling-go/starling/internal/kernel/gosource"
)

// Package is a package of the user's module.
type Package struct {
	*packages.Package
	program *Program
	// declarations has each under its name's position. It is filled when first needed.
	declarations map[token.Pos]*Declaration
	parsed       map[*ast.File]*gosource.File
}

// Declaration is a function, a method, a type or a constant of a Package.
type Declaration struct {
	Package *Package
	// Name is as in package gosource.
	Name string
	Node ast.Node
	file *ast.File
	// tokens is kept because each of a kernel's sites asks for it.
	tokens *gosource.Declaration
}

// Kernels returns the functions that have the directive, in the order of their files.
func (p *Package) Kernels() (kernels []*ast.FuncDecl) {
	for _, file := range p.Syntax {
		for _, decl := range file.Decls {
			if function, is := decl.(*ast.FuncDecl); is && Directives(function) != nil {
				kernels = append(kernels, function)
			}
		}
	}
	return kernels
}

// Directives returns the comments that make a function a kernel.
func Directives(function *ast.FuncDecl) (directives []*ast.Comment) {
	if function.Doc == nil {
		return nil
	}
	for _, comment := range function.Doc.List {
		if strings.HasPrefix(comment.Text, gosource.Directive) {
			directives = append(directives, comment)
		}
	}
	return directives
}

// Declaration returns where an object is declared, or nil if that is within a function or outside the user's module.
func (p *Program) Declaration(object types.Object) *Declaration {
	pkg := p.own[object.Pkg()]
	if pkg == nil {
		return nil
	}
	if pkg.declarations == nil {
		pkg.index()
	}
	return pkg.declarations[object.Pos()]
}

func (p *Package) index() {
	p.declarations, p.parsed = map[token.Pos]*Declaration{}, map[*ast.File]*gosource.File{}
	for _, file := range p.Syntax {
		for _, decl := range file.Decls {
			gosource.Walk(decl, func(name string, node ast.Node) {
				declaration := &Declaration{Package: p, Name: name, Node: node, file: file}
				if function, is := node.(*ast.FuncDecl); is {
					p.declarations[function.Name.Pos()] = declaration
				} else if object := p.Types.Scope().Lookup(name); object != nil {
					p.declarations[object.Pos()] = declaration
				}
			})
		}
	}
}

func (d *Declaration) path() string { return d.Package.program.Files.File(d.file.Pos()).Name() }

// File returns the name of the declaration's file, without its folder.
func (d *Declaration) File() string { return filepath.Base(d.path()) }

// Contains reports whether a position is in the declaration.
func (d *Declaration) Contains(pos token.Pos) bool { return d.Node.Pos() <= pos && pos < d.Node.End() }

// Unusable says why the declaration's file may be missing from a build, or returns "".
func (d *Declaration) Unusable() string {
	text, read := d.Package.program.texts[d.path()]
	if !read {
		return "uses cgo" // whose output is in the build cache
	}
	return whyUnusable(d.path(), text, d.file)
}

// TypeError returns the first within the declaration, or nil.
func (d *Declaration) TypeError() *types.Error {
	for _, err := range d.Package.TypeErrors {
		if d.Contains(err.Pos) {
			return &err
		}
	}
	return nil
}

// Tokens returns the declaration as a program will see it.
func (d *Declaration) Tokens() *gosource.Declaration {
	p := d.Package
	if p.parsed[d.file] == nil {
		p.parsed[d.file], _ = gosource.Parse(d.path(), p.program.texts[d.path()]) // it has parsed once
	}
	if d.tokens == nil {
		d.tokens = p.parsed[d.file].Declaration(d.Name)
	}
	return d.tokens
}
