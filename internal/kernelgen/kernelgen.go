// Package kernelgen is the compiler behind "starling gen". A kernel passes through its packages in this order:
//
//	load      reads and type-checks the Go
//	lower     turns it into package ir's form, in which every check and call is a statement
//	tidy      removes what lowering made and the kernel does not need
//	check     refuses writes to inputs, references that would need a heap, and races
//	precheck  moves the checks of inner loops before them
//	host      prints Go for the cores
//	device    prints C for OpenCL and CUDA
//
// This package puts their output together as a file.
package kernelgen

import (
	"bytes"
	"cmp"
	"fmt"
	"go/token"
	"os"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// File is what a generated file should hold. Text is nil if there should be no such file.
type File struct {
	Path string
	Text []byte
}

// IsCurrent reports whether the file holds that. It ignores carriage returns, which git may add to a checkout and Go drops.
func (f File) IsCurrent() (bool, error) {
	present, err := os.ReadFile(f.Path)
	if os.IsNotExist(err) {
		return false, nil
	}
	return f.Text != nil && bytes.Equal(bytes.ReplaceAll(present, []byte("\r"), nil), f.Text), err
}

// Refusal is the reason why a kernel cannot be translated.
type Refusal struct {
	Pos  token.Position
	Text string
}

// Refusals is an error with a line for each.
type Refusals []Refusal

func (r Refusals) Error() string {
	var lines []string
	for _, refusal := range r {
		lines = append(lines, fmt.Sprintf("%s: %s", refusal.Pos, refusal.Text))
	}
	return strings.Join(lines, "\n")
}

// Generate translates the kernels of the packages that match some patterns in a folder. It writes nothing.
func Generate(dir string, patterns ...string) ([]File, error) {
	program, err := load.Packages(dir, patterns...)
	if err != nil {
		return nil, err
	}
	g := &generator{program: program}
	for _, misplaced := range program.Misplaced {
		g.refuse(&ir.Refusal{Pos: misplaced.Pos, Text: misplaced.Text})
	}
	var files []File
	for _, pkg := range program.Roots {
		generated, err := g.files(pkg)
		if err != nil {
			return nil, err
		}
		files = append(files, generated...)
	}
	if g.refusals != nil {
		slices.SortStableFunc(g.refusals, func(a, b Refusal) int {
			return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
		})
		return nil, slices.Compact(g.refusals)
	}
	return withoutOthers(files)
}

type generator struct {
	program  *load.Program
	refusals Refusals
}

func (g *generator) refuse(r *ir.Refusal) {
	if r != nil {
		g.refusals = append(g.refusals, Refusal{g.program.Files.Position(r.Pos), r.Text})
	}
}

// withoutOthers drops the removal of files that are not there, and fails rather than replace one that the generator did not write.
func withoutOthers(files []File) (kept []File, err error) {
	for _, file := range files {
		present, err := os.ReadFile(file.Path)
		switch {
		case os.IsNotExist(err):
		case err != nil:
			return nil, err
		case len(present) > 0 && !load.IsGenerated(present):
			return nil, fmt.Errorf("%s was not written by starling gen, which needs that name: rename it, or delete it", file.Path)
		}
		if file.Text != nil || err == nil {
			kept = append(kept, file)
		}
	}
	return kept, nil
}
