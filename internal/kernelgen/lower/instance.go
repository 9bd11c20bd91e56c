package lower

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/gosource"
	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// Instance is a kernel with its type arguments, if it is generic.
type Instance struct {
	// Name is the function's.
	Name     string
	Func     *types.Func
	TypeArgs []types.Type
	// Args is the type of the codelet's arguments.
	Args     types.Type
	FastMath bool
	// OnCores and OnDevices say what it is translated for.
	OnCores, OnDevices bool

	// named is what the directive mentions.
	named []mention
}

// These are the words of a directive that are not types.
const (
	fastMath    = "fastmath"
	onlyCores   = "cores"
	onlyDevices = "devices"
	optionList  = fastMath + ", " + onlyCores + " or " + onlyDevices
)

// Instances reads a kernel's directive, and checks its signature.
func Instances(program *load.Program, pkg *load.Package, decl *ast.FuncDecl) (instances []Instance) {
	function, isDeclared := pkg.TypesInfo.Defs[decl.Name].(*types.Func)
	if !isDeclared || decl.Recv != nil || decl.Name.Name == "_" {
		ir.Refuse(decl.Pos(), "a kernel must be a function with a name of its own, and no method")
	}
	if err := program.Declaration(function).TypeError(); err != nil {
		ir.Refuse(err.Pos, "%s", err.Msg)
	}
	signature := function.Signature()
	if signature.Params().Len() != 2 || signature.Results().Len() != 0 || !isNamed(signature.Params().At(0).Type(), load.Par, "Range") {
		ir.Refuse(decl.Pos(), "a kernel must have the form func %s(r par.Range, a Args), where Args is a struct, and no result", function.Name())
	}
	words, pos := directiveWords(decl)
	plain := Instance{
		Name: function.Name(), Func: function, Args: signature.Params().At(1).Type(), FastMath: slices.Contains(words, fastMath),
		OnCores: !slices.Contains(words, onlyDevices), OnDevices: !slices.Contains(words, onlyCores),
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == fastMath || word == onlyCores || word == onlyDevices })
	switch generic := signature.TypeParams().Len() > 0; {
	case !plain.OnCores && !plain.OnDevices:
		ir.Refuse(pos, "the directive has both %s and %s: leave them out, for a kernel that runs everywhere", onlyCores, onlyDevices)
	case !generic && len(words) > 0:
		ir.Refuse(pos, "the directive has %q: a kernel that is not generic takes only %s", words[0], optionList)
	case !generic:
		return []Instance{plain}
	case len(words) == 0:
		ir.Refuse(pos, "the kernel is generic, so its directive must list the types to generate it for, as in %s float32 float64", gosource.Directive)
	}
	for _, word := range words {
		instance := plain.with(program, pkg, word, pos)
		if !slices.ContainsFunc(instances, instance.hasSameTypes) {
			instances = append(instances, instance)
		}
	}
	return instances
}

func (i Instance) hasSameTypes(other Instance) bool {
	return slices.EqualFunc(i.TypeArgs, other.TypeArgs, types.Identical)
}

func directiveWords(decl *ast.FuncDecl) (words []string, pos token.Pos) {
	for _, comment := range load.Directives(decl) {
		text, _, _ := strings.Cut(comment.Text, " //")
		fields := strings.Fields(strings.ReplaceAll(text, ", ", ","))
		if fields[0] != gosource.Directive {
			ir.Refuse(comment.Pos(), "there is no directive %s: write %s", fields[0], gosource.Directive)
		}
		words, pos = append(words, fields[1:]...), comment.Pos()
	}
	return words, pos
}

// with returns the instance for some types, which are written with commas between them.
func (i Instance) with(program *load.Program, pkg *load.Package, list string, pos token.Pos) Instance {
	for text := range strings.SplitSeq(list, ",") {
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
		syntax, err := parser.ParseExprFrom(program.Files, "", text, 0)
		if err == nil {
			err = types.CheckExpr(program.Files, pkg.Types, pos, syntax, info)
		}
		if err != nil || !info.Types[syntax].IsType() {
			ir.Refuse(pos, "the directive has %q, which is neither a type nor %s", text, optionList)
		}
		i.TypeArgs = append(i.TypeArgs, info.Types[syntax].Type)
		for _, m := range namedIn(syntax, info) {
			i.named = append(i.named, mention{m.object, pos})
		}
	}
	if want := i.Func.Signature().TypeParams().Len(); len(i.TypeArgs) != want {
		ir.Refuse(pos, "the kernel has %d type parameters, but the directive has %q: give a type for each, with commas between them", want, list)
	}
	instantiated, err := types.Instantiate(nil, i.Func.Signature(), i.TypeArgs, true)
	if err != nil {
		ir.Refuse(pos, "the directive has %q: %v", list, err)
	}
	i.Args = instantiated.(*types.Signature).Params().At(1).Type()
	return i
}
