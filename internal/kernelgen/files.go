package kernelgen

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/format"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/host"
	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
	"github.com/starling-go/starling/internal/kernelgen/lower"
)

// FileName is that of the file with a package's kernels.
const FileName = "starling_gen.go"

// output is a package's generated file, while it is being put together.
type output struct {
	*host.File
	program *load.Program
	// kernels has the declarations that users name.
	kernels strings.Builder
	// sources is the variable with the package's own files, and embedded has the names of the files that its kernels use.
	sources  string
	embedded map[*load.Package]map[string]bool
	// builtins has the built-in functions that its kernels need the package not to declare.
	builtins map[string]bool
}

// allFiles embeds even the files that are added later.
const allFiles = "*.go"

// files returns a package's generated file, and one for each package that its kernels could use.
func (g *generator) files(pkg *load.Package) (files []File, err error) {
	o := &output{File: host.NewFile(pkg.Types), program: g.program, embedded: map[*load.Package]map[string]bool{}}
	o.builtins = map[string]bool{}
	o.sources = o.Names.New("starlingSources")
	kernels := pkg.Kernels()
	for _, decl := range kernels {
		o.Names.New(decl.Name.Name + "Kernel")
	}
	for _, decl := range kernels {
		g.refuse(ir.Attempt(func() { o.kernel(pkg, decl) }))
	}
	if len(g.refusals) > 0 {
		return nil, nil
	}
	for _, used := range g.program.Imported(pkg) {
		file, text := File{Path: filepath.Join(pkg.Dir, FileName)}, ""
		switch {
		case used != pkg:
			file.Path, text = o.sourcesFile(used, pkg)
		case kernels != nil:
			text = o.text(pkg)
		}
		if text != "" {
			if file.Text, err = format.Source([]byte(text)); err != nil {
				return nil, fmt.Errorf("the code for %s is not valid Go, which is a fault in starling gen: %w", file.Path, err)
			}
		}
		files = append(files, file)
	}
	return files, nil
}

func (o *output) kernel(pkg *load.Package, decl *ast.FuncDecl) {
	o.CheckScope()
	name := decl.Name.Name + "Kernel"
	if taken := pkg.Types.Scope().Lookup(name); taken != nil {
		ir.Refuse(taken.Pos(), "%s is the name that the translation of %s gets: rename one of them", name, decl.Name.Name)
	}
	instances := lower.Instances(o.program, pkg, decl)
	o.useFunction(instances[0])
	if instances[0].TypeArgs != nil {
		o.generic(name, instances)
		return
	}
	value := o.instance(instances[0], decl.Name.Name)
	fmt.Fprintf(&o.kernels, "\n// %s runs %s %s.\nvar %[1]s %[4]s = %[5]s\n", name, decl.Name.Name, placesOf(instances[0]), o.implType(instances[0].Args), value)
}

// useFunction keeps a linter from finding a kernel unused, as nothing need call it.
func (o *output) useFunction(instance lower.Instance) {
	function := instance.Name
	if instance.TypeArgs != nil {
		function += "[" + o.typeList(instance.TypeArgs) + "]"
	}
	fmt.Fprintf(&o.kernels, "\nvar _ = %s\n", function)
}

func (o *output) text(pkg *load.Package) string {
	var start strings.Builder
	fmt.Fprintf(&start, "const _ = %s\n\n// These are what the kernels were translated from, for the program to compare.\n//\n%s",
		o.Support("Format1"), embedding(o.File, o.sources, o.embedded[pkg]))
	for _, name := range slices.Sorted(maps.Keys(o.builtins)) {
		fmt.Fprintf(&start, "\nconst _ = %s(0, 0) // If this fails, the package now has a %[1]s of its own: run go generate.\n", name)
	}
	return o.Text(start.String() + o.kernels.String())
}

func embedding(file *host.File, variable string, names map[string]bool) string {
	var patterns []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if name != allFiles && strings.ContainsAny(name, " *?[\\") {
			name = strconv.Quote(strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, `\`, `\\`).Replace(name))
		}
		patterns = append(patterns, name)
	}
	return fmt.Sprintf("//go:embed %s\nvar %s %s\n", strings.Join(patterns, " "), variable, file.Qualified("embed", "FS"))
}

// sourcesFile returns the file through which one package's kernels see another's source, since no package can embed
// another's files. The text is empty if they use none. Each user has a file of its own there, so that they can be generated apart.
func (o *output) sourcesFile(used, user *load.Package) (path, text string) {
	tag := fmt.Sprintf("%.3x", sha256.Sum256([]byte(user.PkgPath)))
	path = filepath.Join(used.Dir, fmt.Sprintf("starling_gen_%s_%s.go", user.Name, tag))
	if o.embedded[used] == nil {
		return path, ""
	}
	file := host.NewFile(used.Types)
	variable := file.Names.New("starlingSources" + tag)
	return path, file.Text(fmt.Sprintf("// The kernels of %s were translated from these files, and compare them. Delete this one if they no longer use any.\n//\n%s\nfunc init() { %s(%q, %s) }\n",
		user.PkgPath, embedding(file, variable, o.embedded[used]), file.Qualified(host.Generated+"/sources", "Add"), used.PkgPath, variable))
}
