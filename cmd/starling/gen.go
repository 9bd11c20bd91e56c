package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/kernelgen"
)

func newGen() *cobra.Command {
	var check bool
	var b bindings
	command := &cobra.Command{
		Use:   "gen [PACKAGE... | FILE...]",
		Short: "Translate a package's Go kernels, or write the Go that calls kernels in .cl, .cu and .ll files",
		Long: "Gen translates each function that has the directive //starling:kernel, and writes the result to " + kernelgen.FileName + ".\n" +
			"It takes packages as the go command does, such as ./..., and by default the one in the current folder.\n\n" +
			"Given .cl, .cu or .ll files instead, it builds them, and writes a Go file that embeds them and has\n" +
			"an argument struct and an implementation for each kernel. Only --check applies to both uses.",
		RunE: func(command *cobra.Command, args []string) error {
			if slices.ContainsFunc(args, isKernelSource) {
				return bind(&b, args, check)
			}
			if slices.ContainsFunc([]string{"kernel", "options", "out", "arch", "output"}, command.Flags().Changed) {
				return errors.New("that flag is only for .cl, .cu and .ll files")
			}
			return generate(args, check)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&check, "check", false, "write nothing, and fail if a generated file is out of date (also -check)")
	flags.StringArrayVarP(&b.kernels, "kernel", "k", nil, "bind only this kernel, which may be an instance of a template")
	flags.StringArrayVarP(&b.optionLines, "options", "0", nil, "options for the compilers, such as '-I include -D N=4'")
	flags.StringArrayVar(&b.outs, "out", nil, "a buffer that the kernel writes whole, as PARAMETER or KERNEL.PARAMETER")
	flags.StringVar(&b.arch, "arch", "sm_90", "the target that CUDA is built for, to learn the kernels' parameters")
	flags.StringVarP(&b.output, "output", "o", "", "the Go file (default: the first source's name, ending in _kernels.go)")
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

func bind(b *bindings, sources []string, check bool) error {
	if other := slices.IndexFunc(sources, func(arg string) bool { return !isKernelSource(arg) }); other >= 0 {
		return fmt.Errorf("%s is no .cl, .cu or .ll file: give packages to a run of their own", sources[other])
	}
	b.sources = sources
	if err := b.check(); err != nil {
		return err
	}
	file, err := b.file()
	if err != nil {
		return failure{err}
	}
	return updateAll([]kernelgen.File{file}, check)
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
	return updateAll(files, check)
}

// updateAll writes the files that are out of date or, with check, fails if there are any.
func updateAll(files []kernelgen.File, check bool) error {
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
