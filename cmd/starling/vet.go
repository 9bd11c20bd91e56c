package main

import (
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/starling-go/starling/internal/kernelgen/vet"
)

// serveVet acts as the tool of "go vet -vettool" and exits, if the arguments are among those that go vet gives one.
func serveVet(args []string) {
	asksAboutTool := slices.Equal(args, []string{"-V=full"}) || slices.Equal(args, []string{"-flags"})
	if asksAboutTool || len(args) > 0 && filepath.Base(args[len(args)-1]) == "vet.cfg" {
		unitchecker.Main(vet.Analyzers...)
	}
}
