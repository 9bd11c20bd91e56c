package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/kernel/binding"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/kernelgen"
)

// bindings is the part of gen's command line that concerns kernels in C or IR.
type bindings struct {
	sources                    []string
	optionLines, kernels, outs []string
	arch, output               string
	// omitted says which kernels have not been chosen, and how to get them.
	omitted []string
}

func isKernelSource(arg string) bool {
	info, err := os.Stat(arg)
	return slices.Contains([]string{".cl", ".cu", ".ll"}, extension(arg)) && (err != nil || !info.IsDir())
}

// check refuses wrong usage, and makes the sources' paths those of embedded files.
func (b *bindings) check() error {
	for i, name := range b.sources {
		b.sources[i] = path.Clean(filepath.ToSlash(name))
		if !fs.ValidPath(b.sources[i]) {
			return fmt.Errorf("%s cannot be embedded, because it is not named within the current folder: run gen in a folder above it", name)
		}
	}
	if !archName.MatchString(b.arch) {
		return errors.New("--arch takes a target such as sm_90 or compute_80")
	}
	if b.output == "" {
		b.output = b.stem() + "_kernels.go"
	}
	if filepath.Dir(b.output) != "." || filepath.Ext(b.output) != ".go" {
		return errors.New("--output must name a .go file in the current folder, because the sources are embedded from there")
	}
	return nil
}

func (b *bindings) stem() string {
	name := path.Base(b.sources[0])
	return strings.TrimLeft(strings.TrimSuffix(name, path.Ext(name)), "_.") // Go ignores a file that starts with either
}

// file builds the sources, and returns what the generated file should hold.
func (b *bindings) file() (kernelgen.File, error) {
	file := kernelgen.File{Path: b.output}
	if present, err := os.ReadFile(b.output); err == nil && len(present) > 0 && !bytes.HasPrefix(present, []byte(binding.Header)) {
		return file, fmt.Errorf("%s was not written by starling gen from such sources: name another file with -o", b.output)
	}
	name, err := packageName(b.output)
	if err != nil {
		return file, err
	}
	folder := &recordingFS{root: os.DirFS("."), read: map[string]bool{}}
	programs, err := b.programs(folder)
	for _, note := range b.omitted {
		fmt.Fprintln(os.Stderr, "starling:", note)
	}
	if err != nil && folder.outside != "" {
		err = fmt.Errorf("%w\n%s is outside the current folder, so it cannot be embedded", err, folder.outside)
	}
	if err != nil {
		return file, err
	}
	request := binding.Request{Package: name, Prefix: b.stem(), Embedded: slices.Sorted(maps.Keys(folder.read)), Programs: programs, Outs: b.outs}
	for i := range programs {
		programs[i].Include = slices.DeleteFunc(programs[i].Include, func(include string) bool { // an embed.FS has no empty folder
			return include != "." && !slices.ContainsFunc(request.Embedded, func(name string) bool { return strings.HasPrefix(name, include+"/") })
		})
	}
	text, skipped, err := binding.Write(request)
	kernels := 0
	for _, p := range programs {
		kernels += len(p.Kernels)
	}
	if len(skipped) > 0 && (len(b.kernels) > 0 || len(skipped) == kernels) {
		return file, errors.Join(skipped...)
	}
	for _, reason := range skipped {
		fmt.Fprintln(os.Stderr, "starling:", reason)
	}
	file.Text = text
	return file, err
}

// programs builds a program for each back end that has sources.
func (b *bindings) programs(folder *recordingFS) (programs []binding.Program, err error) {
	options, include, err := b.options()
	if err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for _, backend := range []string{binding.OpenCL, binding.CUDA} {
		p := binding.Program{Backend: backend, Include: slices.Clone(include)}
		p.Sources = slices.DeleteFunc(slices.Clone(b.sources), func(name string) bool { return (extension(name) == ".cl") != (backend == binding.OpenCL) })
		if len(p.Sources) == 0 {
			continue
		}
		describe, others := describeOpenCL, "--"
		if backend == binding.CUDA {
			describe, others = b.describeCUDA, "-cl-"
		}
		p.Options = slices.DeleteFunc(slices.Clone(options), func(option string) bool { return strings.HasPrefix(option, others) })
		err := describe(&p, folder)
		if backend == binding.CUDA && (err == nil || strings.Contains(err.Error(), compile.NoKernel)) {
			b.noteTemplates(folder.root, slices.Sorted(maps.Keys(folder.read)), p.Kernels)
		}
		if err != nil {
			return nil, err
		}
		b.choose(&p)
		for _, k := range p.Kernels {
			found[k.Name] = true
		}
		programs = append(programs, p)
	}
	for _, name := range b.kernels {
		if !found[name] {
			return nil, fmt.Errorf("the sources have no kernel %s: starling build lists those that they have", name)
		}
	}
	return programs, nil
}

// options returns the raw options, less the include folders that can be embedded.
func (b *bindings) options() (raw, include []string, err error) {
	words, err := splitOptions(b.optionLines)
	if err != nil {
		return nil, nil, err
	}
	raw, folders, preIncludes, err := source.LiftIncludes(words)
	for _, folder := range folders {
		if local := path.Clean(filepath.ToSlash(folder)); fs.ValidPath(local) {
			include = append(include, local)
		} else if filepath.IsAbs(folder) {
			raw = append(raw, "-I"+folder)
		} else {
			err = cmp.Or(err, fmt.Errorf("the include folder %s cannot be embedded, because it is outside the current folder", folder))
		}
	}
	for _, name := range preIncludes {
		raw = append(raw, "-include", name)
	}
	return raw, include, err
}

// packageName returns the package of the current folder's Go files, other than the output.
func packageName(output string) (string, error) {
	if name := os.Getenv("GOPACKAGE"); name != "" {
		return name, nil
	}
	names, _ := filepath.Glob("*.go") // the pattern is valid
	for _, name := range names {
		if name == filepath.Clean(output) || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if matches, err := build.Default.MatchFile(".", name); err != nil || !matches {
			continue
		}
		if file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly); err == nil {
			return file.Name.Name, nil
		}
	}
	return "", errors.New("the current folder has no Go file to take the package's name from: add one")
}

// recordingFS notes the files that a program reads, which are those to embed.
type recordingFS struct {
	root fs.FS
	read map[string]bool
	// outside is a file that was looked for, and that lies outside the folder.
	outside string
}

func (r *recordingFS) Open(name string) (fs.File, error) {
	if info, err := r.Stat(name); err == nil && info.Mode().IsRegular() {
		r.read[name] = true
	}
	return r.root.Open(name)
}

func (r *recordingFS) Stat(name string) (fs.FileInfo, error) {
	if !fs.ValidPath(name) {
		if _, err := os.Stat(name); err == nil {
			r.outside = name
		}
	}
	return fs.Stat(r.root, name)
}
