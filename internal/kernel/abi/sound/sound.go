// Package sound tells whether descriptions that were read from a file can be used. Package abi trusts those that it is given.
package sound

import (
	"slices"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// Type reports whether a type's scalars are of known classes, and lie within it.
func Type(t abi.Type) bool {
	return t.Size >= 0 && t.Align >= 0 && len(t.Scalars) <= abi.MaxScalars && !slices.ContainsFunc(t.Scalars, func(s abi.Scalar) bool {
		return s.Class > abi.Bool || s.Size < 1 || s.Offset < 0 || s.Offset > t.Size-s.Size
	})
}

// Params reports whether each parameter has a known kind and a sound type.
func Params(params []abi.Param) bool {
	return !slices.ContainsFunc(params, func(p abi.Param) bool {
		return !param(p) || !param(p.Entry())
	})
}

func param(p abi.Param) bool {
	return p.Kind <= abi.Unsupported && p.Writing <= abi.MayBeWritten && Type(p.Type)
}
