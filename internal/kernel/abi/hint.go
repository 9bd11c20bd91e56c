package abi

import (
	"fmt"
	"reflect"
	"regexp"
)

// halfName matches the names of CUDA's 16-bit floats and of their pairs, which are structs around integers.
var halfName = regexp.MustCompile(`^_*(nv_)?(half|bfloat16)2?(_raw)?$`)

// hint returns advice to end the message about an argument that does not fit its parameter, or "".
func hint(p Param, a Argument, host Type) string {
	switch {
	case p.Kind != a.Kind && (p.Kind == Local || p.Kind == Image || p.Kind == Sampler):
		return "; a Launch hook must pass one, through Args"
	case a.Type == nil || a.Table:
		return ""
	case p.Each != nil:
		return "; pass a slice of accesses, which goes as an array of pointers"
	case p.Kind == Pointer && a.Kind == Value:
		return "; pass an access or, for a null pointer, nil in a Launch hook's Args"
	case p.Kind == a.Kind && p.Type.IsHalf() && !isUint16Run(host):
		return "; Go has no 16-bit float, so pass the bits of each as a uint16"
	case p.Kind == Pointer && a.Kind == Pointer && sameRun(p.Type, host):
		return "; to regroup the numbers, give the range with Launch.Range, or else make the Go element an array of the same size"
	case p.Kind == a.Kind && isPaddedTriple(p.Type) && len(host.Scalars) > 0 && sameScalar(p.Type.Scalars[0], host.Scalars[0]):
		return fmt.Sprintf("; its three numbers take the room of four, so use [4]%v, or give the kernel a pointer to single numbers and use vload3", p.Type.Scalars[0])
	case a.Type.Kind() == reflect.Int || a.Type.Kind() == reflect.Uint:
		return "; use a Go type of fixed width, such as int32"
	case a.Type.Kind() == reflect.Bool:
		return "; a Go bool has one byte, so use an integer of the kernel's width"
	case p.Kind == a.Kind:
		return firstDifference(p.Type, host, a.Type)
	}
	return ""
}

// IsHalf reports whether t is a 16-bit float, or a vector of them.
func (t Type) IsHalf() bool {
	return halfName.MatchString(t.Name) || len(t.Scalars) > 0 && t.Scalars[0].Class == Float && t.Scalars[0].Size == 2
}

func isUint16Run(t Type) bool { return sameRun(Vector("", Unsigned, 2, 1), t) }

// isPaddedTriple reports whether t is like OpenCL's float3.
func isPaddedTriple(t Type) bool {
	if len(t.Scalars) != 3 || t.Size != 4*t.Scalars[0].Size {
		return false
	}
	return sameRun(Type{Size: 3 * t.Scalars[0].Size, Scalars: t.Scalars}, Type{Size: t.Scalars[0].Size, Scalars: t.Scalars[:1]})
}
