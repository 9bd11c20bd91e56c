package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// maxLowered bounds the copies of functions in one kernel, which can double with each level of calls.
const maxLowered = 20000

// sharedKey names an instance of a function.
type sharedKey struct {
	object   *types.Func
	typeArgs string
}

func (l *lowerer) newFrame(callee *function) *frame {
	f := &frame{
		info: callee.info, caller: l.frame, outer: callee.outer, syntax: callee.body, parallel: l.nest.parallel,
		typeArgs: map[*types.TypeParam]types.Type{}, vars: map[types.Object]*ir.Var{},
		funcs: map[types.Object]*function{}, gotos: map[types.Object]gotoTarget{},
	}
	if callee.outer != nil {
		f.typeArgs = callee.outer.typeArgs
	}
	params := callee.signature.TypeParams()
	if callee.signature.Recv() != nil {
		params = callee.signature.RecvTypeParams()
	}
	for i, t := range callee.typeArgs {
		f.typeArgs[params.At(i)] = t
	}
	return f
}

// invoke calls a function of the user's, or writes its body in place.
func (l *lowerer) invoke(callee *function, args []argument, pos token.Pos) (results []*ir.Expr) {
	key := sharedKey{object: callee.object}
	for _, t := range callee.typeArgs {
		key.typeArgs += fmt.Sprintf("%p ", l.canonical(t))
	}
	f := l.shared[key]
	if f == nil {
		f = l.lowerFunction(callee, args, pos)
	}
	call := &ir.Call{Func: f}
	for _, arg := range args {
		if arg.value != nil {
			call.Args = append(call.Args, stored(arg.value, f.Params[len(call.Args)].Type))
		}
	}
	for _, t := range f.Results {
		result := temporary("result", t)
		result.Pos = pos
		ir.Flow(t, result.Type)
		call.Results, results = append(call.Results, result), append(results, ir.Use(result))
	}
	switch {
	case callee.object == nil || len(call.Args) < len(args) || needsItsCaller(f) || isAccessor(callee, f):
		l.splice(call)
	case hasReferences(f):
		l.emit(call)
	default:
		l.shared[key] = f
		l.emit(call)
	}
	return results
}

// canonical returns the same value for all types that are identical.
func (l *lowerer) canonical(t types.Type) types.Type {
	first, seen := l.canonicals.At(t).(types.Type)
	if !seen {
		first = t
		l.canonicals.Set(t, t)
	}
	return first
}

// needsItsCaller reports whether a function's translation depends on which loops it is called in.
func needsItsCaller(f *ir.Func) bool {
	return ir.Has[*ir.Parallel](f.Body.Stmts()) || ir.Has[*ir.Fold](f.Body.Stmts())
}

// isAccessor reports whether a function is short and takes an access or a large struct, or only returns an element or a count. The later passes gain from seeing those in place.
func isAccessor(callee *function, f *ir.Func) bool {
	const short = 40
	if len(slices.Collect(f.Body.Stmts())) > short {
		return false
	}
	const mostInRegisters = 4 // Go copies a struct with more fields through memory
	if slices.ContainsFunc(f.Params, func(v *ir.Var) bool { return v.Type.Holds(ir.Access) || len(v.Type.Fields) > mostInRegisters }) {
		return true
	}
	if len(callee.body.List) != 1 || len(f.Results) != 1 {
		return false
	}
	_, returns := callee.body.List[0].(*ast.ReturnStmt)
	return returns && (hasReferences(f) || f.Results[0].Name == "int")
}

func hasReferences(f *ir.Func) bool {
	return slices.ContainsFunc(f.Params, func(v *ir.Var) bool { return v.Type.HasReferences() }) ||
		slices.ContainsFunc(f.Results, (*ir.Type).HasReferences)
}

func (l *lowerer) lowerFunction(callee *function, args []argument, pos token.Pos) *ir.Func {
	f := &ir.Func{Name: "literal"}
	if callee.object != nil {
		f.Name = callee.object.Name()
	}
	l.refuseRecursion(callee, f.Name, pos)
	l.frame = l.newFrame(callee)
	params := slices.Collect(callee.signature.Params().Variables())
	if receiver := callee.signature.Recv(); receiver != nil {
		params = slices.Insert(params, 0, receiver)
	}
	f.Body = l.body(func() {
		for i, param := range params {
			if args[i].function != nil {
				l.frame.funcs[param] = args[i].function
				continue
			}
			passed := temporary("arg", l.typeOf(param.Type(), param.Pos()))
			passed.Pos = param.Pos()
			f.Params = append(f.Params, passed)
			l.bind(param, ir.Use(passed))
		}
		l.declareResults(callee.signature)
		l.stmts(callee.body.List)
	})
	f.Results = l.frame.results
	l.frame = l.frame.caller
	return f
}

func (l *lowerer) refuseRecursion(callee *function, name string, pos token.Pos) {
	l.lowered++
	if l.lowered > maxLowered {
		ir.Refuse(pos, "the kernel needs more than %d copies of its functions: use loops in place of repeated calls", maxLowered)
	}
	// A function may be on the stack a few times without recursion, through those that it is given or through its type arguments.
	const mostNested = 8
	nested := 0
	for f := l.frame; f != nil; f = f.caller {
		if f.syntax == callee.body {
			nested++
		}
	}
	if nested == mostNested {
		ir.Refuse(pos, "%s calls itself, and a device has no stack for that: use a loop, with an array for what is left to do", name)
	}
}

func (l *lowerer) declareResults(signature *types.Signature) {
	for result := range signature.Results().Variables() {
		t := l.typeOf(result.Type(), result.Pos())
		l.frame.results = append(l.frame.results, t)
		if result.Name() != "" {
			l.frame.namedResults = append(l.frame.namedResults, l.bind(result, ir.ZeroOf(t)))
		}
	}
}

// bind declares a variable of the user's.
func (l *lowerer) bind(object types.Object, value *ir.Expr) *ir.Var {
	v := &ir.Var{Name: object.Name(), Type: l.typeOf(object.Type(), object.Pos()), Pos: object.Pos()}
	if v.Name == "_" || v.Name == "" {
		v.Name, v.Temporary = "unused", true
	}
	l.frame.vars[object] = v
	l.declare(v, value)
	l.flush()
	return v
}

func (l *lowerer) returnStmt(s *ast.ReturnStmt) {
	if l.nest.parallel > l.frame.parallel {
		ir.Refuse(s.Pos(), "return would stop other turns of the parallel loop, which may have run: use continue")
	}
	values := l.exprs(s.Results)
	if len(values) == 0 {
		for _, v := range l.frame.namedResults {
			values = append(values, ir.Use(v))
		}
	}
	for i, value := range values {
		values[i] = stored(value, l.frame.results[i])
	}
	l.emit(&ir.Return{Values: values})
}

// splice writes a function's body in place of its one call.
func (l *lowerer) splice(call *ir.Call) {
	f := call.Func
	for i, param := range f.Params {
		l.emit(&ir.Declare{Var: param, Value: call.Args[i]})
	}
	var returns []*ir.Return
	for s := range ir.Find[*ir.Return](f.Body.Stmts()) {
		returns = append(returns, s)
	}
	if last := len(f.Body) - 1; len(returns) == 1 && f.Body[last] == returns[0] {
		l.flush()
		l.out = append(l.out, f.Body[:last]...)
		for i, result := range call.Results {
			l.emit(&ir.Declare{Var: result, Value: returns[0].Values[i]})
		}
		return
	}
	for _, result := range call.Results {
		l.emit(&ir.Declare{Var: result, Value: ir.Unset(result.Type)})
	}
	block := &ir.Block{Label: &ir.Label{Name: f.Name}}
	block.Body = replaceReturns(f.Body, call.Results, block.Label)
	l.emit(block)
}

func replaceReturns(body ir.Body, results []*ir.Var, label *ir.Label) (replaced ir.Body) {
	for _, s := range body {
		ret, is := s.(*ir.Return)
		if !is {
			for _, inner := range s.Parts().Bodies {
				*inner = replaceReturns(*inner, results, label)
			}
			replaced = append(replaced, s)
			continue
		}
		for i, result := range results {
			replaced = append(replaced, &ir.Assign{To: ir.Use(result), Value: ret.Values[i]})
		}
		replaced = append(replaced, &ir.Jump{Label: label})
	}
	return replaced
}
