package release

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
)

// speller writes a type without the names of its parameters and type parameters, which callers never depend on.
type speller struct {
	module *module
	// hidden gathers the types that users cannot name.
	hidden []string
}

func (s *speller) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return s.name(t.Obj()) + bracketed(each(t.TypeArgs().Types(), s.spell))
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", s.spell(t.Key()), s.spell(t.Elem()))
	case *types.Chan:
		return [...]string{types.SendRecv: "chan", types.SendOnly: "chan<-", types.RecvOnly: "<-chan"}[t.Dir()] + " " + s.spell(t.Elem())
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Struct:
		return "struct{" + strings.Join(each(t.Fields(), func(f *types.Var) string { return f.Name() + " " + s.spell(f.Type()) }), "; ") + "}"
	case *types.Union:
		return strings.Join(each(t.Terms(), s.term), " | ")
	case *types.Interface:
		return s.literal(t)
	default:
		return t.String()
	}
}

func (s *speller) name(o *types.TypeName) string {
	if o.Pkg() == nil {
		return o.Name()
	}
	folder, _ := s.module.folder(o.Pkg().Path())
	name := folder + "." + o.Name()
	if isInternal(folder) || !o.Exported() {
		s.hidden = append(s.hidden, name)
	}
	return name
}

func (s *speller) signature(f *types.Signature) string {
	typeOf := func(v *types.Var) string { return s.spell(v.Type()) }
	params, results := each(f.Params().Variables(), typeOf), each(f.Results().Variables(), typeOf)
	if last := len(params) - 1; f.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := s.typeParams(f.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func (s *speller) typeParams(list *types.TypeParamList) string {
	return bracketed(each(list.TypeParams(), func(p *types.TypeParam) string { return s.spell(p) + " " + s.spell(p.Constraint()) }))
}

func (s *speller) term(t *types.Term) string {
	if t.Tilde() {
		return "~" + s.spell(t.Type())
	}
	return s.spell(t.Type())
}

func (s *speller) literal(t *types.Interface) string {
	if t.Empty() {
		return "any"
	}
	methods := each(t.ExplicitMethods(), func(m *types.Func) string { return m.Name() + s.signature(m.Signature()) })
	return "interface{" + strings.Join(append(each(t.EmbeddedTypes(), s.spell), methods...), "; ") + "}"
}

func bracketed(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func each[T any](items iter.Seq[T], text func(T) string) (texts []string) {
	for item := range items {
		texts = append(texts, text(item))
	}
	return texts
}
