// Package gosource finds the declarations in a Go file, and hashes each. "starling gen" records the
// hashes of what a kernel uses, and the program compares them with those of the files that it was built from.
package gosource

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// Directive starts the comment that makes a function a kernel.
const Directive = "//starling:kernel"

// Declaration is a function, a method, a type or a constant.
type Declaration struct {
	// Hash covers the tokens, the directive, any build constraint, and the imports that the tokens may refer to. It ignores other comments and all spacing.
	Hash    string
	offsets []int
	lines   []int
}

// Token returns the index of the token at a byte offset of the file.
func (d *Declaration) Token(offset int) int {
	index, _ := slices.BinarySearch(d.offsets, offset)
	return min(index, len(d.offsets)-1)
}

// Line returns the line of a token.
func (d *Declaration) Line(token int) int { return d.lines[token] }

// File is a parsed file.
type File struct {
	text   []byte
	file   *token.File
	syntax *ast.File
	nodes  map[string]ast.Node
}

// Parse reads a file.
func Parse(name string, text []byte) (*File, error) {
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, name, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	f := &File{text: text, file: files.File(syntax.FileStart), syntax: syntax, nodes: map[string]ast.Node{}}
	for _, decl := range syntax.Decls {
		Walk(decl, func(name string, node ast.Node) { f.nodes[name] = node })
	}
	return f, nil
}

// Walk calls visit with each name that decl declares, and the syntax on which its meaning depends. A method's name is "Type.Method".
func Walk(decl ast.Decl, visit func(name string, node ast.Node)) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		visit(receiverOf(decl)+decl.Name.Name, decl)
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				visit(spec.Name.Name, spec)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					if decl.Tok == token.CONST {
						visit(name.Name, constantSyntax(decl, spec))
					}
				}
			}
		}
	}
}

// constantSyntax returns the whole group for a constant whose value depends on its place there.
func constantSyntax(group *ast.GenDecl, spec *ast.ValueSpec) ast.Node {
	if len(spec.Values) == 0 {
		return group
	}
	for node := range ast.Preorder(spec) {
		if name, is := node.(*ast.Ident); is && name.Name == "iota" {
			return group
		}
	}
	return spec
}

func receiverOf(decl *ast.FuncDecl) string {
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return ""
	}
	for node := range ast.Preorder(decl.Recv.List[0].Type) {
		if name, is := node.(*ast.Ident); is {
			return name.Name + "."
		}
	}
	return ""
}

// Declaration returns the declaration of a name, or nil.
func (f *File) Declaration(name string) *Declaration {
	node := f.nodes[name]
	if node == nil {
		return nil
	}
	d, hashed := new(Declaration), f.context(node)
	for _, t := range f.tokens(node) {
		hashed = fmt.Appendf(hashed, "%s %q\n", t.kind, t.text)
		d.offsets = append(d.offsets, t.offset)
		d.lines = append(d.lines, f.file.PositionFor(f.file.Pos(t.offset), false).Line)
	}
	sum := sha256.Sum256(hashed)
	d.Hash = hex.EncodeToString(sum[:8])
	return d
}

type scanned struct {
	kind   token.Token
	text   string
	offset int
}

// tokens returns a node's, in a form that does not depend on how they are broken into lines or on how gofmt spells a number.
func (f *File) tokens(node ast.Node) (all []scanned) {
	start, end := f.file.Offset(node.Pos()), f.file.Offset(node.End())
	part := token.NewFileSet().AddFile("", -1, end-start)
	var tokens scanner.Scanner
	tokens.Init(part, f.text[start:end], nil, 0)
	for at, kind, text := tokens.Scan(); kind != token.EOF; at, kind, text = tokens.Scan() {
		switch last := len(all) - 1; kind {
		case token.SEMICOLON:
			text = "" // written or implied
		case token.INT, token.FLOAT, token.IMAG:
			text = strings.ToLower(text)
		case token.RBRACE, token.RPAREN, token.RBRACK:
			if all[last].kind == token.SEMICOLON || all[last].kind == token.COMMA {
				all = all[:last]
			}
		default:
		}
		all = append(all, scanned{kind, text, start + part.Offset(at)})
	}
	return all
}

// context returns what gives a declaration its meaning, apart from its own tokens and other declarations.
func (f *File) context(node ast.Node) (text []byte) {
	if decl, is := node.(*ast.FuncDecl); is && decl.Doc != nil {
		for _, comment := range decl.Doc.List {
			if strings.HasPrefix(comment.Text, Directive) {
				text = fmt.Appendln(text, strings.Fields(comment.Text))
			}
		}
	}
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < f.syntax.Package && constraint.IsGoBuild(comment.Text) { // another file may have taken this one's place
				text = fmt.Appendln(text, "constrained")
			}
		}
	}
	qualifiers := map[string]bool{".": true}
	for inner := range ast.Preorder(node) {
		if selector, is := inner.(*ast.SelectorExpr); is {
			if name, is := selector.X.(*ast.Ident); is {
				qualifiers[name.Name] = true
			}
		}
	}
	var imports []string
	for _, spec := range f.syntax.Imports {
		if name := importedAs(spec); qualifiers[name] {
			imports = append(imports, name+spec.Path.Value)
		}
	}
	slices.Sort(imports)
	return fmt.Appendln(text, imports)
}

// importedAs returns the name that an import declares, going by the convention that a package is named like its folder.
func importedAs(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	folders := strings.Split(strings.Trim(spec.Path.Value, "\"`"), "/")
	last := folders[len(folders)-1]
	if isVersion := strings.TrimRight(last, "0123456789") == "v"; isVersion && len(folders) > 1 {
		return folders[len(folders)-2]
	}
	return last
}
