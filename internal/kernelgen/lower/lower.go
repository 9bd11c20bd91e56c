// Package lower turns a kernel's Go into package ir's form, and refuses what has no translation.
package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// Dependencies are what a translation is right only for.
type Dependencies struct {
	// Used starts with the kernel.
	Used []*load.Declaration
	// Absent are methods that would hide one which the kernel calls through an embedded field.
	Absent []Method
	// Builtins has min and max, if the kernel's own package calls them. Packages often declare their own.
	Builtins []string
}

// Method is a method of a type in the user's module.
type Method struct {
	Type *load.Declaration
	Name string
}

// lowerer lowers one instance of a kernel, with all that it calls.
type lowerer struct {
	program *load.Program
	Dependencies
	isUsed     map[*load.Declaration]bool
	types      typeutil.Map // to *ir.Type, or to nil during the type's conversion
	canonicals typeutil.Map // to the first of the identical types
	// substituting has the local types whose type parameters are being replaced.
	substituting map[*types.TypeName]bool
	locals       map[localKey]*types.Named
	// shared has the functions that all their callers can share.
	shared map[sharedKey]*ir.Func
	// lowered counts functions, for maxLowered.
	lowered int

	frame *frame
	// out is the body that is being written. pending is the checks and temporaries of the statement in hand: see emit.go.
	out, pending ir.Body
	nest         nest
}

// nest is what the code in hand is inside of, through all the calls that led to it.
type nest struct {
	// level is that of the innermost parallel loop, and parallel counts those loops.
	level    ir.Level
	parallel int
	inLoop   bool
}

// frame is the function or function literal that is being lowered.
type frame struct {
	info *types.Info
	// caller is nil for the kernel. outer is the frame that a function literal was written in.
	caller, outer *frame
	syntax        *ast.BlockStmt
	typeArgs      map[*types.TypeParam]types.Type
	vars          map[types.Object]*ir.Var
	funcs         map[types.Object]*function

	results      []*ir.Type
	namedResults []*ir.Var
	// parallel is the nest's count when the function began.
	parallel int
	targets  []target
	gotos    map[types.Object]gotoTarget
}

// Kernel lowers an instance.
func Kernel(program *load.Program, instance Instance) (*ir.Kernel, Dependencies) {
	l := &lowerer{program: program, isUsed: map[*load.Declaration]bool{}, shared: map[sharedKey]*ir.Func{}}
	l.substituting, l.locals = map[*types.TypeName]bool{}, map[localKey]*types.Named{}
	pos := instance.Func.Pos()
	callee := l.declared(instance.Func, instance.TypeArgs, pos)
	l.useAll(instance.named)
	l.frame = l.newFrame(callee)
	args := &ir.Var{Name: "args", Type: l.argumentsType(instance.Args, callee.signature.Params().At(1).Pos()), Temporary: true}
	l.bind(callee.signature.Params().At(0), ir.ZeroOf(l.typeOf(callee.signature.Params().At(0).Type(), pos)))
	l.bind(callee.signature.Params().At(1), ir.Use(args))
	l.stmts(callee.body.List)
	return &ir.Kernel{Name: instance.Name, Pos: pos, FastMath: instance.FastMath, Args: args, Body: l.out}, l.Dependencies
}

// use notes that the translation depends on a declaration, and on the types and constants that it names.
func (l *lowerer) use(d *load.Declaration, pos token.Pos) {
	if l.isUsed[d] {
		return
	}
	l.isUsed[d] = true
	l.Used = append(l.Used, d)
	if why := d.Unusable(); why != "" {
		ir.Refuse(pos, "%s is in %s, which %s, so another build could mean something else by it: move it to a file that every build has", d.Name, d.File(), why)
	}
	if err := d.TypeError(); err != nil {
		ir.Refuse(err.Pos, "%s", err.Msg)
	}
	l.useAll(namedIn(d.Node, d.Package.TypesInfo))
}

// mention is a name, and what it stands for.
type mention struct {
	object types.Object
	pos    token.Pos
}

func namedIn(node ast.Node, info *types.Info) (named []mention) {
	for inner := range ast.Preorder(node) {
		if name, is := inner.(*ast.Ident); is && info.Uses[name] != nil {
			named = append(named, mention{info.Uses[name], name.Pos()})
		}
	}
	return named
}

func (l *lowerer) useAll(named []mention) {
	for _, m := range named {
		pkg := m.object.Pkg()
		if pkg == nil || m.object.Parent() != pkg.Scope() {
			continue
		}
		d := l.program.Declaration(m.object)
		switch m.object.(type) {
		case *types.Var:
			ir.Refuse(m.pos, "%s is a package variable, which a device cannot see: make it a constant, declare it in a function, or pass it in a field", m.object.Name())
		case *types.Const:
			if pkg.Path() == "runtime" {
				ir.Refuse(m.pos, "runtime.%s would be that of the machine that generates: pass what depends on it in a field", m.object.Name())
			}
			if d == nil && !l.program.IsStandard(pkg) {
				ir.Refuse(m.pos, "%s.%s is a constant of another module, which could change without notice: declare one of your own, or pass it in a field", pkg.Name(), m.object.Name())
			}
		case *types.Func:
			continue // it counts once it is called
		}
		if d != nil {
			l.use(d, m.pos)
		}
	}
}

// variable returns the variable of an object that is in scope, or nil if it is a function.
func (f *frame) variable(object types.Object) *ir.Var {
	for ; f != nil; f = f.outer {
		if v := f.vars[object]; v != nil {
			return v
		}
	}
	return nil
}
