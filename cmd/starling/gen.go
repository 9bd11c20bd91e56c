package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/kernelgen"
)

func newGen() *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use:   "gen [PACKAGE...]",
		Short: "Translate a package's Go kernels for the cores, OpenCL and CUDA",
		Long: "Gen translates each function that has the directive //starling:kernel, and writes the result to " + kernelgen.FileName + ".\n" +
			"It takes packages as the go command does, such as ./..., and by default the one in the current folder.",
		RunE: func(_ *cobra.Command, patterns []string) error { return generate(patterns, check) },
	}
	command.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a generated file is out of date (also -check)")
	return command
}

// withLongCheck accepts -check, as Go's own tools spell their flags.
func withLongCheck(args []string) []string {
	for i, arg := range args {
		if arg == "-check" && args[0] == "gen" {
			args[i] = "--check"
		}
	}
	return args
}

func generate(patterns []string, check bool) error {
	files, err := kernelgen.Generate(".", patterns...)
	if refusals, is := errors.AsType[kernelgen.Refusals](err); is {
		for i := range refusals {
			refusals[i].Pos.Filename = shortPath(refusals[i].Pos.Filename)
		}
		fmt.Fprintln(os.Stderr, refusals)
		return exitStatus(exitFailed)
	}
	if err != nil {
		return failure{err}
	}
	if len(files) == 0 && !check {
		fmt.Fprintln(os.Stderr, "starling: there is nothing to generate: no function has the directive //starling:kernel")
	}
	var stale []string
	for _, file := range files {
		current, err := file.IsCurrent()
		if err == nil && !current && !check {
			err = update(file)
		}
		if err != nil {
			return failure{err}
		}
		if !current && check {
			stale = append(stale, shortPath(file.Path))
		}
	}
	if stale != nil {
		return failure{fmt.Errorf("out of date: %s: run go generate, or starling gen", strings.Join(stale, ", "))}
	}
	return nil
}

func update(file kernelgen.File) error {
	if file.Text == nil {
		return os.Remove(file.Path)
	}
	return atomicwriter.WriteFile(file.Path, file.Text, 0o644)
}

// shortPath returns a path within the current folder as a relative one.
func shortPath(path string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
