package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// sizes are those of every machine that Starling runs on.
var sizes = types.SizesFor("gc", "amd64")

var accessModes = []string{"In", "Out", "InOut", "Commute", "Reduce", "Scratch"}

func isNamed(t types.Type, path string, names ...string) bool {
	named, is := types.Unalias(t).(*types.Named)
	return is && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path && slices.Contains(names, named.Obj().Name())
}

func describe(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// goType returns an expression's type in the instance that is being lowered.
func (l *lowerer) goType(e ast.Expr) types.Type {
	t := l.frame.info.TypeOf(e)
	if t == nil {
		t = types.Typ[types.Invalid]
	}
	return l.substitute(types.Default(t))
}

func (l *lowerer) exprType(e ast.Expr) *ir.Type { return l.typeOf(l.goType(e), e.Pos()) }

// typeOf converts a type. The result has regions of its own.
func (l *lowerer) typeOf(t types.Type, pos token.Pos) *ir.Type {
	t = types.Unalias(l.substitute(t))
	converted, known := l.types.At(t).(*ir.Type)
	if known && converted == nil {
		ir.Refuse(pos, "type %s refers to itself: link its values by their indices in a slice", describe(t))
	}
	if !known {
		l.types.Set(t, (*ir.Type)(nil))
		converted = l.convertType(t, pos)
		l.types.Set(t, converted)
	}
	return converted.Fresh()
}

func (l *lowerer) convertType(t types.Type, pos token.Pos) *ir.Type {
	if isNamed(t, load.Data, accessModes...) {
		return l.accessType(t.(*types.Named), pos)
	}
	if isNamed(t, load.Data, "Handle") {
		ir.Refuse(pos, "%s is a bare handle: declare it as data.In, data.Out or data.InOut", describe(t))
	}
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return basicType(underlying, pos)
	case *types.Array:
		if sizes.Sizeof(t) <= 0 {
			ir.Refuse(pos, "type %s takes no memory, which an array on a device must: give it an element", describe(t))
		}
		return ir.ArrayOf(int(underlying.Len()), l.elementType(underlying.Elem(), pos))
	case *types.Slice:
		slice := ir.SliceOf(l.elementType(underlying.Elem(), pos), new(ir.Region))
		if slice.Elem.Holds(ir.Access, ir.List) {
			slice.Kind = ir.List
		}
		return slice
	case *types.Pointer:
		return ir.PointerTo(l.typeOf(underlying.Elem(), pos), new(ir.Region))
	case *types.Struct:
		return l.structType(t, underlying, pos)
	case *types.Map:
		ir.Refuse(pos, "a kernel cannot use a map, which needs a heap: use an array, or a sorted slice")
	case *types.Chan:
		ir.Refuse(pos, "a kernel cannot use a channel: write to the task's data")
	case *types.Signature:
		ir.Refuse(pos, "a function here is not known when generating: give it to a variable once, where that is declared, or pass it as an argument")
	}
	ir.Refuse(pos, "a kernel cannot use an interface, such as %s: use a type parameter, or a bool in place of an error", describe(t))
	return nil
}

func basicType(t *types.Basic, pos token.Pos) *ir.Type {
	converted := &ir.Type{Name: types.Typ[t.Kind()].Name()}
	switch info := t.Info(); {
	case t.Kind() == types.Invalid:
		ir.Refuse(pos, "this has no type, because of an error elsewhere: see what go vet says of the package and its imports")
	case info&types.IsBoolean != 0:
		return ir.BoolType
	case info&types.IsUnsigned != 0:
		converted.Kind = ir.Uint
	case info&types.IsInteger != 0:
		converted.Kind = ir.Int
	case info&types.IsFloat != 0:
		converted.Kind = ir.Float
	case info&types.IsComplex != 0:
		converted.Kind = ir.Complex
	case info&types.IsString != 0:
		ir.Refuse(pos, "a kernel cannot use a string, except to index a constant or to panic: declare it with const, or use a data.In[byte]")
	default:
		ir.Refuse(pos, "a kernel cannot use %s: use a slice or a pointer", t)
	}
	converted.Size, converted.Align = int(sizes.Sizeof(t)), int(sizes.Alignof(t))
	return converted
}

func (l *lowerer) elementType(t types.Type, pos token.Pos) *ir.Type {
	elem := l.typeOf(t, pos)
	if elem.Size == 0 {
		ir.Refuse(pos, "elements of type %s take no memory, which those on a device must: give the type a field", describe(t))
	}
	if isNamed(t, load.Data, "Reduce") { // whose mirror is shorter
		ir.Refuse(pos, "a data.Reduce cannot be an element: put each in a struct of its own")
	}
	return elem
}

func (l *lowerer) accessType(t *types.Named, pos token.Pos) *ir.Type {
	elem := l.elementType(t.TypeArgs().At(0), pos)
	if elem.HasReferences() || elem.IsOpaque() {
		ir.Refuse(pos, "the elements of %s hold pointers, which mean nothing on a device: store indices", describe(t))
	}
	// The size is that of generated.Access, and a struct's padding makes up any more.
	return &ir.Type{Kind: ir.Access, Name: t.Obj().Name(), Size: 16, Align: 8, Elem: elem, Region: new(ir.Region)}
}

// structType leaves out blank, empty and opaque fields, and puts in padding wherever that would move the others.
func (l *lowerer) structType(t types.Type, fields *types.Struct, pos token.Pos) *ir.Type {
	converted := &ir.Type{Kind: ir.Struct, Name: "struct", Size: int(sizes.Sizeof(t)), Align: 1}
	if named, is := t.(*types.Named); is {
		converted.Name = named.Obj().Name()
	}
	end := 0
	padTo := func(offset, align int) {
		if (end+align-1)/align*align != offset {
			converted.Fields = append(converted.Fields, ir.Field{Name: ir.Padding, Type: ir.ArrayOf(offset-end, ir.ByteType)})
		}
	}
	offsets := sizes.Offsetsof(slices.Collect(fields.Fields()))
	for i, offset := range offsets {
		field := fields.Field(i)
		if field.Name() == "_" || sizes.Sizeof(field.Type()) == 0 {
			continue
		}
		if isOpaque(field.Type()) {
			converted.Opaque = true
			continue
		}
		fieldType := l.typeOf(field.Type(), l.blame(field, pos))
		if fieldIndex(converted, field.Name()) >= 0 {
			ir.Refuse(pos, "type %s has fields named %s from two packages: rename one", describe(t), field.Name())
		}
		padTo(int(offset), fieldType.Align)
		converted.Fields = append(converted.Fields, ir.Field{Name: field.Name(), Type: fieldType})
		converted.Align, end = max(converted.Align, fieldType.Align), int(offset)+fieldType.Size
	}
	padTo(converted.Size, converted.Align)
	return converted
}

// isOpaque reports whether a field's type is refused only if the kernel uses the field.
func isOpaque(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&types.IsString != 0
	case *types.Map, *types.Chan, *types.Signature, *types.Interface:
		return true
	}
	return false
}

// blame returns a field's position if the user can change it there, and otherwise pos.
func (l *lowerer) blame(field *types.Var, pos token.Pos) token.Pos {
	if slices.ContainsFunc(l.Used, func(d *load.Declaration) bool { return d.Contains(field.Pos()) }) {
		return field.Pos()
	}
	return pos
}

// fieldIndex returns -1 for a field that was left out.
func fieldIndex(t *ir.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f ir.Field) bool { return f.Name == name })
}
