package generated

import "cmp"

// Generated code calls these in place of built-in functions whose names a package often takes for its own.

// Min is the built-in min.
func Min[T cmp.Ordered](x, y T) T { return min(x, y) }

// Max is the built-in max.
func Max[T cmp.Ordered](x, y T) T { return max(x, y) }

// Copy is the built-in copy.
func Copy[T any](to, from []T) { copy(to, from) }

// Real64 is the built-in real.
func Real64(x complex64) float32 { return real(x) }

// Imag64 is the built-in imag.
func Imag64(x complex64) float32 { return imag(x) }

// Complex64 is the built-in complex.
func Complex64(re, im float32) complex64 { return complex(re, im) }

// Real128 is the built-in real.
func Real128(x complex128) float64 { return real(x) }

// Imag128 is the built-in imag.
func Imag128(x complex128) float64 { return imag(x) }

// Complex128 is the built-in complex.
func Complex128(re, im float64) complex128 { return complex(re, im) }

// Variable makes a constant a variable, so that Go computes with it by the rules for those.
func Variable[T any](x T) T { return x }

// First returns the first of two results.
func First[T, U any](x T, _ U) T { return x }

// Second returns the second of two results.
func Second[T, U any](_ T, y U) U { return y }

// Product multiplies complex numbers as Go does on amd64. The conversions keep other machines from fusing.
func Product(x, y complex128) complex128 {
	return complex(float64(real(x)*real(y))-float64(imag(x)*imag(y)), float64(real(x)*imag(y))+float64(imag(x)*real(y)))
}

// Go does not say what a float becomes that does not fit an integer. These give what it does on amd64, as the devices do.

// Int32 converts a float.
func Int32[F float32 | float64](x F) int32 {
	if x >= -1<<31 && x < 1<<31 {
		return int32(x)
	}
	return -1 << 31
}

// Int64 converts a float.
func Int64[F float32 | float64](x F) int64 {
	if x >= -1<<63 && x < 1<<63 {
		return int64(x)
	}
	return -1 << 63
}

// Uint64 converts a float.
func Uint64[F float32 | float64](x F) uint64 {
	if x >= 1<<63 && x < 1<<64 {
		return uint64(x)
	}
	return uint64(Int64(x))
}
