// Package host prints kernels as Go for the cores: plain loops, with what does not change in them hoisted out.
//
// The output names none of the user's types or functions, and so still compiles after they have changed. It declares
// a mirror of each struct, and a copy of each helper.
package host

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// File is the part of a generated file that its kernels share: imports, names and declarations.
type File struct {
	pkg *types.Package
	// Names are those of the package's scope.
	Names spell.Names
	// imports has the name that each path is imported under.
	imports map[string]string
	// named has the name that each declaration was given, under a text that tells it from the others.
	named        map[string]string
	declarations strings.Builder
}

// Generated is the import path of the package that generated code is built on.
const Generated = load.Par + "/generated"

// NewFile starts a file of a package.
func NewFile(pkg *types.Package) *File {
	f := &File{pkg: pkg, imports: map[string]string{}, named: map[string]string{}}
	f.Names.Taken = func(name string) bool { return pkg.Scope().Lookup(name) != nil || types.Universe.Lookup(name) != nil }
	return f
}

// Import returns the name of a package that the file is to import. name is the package's own.
func (f *File) Import(path, name string) string {
	if f.imports[path] == "" {
		f.imports[path] = f.Names.New(name)
	}
	return f.imports[path]
}

// Qualified returns a name of a package that is named like its folder.
func (f *File) Qualified(path, name string) string {
	return f.Import(path, path[strings.LastIndex(path, "/")+1:]) + "." + name
}

// Support returns a name of package generated.
func (f *File) Support(name string) string { return f.Qualified(Generated, name) }

// UserType returns one of the user's own types.
func (f *File) UserType(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == f.pkg {
			return ""
		}
		return f.Import(pkg.Path(), pkg.Name())
	})
}

// Text returns the whole file, not yet formatted, with some declarations before the shared ones.
func (f *File) Text(first string) string {
	var standard, others strings.Builder
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		group := &others
		if !strings.Contains(strings.Split(path, "/")[0], ".") {
			group = &standard
		}
		if !strings.HasSuffix("/"+path, "/"+f.imports[path]) {
			group.WriteString(f.imports[path] + " ")
		}
		fmt.Fprintf(group, "%q\n", path)
	}
	return fmt.Sprintf("%s\n\npackage %s\n\nimport (\n%s\n%s)\n\n%s%s", load.Header, f.pkg.Name(), &standard, &others, first, &f.declarations)
}

// declare returns the name of a declaration, and adds it unless the same has been. text gives it under a name.
func (f *File) declare(suggested string, text func(name string) string) string {
	key := text("@")
	if f.named[key] == "" {
		f.named[key] = f.newName(suggested)
		f.declarations.WriteString("\n" + text(f.named[key]) + "\n")
	}
	return f.named[key]
}

// prefix starts the names that the file declares for itself, and no local name.
const prefix = "starling"

func (f *File) newName(suggested string) string {
	letters := []rune(suggested)
	letters[0] = unicode.ToUpper(letters[0])
	return f.Names.New(prefix + string(letters))
}

// predeclared are the names that generated code needs in their usual meaning.
var predeclared = strings.Fields("bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 complex64 complex128 " +
	"len cap panic nil true false")

// CheckScope refuses a package that has taken one of the predeclared names.
func (f *File) CheckScope() {
	for _, name := range predeclared {
		if object := f.pkg.Scope().Lookup(name); object != nil {
			ir.Refuse(object.Pos(), "the package declares %s, which generated code needs as Go declares it: choose another name", name)
		}
	}
}

// isReserved reports whether a local variable cannot have a name.
func (f *File) isReserved(name string) bool {
	base := strings.TrimRight(name, "0123456789")
	isImport := slices.ContainsFunc([]string{"generated", "par", "math", "bits", "cmplx"}, func(imported string) bool {
		return name == imported || base == imported && (f.pkg.Scope().Lookup(imported) != nil || f.Names.Has(imported+"2"))
	})
	return isImport || token.IsKeyword(name) || slices.Contains(predeclared, name)
}

// TypeName returns a type's mirror. Those of structs are aliases, so that types of one structure are the same.
func (f *File) TypeName(t *ir.Type) string {
	switch t.Kind {
	case ir.Array:
		return fmt.Sprintf("[%d]%s", t.Len, f.TypeName(t.Elem))
	case ir.Slice, ir.List:
		return "[]" + f.TypeName(t.Elem)
	case ir.Pointer:
		return "*" + f.TypeName(t.Elem)
	case ir.Access:
		return f.Support("Access") + "[" + f.TypeName(t.Elem) + "]"
	case ir.Struct:
		var fields strings.Builder
		for _, field := range t.Fields {
			fmt.Fprintf(&fields, "%s %s\n", field.Name, f.TypeName(field.Type))
		}
		return f.declare(t.Name, func(name string) string { return fmt.Sprintf("type %s = struct {\n%s}", name, &fields) })
	default:
		return t.Name
	}
}
