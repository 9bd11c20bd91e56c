package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// function is what a call calls. It is always known when generating.
type function struct {
	// object is nil for a function literal, and body is nil for a function outside the user's module.
	object    *types.Func
	signature *types.Signature
	body      *ast.BlockStmt
	info      *types.Info
	typeArgs  []types.Type
	// outer is the frame that a literal was written in.
	outer *frame
	// receiver is that of a method, unless it comes as the first argument.
	receiver *ir.Expr
}

// argument is a value, or else a function.
type argument struct {
	value    *ir.Expr
	function *function
}

func isFunction(t types.Type) bool {
	_, is := t.Underlying().(*types.Signature)
	return is
}

// call lowers a call or a conversion, and returns its results.
func (l *lowerer) call(e *ast.CallExpr) (results []*ir.Expr) {
	switch called := l.frame.info.Types[e.Fun]; {
	case called.IsType():
		return []*ir.Expr{l.conversion(e)}
	case called.IsBuiltin():
		l.asCall(func() {
			if result := l.builtin(e); result != nil {
				results = []*ir.Expr{l.copyOf(result)}
			}
		})
	default:
		l.asCall(func() { results = l.callFunction(l.function(e.Fun), e) })
	}
	return results
}

func (l *lowerer) callFunction(callee *function, e *ast.CallExpr) []*ir.Expr {
	if callee.body == nil {
		return l.external(callee, e)
	}
	args := l.arguments(e)
	if callee.receiver != nil {
		args = append([]argument{{value: callee.receiver}}, args...)
	}
	return l.invoke(callee, args, e.Lparen)
}

// arguments returns one for each parameter, so that the last may be a slice of several.
func (l *lowerer) arguments(e *ast.CallExpr) (args []argument) {
	for _, arg := range e.Args {
		if isFunction(l.goType(arg)) {
			args = append(args, argument{function: l.functionValue(arg)})
			continue
		}
		for _, value := range l.exprs([]ast.Expr{arg}) {
			args = append(args, argument{value: value})
		}
	}
	signature := l.goType(e.Fun).Underlying().(*types.Signature)
	if !signature.Variadic() || e.Ellipsis.IsValid() {
		return args
	}
	last := signature.Params().Len() - 1
	slice := l.typeOf(signature.Params().At(last).Type(), e.Pos())
	var rest []*ir.Expr
	for _, arg := range args[last:] {
		rest = append(rest, arg.value)
	}
	return append(args[:last], argument{value: l.sliceOf(slice, rest, e.Pos())})
}

// functionValue is function for one that is called later, so that a method's receiver must be copied.
func (l *lowerer) functionValue(e ast.Expr) *function {
	f := *l.function(e)
	if f.receiver != nil {
		f.receiver = l.copyOf(f.receiver)
	}
	return &f
}

// function returns the function that an expression names.
func (l *lowerer) function(e ast.Expr) *function {
	info := l.frame.info
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return &function{signature: info.TypeOf(e).(*types.Signature), body: e.Body, info: info, outer: l.frame}
	case *ast.Ident:
		if object, is := info.Uses[e].(*types.Func); is {
			return l.declared(object, l.substituteAll(info.Instances[e].TypeArgs), e.Pos())
		}
		for f := l.frame; f != nil; f = f.outer {
			if bound := f.funcs[info.Uses[e]]; bound != nil {
				return bound
			}
		}
	case *ast.IndexExpr:
		if isFunction(l.goType(e.X)) {
			return l.function(e.X)
		}
	case *ast.IndexListExpr:
		return l.function(e.X)
	case *ast.SelectorExpr:
		if selection := info.Selections[e]; selection == nil {
			return l.function(e.Sel)
		} else if selection.Kind() != types.FieldVal {
			return l.method(e, selection)
		}
	case *ast.CallExpr:
		if info.Types[e.Fun].IsType() {
			return l.function(e.Args[0])
		}
	}
	ir.Refuse(e.Pos(), "the function here is not known when generating: name it, or write it in place")
	return nil
}

// declared returns a function or a method that has a name.
func (l *lowerer) declared(object *types.Func, typeArgs []types.Type, pos token.Pos) *function {
	object = object.Origin()
	f := &function{object: object, signature: object.Signature(), typeArgs: typeArgs}
	if d := l.program.Declaration(object); d != nil {
		l.use(d, pos)
		f.body, f.info = d.Node.(*ast.FuncDecl).Body, d.Package.TypesInfo
		if f.body == nil {
			ir.Refuse(pos, "%s has no body in Go: write it in Go", object.Name())
		}
	}
	return f
}

// method looks the method up again, because the receiver's type may have been a type parameter.
func (l *lowerer) method(e *ast.SelectorExpr, selection *types.Selection) *function {
	t := l.goType(e.X)
	l.typeOf(t, e.X.Pos()) // which refuses an interface
	found, path, _ := types.LookupFieldOrMethod(t, true, selection.Obj().Pkg(), e.Sel.Name)
	object := found.(*types.Func)
	l.noteAbsent(t, path, object.Name())
	declared := object.Signature().Recv().Type()
	pointer, wantsPointer := types.Unalias(declared).(*types.Pointer)
	if wantsPointer {
		declared = pointer.Elem()
	}
	f := l.declared(object, l.substituteAll(types.Unalias(declared).(*types.Named).TypeArgs()), e.Sel.Pos())
	if selection.Kind() == types.MethodExpr {
		if !types.Identical(t, object.Signature().Recv().Type()) {
			ir.Refuse(e.Pos(), "%s is declared on another type than %s: call it in a function literal", e.Sel.Name, describe(t))
		}
		return f
	}
	f.receiver, _ = l.follow(l.expr(e.X), t, path[:len(path)-1], e.X.End())
	switch isPointer := f.receiver.Type.Kind == ir.Pointer; {
	case wantsPointer && !isPointer:
		f.receiver = l.address(f.receiver, e.Pos())
	case isPointer && !wantsPointer:
		f.receiver = l.deref(f.receiver, e.X.End())
	}
	return f
}

// noteAbsent notes the types on the way to a promoted method, which must go on having none of its name.
func (l *lowerer) noteAbsent(t types.Type, path []int, name string) {
	for _, step := range path[:len(path)-1] {
		if pointer, is := t.Underlying().(*types.Pointer); is {
			t = pointer.Elem()
		}
		if named, is := types.Unalias(t).(*types.Named); is {
			if method := (Method{l.program.Declaration(named.Obj()), name}); method.Type != nil && !slices.Contains(l.Absent, method) {
				l.Absent = append(l.Absent, method)
			}
		}
		t = t.Underlying().(*types.Struct).Field(step).Type()
	}
}
