package vet

import (
	"errors"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/starling-go/starling/internal/kernel/gosource"
	"github.com/starling-go/starling/internal/kernelgen"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// kernels runs the generator itself, which loads the package again. It has no facts, so go vet spares the packages that are only imported.
var kernels = &analysis.Analyzer{
	Name: "kernels",
	Doc:  "report Go kernels that cannot be translated, and generated files that are out of date",
	Run:  func(pass *analysis.Pass) (any, error) { return nil, checkKernels(pass) },
}

func checkKernels(pass *analysis.Pass) error {
	at := firstSignOfKernels(pass.Files)
	if !at.IsValid() {
		return nil
	}
	files, err := kernelgen.Generate(filepath.Dir(pass.Fset.File(at).Name()), ".")
	if refusals, is := errors.AsType[kernelgen.Refusals](err); is {
		for _, refusal := range refusals {
			pos, err := positionIn(pass.Fset, refusal.Pos)
			if err != nil {
				return err
			}
			pass.Reportf(pos, "%s", refusal.Text)
		}
		return nil
	} else if err != nil {
		return err
	}
	for _, file := range files {
		current, err := file.IsCurrent()
		if err != nil {
			return err
		}
		if !current {
			name := filepath.Join(filepath.Base(filepath.Dir(file.Path)), filepath.Base(file.Path))
			pass.Reportf(at, "%s is missing or out of date: run go generate, or starling gen", name)
		}
	}
	return nil
}

// firstSignOfKernels returns the first directive, even a misspelt one, or else the head of a generated file, or NoPos.
func firstSignOfKernels(files []*ast.File) (at token.Pos) {
	for _, file := range files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if strings.HasPrefix(strings.Replace(comment.Text, "// ", "//", 1), gosource.Directive) {
					return comment.Pos()
				}
				if comment.Text == load.Header {
					at = comment.Pos()
				}
			}
		}
	}
	return at
}

// positionIn adds the file to the set, since a refusal may be in a helper from another package, or in a file that the build leaves out.
func positionIn(files *token.FileSet, position token.Position) (token.Pos, error) {
	text, err := os.ReadFile(position.Filename)
	if err != nil {
		return token.NoPos, err
	}
	file := files.AddFile(position.Filename, -1, len(text))
	file.SetLinesForContent(text)
	return file.Pos(position.Offset), nil
}
