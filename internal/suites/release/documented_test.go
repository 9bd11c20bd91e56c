package release

import (
	"go/ast"
	"go/doc"
	"go/token"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func undocumented(m *module) (names []string) {
	described := comments{}
	for _, p := range m.packages { // a public type may get its fields and methods from an internal one
		for _, file := range p.files {
			described.scan(file)
		}
	}
	for _, p := range m.public() {
		if p.Doc == "" {
			names = append(names, p.folder)
		}
	}
	for name, at := range survey(m).declared {
		if !described[at] {
			names = append(names, name)
		}
	}
	return names
}

// comments says whether the name declared at each place has one.
type comments map[token.Pos]bool

func (c comments) scan(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			c[decl.Name.Pos()] = decl.Doc.Text() != ""
		case *ast.GenDecl:
			c.group(decl)
		}
	}
}

// group lets a block's comment cover its names, and any comment in a declaration cover the names that it mentions.
func (c comments) group(decl *ast.GenDecl) {
	var mentioned []string
	for node := range ast.Preorder(decl) {
		if comment, ok := node.(*ast.CommentGroup); ok {
			mentioned = append(mentioned, strings.FieldsFunc(comment.Text(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
		}
	}
	cover := func(names []*ast.Ident, by ...*ast.CommentGroup) {
		own := slices.ContainsFunc(by, func(comment *ast.CommentGroup) bool { return comment.Text() != "" })
		for _, name := range names {
			c[name.Pos()] = own || slices.Contains(mentioned, name.Name)
		}
	}
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			cover(node.Names, decl.Doc, node.Doc, node.Comment)
		case *ast.TypeSpec:
			cover([]*ast.Ident{node.Name}, decl.Doc, node.Doc, node.Comment)
		case *ast.Field:
			cover(declaredBy(node), node.Doc, node.Comment)
		}
	}
}

// declaredBy gives an embedded field every name in its type, one of which is its own.
func declaredBy(field *ast.Field) (names []*ast.Ident) {
	if field.Names != nil {
		return field.Names
	}
	for node := range ast.Preorder(field.Type) {
		if name, ok := node.(*ast.Ident); ok {
			names = append(names, name)
		}
	}
	return names
}

// withoutExample counts only those that go test runs, which have an Output comment.
func withoutExample(t *testing.T, m *module) (folders []string) {
	t.Helper()
	for _, p := range m.public() {
		if strings.HasPrefix(p.folder, "par/generated") { // only generated code calls it
			continue
		}
		examples := doc.Examples(p.parse(t, slices.Concat(p.TestGoFiles, p.XTestGoFiles))...)
		if !slices.ContainsFunc(examples, func(e *doc.Example) bool { return e.Output != "" || e.EmptyOutput }) {
			folders = append(folders, p.folder)
		}
	}
	return folders
}

func TestAMissingCommentIsFound(t *testing.T) {
	m := sources{"bare/b.go": "", "a/a.go": `// Package a has a comment.
		package a

		// These share one.
		const ( A = 1; B = 2 )

		const (
			// C has its own, which mentions D.
			C = 1
			D = 2
			E = 3
		)

		// T mentions First.
		type T struct {
			First int
			// These share one.
			Second, Third int
			Fourth int
			Fifth int // trails
			// This is embedded.
			*Bare
		}

		type Bare struct{}

		//go:noinline
		func F() {}

		func (T) Method() {}`,
	}.load(t)
	expect(t, undocumented(m), "bare", "a.E", "a.T.Fourth", "a.Bare", "a.F", "a.T.Method")
}

func TestAMissingExampleIsFound(t *testing.T) {
	m := sources{
		"none/a.go":     "",
		"compiled/a.go": "", "compiled/a_test.go": "func Example() {}",
		"run/a.go": "", "run/a_test.go": "package run_test\nfunc Example() {\n// Output: x\n}",
	}.load(t)
	expect(t, withoutExample(t, m), "none", "compiled")
}
