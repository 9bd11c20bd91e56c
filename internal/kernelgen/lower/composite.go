package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

func (l *lowerer) composite(e *ast.CompositeLit) *ir.Expr {
	t := l.goType(e)
	if pointer, elided := t.Underlying().(*types.Pointer); elided { // as in [...]*T{{1, 2}}
		return l.address(l.compositeOfType(e, pointer.Elem()), e.Pos())
	}
	return l.compositeOfType(e, t)
}

func (l *lowerer) compositeOfType(e *ast.CompositeLit, t types.Type) *ir.Expr {
	converted := l.typeOf(t, e.Pos())
	switch converted.Kind {
	case ir.Struct:
		return l.structOf(e, t.Underlying().(*types.Struct), converted)
	case ir.Array:
		return compose(converted, l.elements(e))
	case ir.Access:
		return ir.ZeroOf(converted)
	default:
		return l.sliceOf(converted, l.elements(e), e.Pos())
	}
}

func (l *lowerer) structOf(e *ast.CompositeLit, fields *types.Struct, t *ir.Type) *ir.Expr {
	values := make([]*ir.Expr, len(t.Fields))
	for i, element := range e.Elts {
		name := fields.Field(i).Name()
		if keyed, is := element.(*ast.KeyValueExpr); is {
			name, element = keyed.Key.(*ast.Ident).Name, keyed.Value
		}
		value := l.expr(element)
		if index := fieldIndex(t, name); index >= 0 && name != "_" {
			values[index] = value
		}
	}
	return compose(t, values)
}

// elements returns those of an array or a slice, with nil for any that the keys skip.
func (l *lowerer) elements(e *ast.CompositeLit) (values []*ir.Expr) {
	const mostKeys = 1 << 20
	next := 0
	for _, element := range e.Elts {
		if keyed, is := element.(*ast.KeyValueExpr); is {
			key, _ := constant.Int64Val(constant.ToInt(l.frame.info.Types[keyed.Key].Value))
			next, element = int(key), keyed.Value
		}
		if next > mostKeys {
			ir.Refuse(element.Pos(), "the literal has more than %d elements: pass it as a data.In", mostKeys)
		}
		values = append(values, make([]*ir.Expr, max(0, next+1-len(values)))...)
		values[next] = l.expr(element)
		next++
	}
	return values
}

// compose returns a struct or an array whose first members have some values, and whose others are zero.
func compose(t *ir.Type, values []*ir.Expr) *ir.Expr {
	given := 0
	for i, value := range values {
		member := t.Elem
		if t.Kind == ir.Struct {
			member = t.Fields[i].Type
		}
		if value == nil {
			ir.FlowZero(member)
		} else {
			values[i] = stored(value, member)
			given++
		}
	}
	if given == 0 {
		return ir.ZeroOf(t)
	}
	if len(values) < t.Len {
		ir.FlowZero(t.Elem)
	}
	return ir.New(ir.Composite, t, values...)
}

// sliceOf returns a slice of a new array.
func (l *lowerer) sliceOf(t *ir.Type, values []*ir.Expr, pos token.Pos) *ir.Expr {
	if len(values) == 0 {
		return ir.ZeroOf(t)
	}
	return l.whole(compose(ir.ArrayOf(len(values), t.Elem.Fresh()), values), pos)
}
