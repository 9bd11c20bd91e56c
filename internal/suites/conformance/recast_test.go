package conformance

import (
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
)

func TestAsPassesABufferAsAnotherType(t *testing.T) {
	type args = both[data.In[byte], data.Out[int32]]
	onTypedMachines(t, func(t *testing.T, r rig) {
		got := []int32{0}
		try := func(name string, bytes []byte, hook func(args, *codelet.Launch)) error {
			return launchOnce(t, r, name, args{data.Clone(bytes).In(), data.Wrap(got).Out()}, hook)
		}
		succeed(t, try("widen", []byte{200}, func(a args, l *codelet.Launch) { l.Args(codelet.As[int8](a.A), a.B) }))
		same(t, "the signed byte", got, []int32{-56})

		asWords := func(a args, l *codelet.Launch) { l.Args(a.B, codelet.As[int32](a.A)) }
		ranged := func(a args, l *codelet.Launch) {
			asWords(a, l)
			l.Range(1)
		}
		succeed(t, try("twice", []byte{1, 1, 0, 0}, ranged))
		same(t, "twice the word", got, []int32{514})
		failWith(t, try("twice", make([]byte, 5), ranged), codelet.ErrArgument, "whole number")
		failWith(t, try("twice", make([]byte, 1), asWords), codelet.ErrArgument, "Launch.Range")

		for phrase, recast := range map[string]func(args) codelet.Recast{
			"a buffer of int16":     func(a args) codelet.Recast { return codelet.As[int16](a.A) },
			"host memory":           func(a args) codelet.Recast { return codelet.As[*int8](a.A) },
			"0 or 1":                func(a args) codelet.Recast { return codelet.As[bool](a.A) },
			"was given <nil>":       func(args) codelet.Recast { return codelet.As[int8](nil) },
			"the zero":              func(args) codelet.Recast { return codelet.Recast{} },
			"not one of the task's": func(args) codelet.Recast { return codelet.As[int8](data.Temp[byte](1).In()) },
		} {
			failWith(t, try("widen", []byte{1}, func(a args, l *codelet.Launch) { l.Args(recast(a), a.B) }), codelet.ErrArgument, phrase)
		}
	})
}
