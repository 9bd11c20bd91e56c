// Package nvcc runs nvcc in place of NVRTC, for a source that has host code. It takes NVRTC's
// jobs and gives its results. Only the device code is compiled, and nothing of the source is run.
package nvcc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/source"
)

// nvcc hands its options to a shell. So it works in a folder of its own, on files with these
// names, and nothing of a user's reaches its command line but the plain words that options.go admits.
const (
	unitFile, macrosFile = "starling_unit.cu", "starling_macros.h"
	ptxFile, cubinFile   = "starling_unit.ptx", "starling_unit.cubin"
	dependenciesFile     = "starling_unit.d"
	headersFolder        = "starling_headers"
)

// Compiler is an installed nvcc. It is safe for concurrent use.
type Compiler struct{ path string }

// Find looks for nvcc, and prefers the one that came with the NVRTC at nvrtcPath. It runs nothing.
func Find(nvrtcPath string) (*Compiler, error) {
	path, err := toolkit.NVCC(nvrtcPath)
	if err != nil {
		return nil, err
	}
	return &Compiler{path}, nil
}

// Path returns the program's file.
func (c *Compiler) Path() string { return c.path }

var release = regexp.MustCompile(`release (\d+\.\d+)`)

// Version runs the compiler to ask for its release, such as 13.0.
func (c *Compiler) Version() (string, error) {
	w := work{compiler: c.path}
	w.run([]string{"--version"})
	if w.err != nil {
		return "", fmt.Errorf("%s does not run (%w): reinstall it, or name another in %s", c.path, w.err, toolkit.NVCCVariable)
	}
	if match := release.FindStringSubmatch(w.log); match != nil {
		return match[1], nil
	}
	return "", nil
}

// String names the compiler.
func (c *Compiler) String() string { return "nvcc" }

// Result is a compiled unit, which never has LTO-IR.
type Result struct {
	nvrtc.Result
	// Read lists the toolkit's and the system's headers that the unit includes.
	Read []string
}

// Compile runs a job, which has no include folders among its options. A bad program gives a *ccall.Refusal.
func (c *Compiler) Compile(job nvrtc.Job) (Result, error) {
	options, err := translate(job.Options)
	if err != nil {
		return Result{}, err
	}
	folder, err := os.MkdirTemp("", "starling-nvcc")
	if err != nil {
		return Result{}, fmt.Errorf("making a folder for nvcc: %w", err)
	}
	defer func() { _ = os.RemoveAll(folder) }() // the result does not depend on it
	w := work{compiler: c.path, folder: folder}
	w.write(unitFile, job.Unit.Content+namesText(job.Names))
	w.write(macrosFile, options.macros)
	for _, header := range job.Headers {
		w.write(headersFolder+"/"+header.Name, header.Content)
	}
	w.run(slices.Concat(options.compiling(), []string{"--ptx", "-I" + headersFolder, "-MD", "-MF", dependenciesFile, unitFile, "-o", ptxFile}))

	var result Result
	result.PTX, result.Symbols = takeNames(string(w.read(ptxFile)), job.Names)
	if result.Read, err = outsideHeaders(string(w.read(dependenciesFile))); err != nil {
		return Result{}, err
	}
	if options.wantsCubin() {
		w.write(ptxFile, result.PTX)
		w.run(slices.Concat(options.assembling(), []string{"--cubin", ptxFile, "-o", cubinFile}))
		result.Cubin = w.read(cubinFile)
	}
	result.Log = strings.NewReplacer(unitFile, job.Unit.Name, ptxFile, "the PTX of "+job.Unit.Name).Replace(w.log)
	if exit, refused := errors.AsType[*exec.ExitError](w.err); refused && exit.Exited() {
		return Result{}, ccall.Refuse(result.Log+explainNames(w.log, job.Names)+hostCompilerAdvice(result.Log), int32(exit.ExitCode()))
	}
	if w.err != nil {
		return Result{}, fmt.Errorf("running %s: %w", c.path, w.err)
	}
	return result, nil
}

func hostCompilerAdvice(log string) string {
	if strings.Contains(log, "host compiler properties") || strings.Contains(log, "cc1plus") && strings.Contains(log, "execv") {
		return "nvcc needs a C++ compiler for the host: install g++, or name one in NVCC_CCBIN\n"
	}
	return ""
}

// work is one job's folder. After an error its methods do nothing.
type work struct {
	compiler, folder string
	log              string
	err              error
}

func (w *work) write(name, text string) {
	path := filepath.Join(w.folder, filepath.FromSlash(name))
	if w.err == nil {
		w.err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if w.err == nil {
		w.err = os.WriteFile(path, []byte(text), 0o600)
	}
}

func (w *work) read(name string) (content []byte) {
	if w.err == nil {
		content, w.err = os.ReadFile(filepath.Join(w.folder, name))
	}
	return content
}

func (w *work) run(args []string) {
	if w.err != nil {
		return
	}
	command := exec.CommandContext(context.Background(), w.compiler, args...) // a build has no context, and NVRTC cannot be stopped either
	command.Dir = w.folder
	command.Env = append(os.Environ(), "TMPDIR=.")
	var said []byte
	said, w.err = command.CombinedOutput()
	w.log += string(said)
}

// outsideHeaders reads a rule of a makefile, and returns the prerequisites that are not the job's own files. It refuses
// one that ".." has found near the job's folder, where any user may put files.
func outsideHeaders(rule string) (paths []string, err error) {
	unescape := strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
	for line := range strings.Lines(rule) {
		switch path := unescape.Replace(strings.Trim(line, " \t\r\n\\")); {
		case filepath.IsAbs(path):
			paths = append(paths, path)
		case strings.HasPrefix(filepath.Clean(path), ".."):
			return nil, ccall.Refuse("cannot find the header "+path+" among the program's files\n", 1)
		}
	}
	return paths, nil
}

// settings are the environment variables that change what nvcc makes.
var settings = []string{"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH", "INCLUDE"}

// Identity changes when the compiler, its parts, its settings, the host's compiler or any of some headers does. It runs nothing.
func (c *Compiler) Identity(headers []string) string {
	bin := filepath.Dir(toolkit.Identify(c.path).Path)
	files := []string{c.path, filepath.Join(bin, "ptxas"), filepath.Join(bin, "../nvvm/bin/cicc")}
	for _, host := range []string{os.Getenv("NVCC_CCBIN"), "gcc", "cl"} {
		path, _ := exec.LookPath(host) // one that is absent has no identity
		files = append(files, path)
	}
	var facts []string
	for _, name := range settings {
		facts = append(facts, os.Getenv(name))
	}
	for _, path := range slices.Concat(files, headers) {
		if path != "" {
			facts = append(facts, toolkit.Identify(path).Identity)
		}
	}
	return source.Key(facts)
}
