package lower

import (
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// substitute replaces the type parameters in t with the frame's type arguments.
func (l *lowerer) substitute(t types.Type) types.Type {
	if len(l.frame.typeArgs) == 0 {
		return t
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if argument := l.frame.typeArgs[t]; argument != nil {
			return argument
		}
	case *types.Array:
		return types.NewArray(l.substitute(t.Elem()), t.Len())
	case *types.Slice:
		return types.NewSlice(l.substitute(t.Elem()))
	case *types.Pointer:
		return types.NewPointer(l.substitute(t.Elem()))
	case *types.Struct:
		var fields []*types.Var
		for f := range t.Fields() {
			fields = append(fields, types.NewField(f.Pos(), f.Pkg(), f.Name(), l.substitute(f.Type()), f.Embedded()))
		}
		return types.NewStruct(fields, nil)
	case *types.Named:
		return l.substituteNamed(t)
	}
	return t
}

func (l *lowerer) substituteNamed(t *types.Named) types.Type {
	if t.TypeArgs().Len() > 0 {
		instance, _ := types.Instantiate(nil, t.Origin(), l.substituteAll(t.TypeArgs()), false) // it fails only in validating
		t = instance.(*types.Named)
	}
	if object := t.Obj(); object.Pkg() != nil && object.Parent() != object.Pkg().Scope() {
		return l.substituteLocal(t)
	}
	return t
}

// localKey is a type that is declared in a generic function, for one meaning of that function's type parameters.
type localKey struct {
	object     *types.TypeName
	underlying types.Type
}

// substituteLocal returns a type of its own for each instance of one that uses its function's type parameters.
func (l *lowerer) substituteLocal(t *types.Named) types.Type {
	object := t.Obj()
	if l.substituting[object] {
		ir.Refuse(object.Pos(), "type %s refers to itself: link its values by their indices in a slice", object.Name())
	}
	l.substituting[object] = true
	key := localKey{object, l.canonical(l.substitute(t.Underlying()))}
	delete(l.substituting, object)
	if types.Identical(key.underlying, t.Underlying()) {
		return t
	}
	if l.locals[key] == nil {
		l.locals[key] = types.NewNamed(types.NewTypeName(object.Pos(), object.Pkg(), object.Name(), nil), key.underlying, nil)
	}
	return l.locals[key]
}

func (l *lowerer) substituteAll(list *types.TypeList) (substituted []types.Type) {
	for t := range list.Types() {
		substituted = append(substituted, l.substitute(t))
	}
	return substituted
}
