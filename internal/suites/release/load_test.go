package release

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const root = "../../.."

type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "/" + p.arch }

// The API is listed as it is on the first, whatever the host.
var platforms = []platform{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "arm64"}, {"windows", "amd64"}}

func (p platform) command(dir string, args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "CGO_ENABLED=0", "GOWORK=", "GOOS="+p.os, "GOARCH="+p.arch)
	return command
}

func output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, &stderr)
	}
	return out
}

// pkg is a package. The exported fields are those of go list.
type pkg struct {
	ImportPath, Dir, Name, Doc                          string
	GoFiles, SFiles, TestGoFiles, XTestGoFiles, Imports []string
	ImportMap                                           map[string]string
	DepOnly                                             bool
	Module                                              struct{ Path string }

	folder string // within the module
	files  []*ast.File
	types  *types.Package
}

// module is the packages of one module and of those nested in it, as they are on one platform.
type module struct {
	path     string
	packages []*pkg
	errors   []string
}

// The tests share these, so none is parallel.
var (
	positions = token.NewFileSet()
	parsed    = map[string]*ast.File{}
	loaded    = map[[2]string]*module{}
)

// load type-checks a module from source. Compiling it for a new platform takes many times as long.
func load(t *testing.T, dir string, on platform) *module {
	t.Helper()
	key := [2]string{dir, on.String()}
	if loaded[key] != nil {
		return loaded[key]
	}
	watch(t, dir)
	const fields = "ImportPath,Dir,Name,Doc,GoFiles,SFiles,TestGoFiles,XTestGoFiles,Imports,ImportMap,DepOnly,Module"
	listed := json.NewDecoder(bytes.NewReader(output(t, on.command(dir, "list", "-deps", "-json="+fields, "work"))))
	m, checked := new(module), map[string]*types.Package{"unsafe": types.Unsafe}
	for listed.More() { // each comes after its imports
		p := new(pkg)
		if err := listed.Decode(p); err != nil {
			t.Fatal(err)
		}
		if checked[p.ImportPath] != nil {
			continue
		}
		config := types.Config{
			Importer:         importer{checked, p.ImportMap},
			Sizes:            types.SizesFor("gc", on.arch),
			IgnoreFuncBodies: p.DepOnly,
			Error:            func(err error) { m.errors = append(m.errors, err.Error()) },
		}
		p.files = p.parse(t, p.GoFiles)
		p.types, _ = config.Check(p.ImportPath, positions, p.files, nil) // config.Error has had them
		checked[p.ImportPath] = p.types
		if !p.DepOnly {
			m.packages = append(m.packages, p)
			if m.path == "" || within(m.path, p.Module.Path) {
				m.path = p.Module.Path
			}
		}
	}
	for _, p := range m.packages {
		p.folder, _ = m.folder(p.ImportPath)
	}
	loaded[key] = m
	return m
}

// watch shows every folder to go test's cache, which does not see what go list reads.
func watch(t *testing.T, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
}

func (p *pkg) parse(t *testing.T, names []string) (files []*ast.File) {
	t.Helper()
	for _, name := range names {
		path := filepath.Join(p.Dir, name)
		if parsed[path] == nil {
			file, err := parser.ParseFile(positions, path, nil, parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			if p.DepOnly {
				dropBodies(file)
			}
			parsed[path] = file
		}
		files = append(files, parsed[path])
	}
	return files
}

// dropBodies frees most of a dependency's memory.
func dropBodies(file *ast.File) {
	file.Comments = nil
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			f.Body.List = nil
		}
	}
}

type importer struct {
	checked  map[string]*types.Package
	vendored map[string]string
}

func (i importer) Import(path string) (*types.Package, error) {
	if actual, found := i.vendored[path]; found {
		path = actual
	}
	if i.checked[path] == nil {
		return nil, fmt.Errorf("go list left out %s", path)
	}
	return i.checked[path], nil
}

func (m *module) folder(importPath string) (folder string, ours bool) {
	if importPath == m.path {
		return ".", true
	}
	return strings.CutPrefix(importPath, m.path+"/")
}

// public leaves out the examples' packages, which can be imported but promise nothing.
func (m *module) public() []*pkg {
	return slices.DeleteFunc(slices.Clone(m.packages), func(p *pkg) bool {
		return p.Name == "main" || isInternal(p.folder) || within(p.folder, "examples")
	})
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

func within(folder, parent string) bool { return strings.HasPrefix(folder+"/", parent+"/") }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
