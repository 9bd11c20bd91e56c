// PoCL's functions convert an operand to an int, and look afterwards whether it was too large. Given a large
// constant, its optimiser takes the call for undefined, and drops the code around it. So GO_HIDE keeps a value from the optimiser.
#ifdef GO_ALONE
#define GO_HIDING(T) FUNC __attribute__((overloadable)) T GO_HIDE(T x) { volatile T hidden = x; return hidden; }
GO_HIDING(f32)
#ifdef GO_DOUBLES
GO_HIDING(f64)
#endif
#else
#define GO_HIDE(x) (x)
#endif

// Package math. Each function of several results has one here for each.
FUNC u32 math_Float32bits(f32 x) { return GO_BITS_f32(x); }
FUNC f32 math_Float32frombits(u32 x) { return GO_FROM_BITS_f32(x); }

#ifdef GO_DOUBLES
FUNC u64 math_Float64bits(f64 x) { return GO_BITS_f64(x); }
FUNC f64 math_Float64frombits(u64 x) { return GO_FROM_BITS_f64(x); }

FUNC f64 math_Abs(f64 x) { return fabs(x); }
FUNC f64 math_Ceil(f64 x) { return ceil(GO_HIDE(x)); }
FUNC f64 math_Floor(f64 x) { return floor(GO_HIDE(x)); }
FUNC f64 math_Round(f64 x) { return round(GO_HIDE(x)); }
FUNC f64 math_RoundToEven(f64 x) { return rint(GO_HIDE(x)); }
FUNC f64 math_Sqrt(f64 x) { return sqrt(x); }
FUNC f64 math_Trunc(f64 x) { return trunc(GO_HIDE(x)); }
FUNC f64 math_Logb(f64 x) { return logb(GO_HIDE(x)); }
FUNC f64 math_Acos(f64 x) { return acos(GO_HIDE(x)); }
FUNC f64 math_Acosh(f64 x) { return acosh(GO_HIDE(x)); }
FUNC f64 math_Asin(f64 x) { return asin(GO_HIDE(x)); }
FUNC f64 math_Asinh(f64 x) { return asinh(GO_HIDE(x)); }
FUNC f64 math_Atan(f64 x) { return atan(GO_HIDE(x)); }
FUNC f64 math_Atanh(f64 x) { return atanh(GO_HIDE(x)); }
FUNC f64 math_Cbrt(f64 x) { return cbrt(GO_HIDE(x)); }
FUNC f64 math_Cos(f64 x) { return cos(GO_HIDE(x)); }
FUNC f64 math_Cosh(f64 x) { return cosh(GO_HIDE(x)); }
FUNC f64 math_Erf(f64 x) { return erf(GO_HIDE(x)); }
FUNC f64 math_Erfc(f64 x) { return erfc(GO_HIDE(x)); }
FUNC f64 math_Exp(f64 x) { return exp(GO_HIDE(x)); }
FUNC f64 math_Exp2(f64 x) { return exp2(GO_HIDE(x)); }
FUNC f64 math_Expm1(f64 x) { return expm1(GO_HIDE(x)); }
FUNC f64 math_Log(f64 x) { return log(GO_HIDE(x)); }
FUNC f64 math_Log10(f64 x) { return log10(GO_HIDE(x)); }
FUNC f64 math_Log1p(f64 x) { return fabs(x) < 0x1p-54 ? x : log1p(GO_HIDE(x)); } // PoCL loses the least numbers
FUNC f64 math_Log2(f64 x) { return log2(GO_HIDE(x)); }
FUNC f64 math_Sin(f64 x) { return sin(GO_HIDE(x)); }
FUNC f64 math_Sinh(f64 x) { return sinh(GO_HIDE(x)); }
FUNC f64 math_Tan(f64 x) { return tan(GO_HIDE(x)); }
FUNC f64 math_Tanh(f64 x) { return tanh(GO_HIDE(x)); }
FUNC f64 math_Atan2(f64 x, f64 y) { return atan2(GO_HIDE(x), GO_HIDE(y)); }
FUNC f64 math_Copysign(f64 x, f64 y) { return copysign(x, y); }
FUNC f64 math_Hypot(f64 x, f64 y) { return hypot(GO_HIDE(x), GO_HIDE(y)); }
FUNC f64 math_Mod(f64 x, f64 y) { return fmod(GO_HIDE(x), GO_HIDE(y)); }
FUNC f64 math_Pow(f64 x, f64 y) { return pow(GO_HIDE(x), GO_HIDE(y)); }
FUNC f64 math_Remainder(f64 x, f64 y) { return remainder(GO_HIDE(x), GO_HIDE(y)); }
FUNC f64 math_FMA(f64 x, f64 y, f64 z) { return fma(x, y, z); }
FUNC f64 math_Sincos_0(f64 x) { return sin(GO_HIDE(x)); }
FUNC f64 math_Sincos_1(f64 x) { return cos(GO_HIDE(x)); }

FUNC f64 math_NaN(void) { return GO_NAN; }
FUNC f64 math_Inf(u64 sign) { return (i64)sign >= 0 ? GO_INFINITY : -GO_INFINITY; }
FUNC u8 math_IsNaN(f64 x) { return x != x; }
FUNC u8 math_IsInf(f64 x, u64 sign) { return ((i64)sign >= 0 && x == GO_INFINITY) || ((i64)sign <= 0 && x == -GO_INFINITY); }
FUNC u8 math_Signbit(f64 x) { return (u8)(GO_BITS_f64(x) >> 63); }

// Unlike the built-in functions, these two prefer an infinity to a NaN.
FUNC f64 math_Min(f64 x, f64 y) { return x == -GO_INFINITY || y == -GO_INFINITY ? -GO_INFINITY : go_min_f64(x, y); }
FUNC f64 math_Max(f64 x, f64 y) { return -math_Min(-x, -y); }
FUNC f64 math_Dim(f64 x, f64 y) { return x - y <= 0 ? 0 : x - y; }
FUNC f64 math_Nextafter(f64 x, f64 y) { return x == y ? x : nextafter(x, y); }
FUNC f64 math_Modf_0(f64 x) { return trunc(GO_HIDE(x)); }
FUNC f64 math_Modf_1(f64 x) { return copysign(x - trunc(GO_HIDE(x)), x); }

FUNC u8 go_has_exponent(f64 x) { return x != 0 && fabs(x) < GO_INFINITY; }
FUNC u64 math_Ilogb(f64 x) { return (u64)(go_has_exponent(x) ? (i64)ilogb(x) : x == 0 ? -((i64)1 << 31) : ((i64)1 << 31) - 1); }
FUNC f64 math_Frexp_0(f64 x) { int exponent; return go_has_exponent(x) ? frexp(x, &exponent) : x; }
FUNC u64 math_Frexp_1(f64 x) { return go_has_exponent(x) ? math_Ilogb(x) + 1 : 0; }
FUNC f64 math_Ldexp(f64 x, u64 exponent) { return ldexp(x, (i32)go_min_i64(go_max_i64(exponent, (u64)-4000), 4000)); }
FUNC f64 math_Lgamma_0(f64 x) { return x == -GO_INFINITY ? x : lgamma(GO_HIDE(x)); }
FUNC u64 math_Lgamma_1(f64 x) { return x < 0 && x != floor(GO_HIDE(x)) && fmod(floor(GO_HIDE(x)), 2.0) != 0 ? (u64)-1 : 1; }
// PoCL loses the sign of a result that underflows.
FUNC f64 math_Gamma(f64 x) { return x < 0 ? copysign(tgamma(GO_HIDE(x)), (f64)(i64)math_Lgamma_1(x)) : tgamma(GO_HIDE(x)); }

// Go makes a power of ten from one of these for the last five bits of the exponent, and one for the others.
TABLE f64 go_tens[] = {
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
	1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
};
TABLE f64 go_large_tens[] = {1e0, 1e32, 1e64, 1e96, 1e128, 1e160, 1e192, 1e224, 1e256, 1e288};
TABLE f64 go_small_tens[] = {1e0, 1e-32, 1e-64, 1e-96, 1e-128, 1e-160, 1e-192, 1e-224, 1e-256, 1e-288, 1e-320};
FUNC f64 math_Pow10(u64 n) {
	if (n <= 308)
		return go_large_tens[n / 32] * go_tens[n % 32];
	if (-n <= 323)
		return go_small_tens[-n / 32] / go_tens[-n % 32];
	return (i64)n > 0 ? GO_INFINITY : 0;
}

// Package math/cmplx.
FUNC c128 cmplx_Conj(c128 x) { return NEW(c128){x.re, -x.im}; }
FUNC f64 cmplx_Abs(c128 x) { return math_Hypot(x.re, x.im); }
FUNC f64 cmplx_Phase(c128 x) { return math_Atan2(x.im, x.re); }
FUNC f64 cmplx_Polar_0(c128 x) { return cmplx_Abs(x); }
FUNC f64 cmplx_Polar_1(c128 x) { return cmplx_Phase(x); }
FUNC c128 cmplx_Rect(f64 r, f64 angle) { return NEW(c128){r * math_Cos(angle), r * math_Sin(angle)}; }
FUNC c128 cmplx_Exp(c128 x) {
	if (x.im == 0 && !(x.re < GO_INFINITY))
		return x;
	if (fabs(x.re) == GO_INFINITY && !(fabs(x.im) < GO_INFINITY))
		return x.re < 0 ? NEW(c128){0, copysign(0.0, x.im)} : NEW(c128){GO_INFINITY, GO_NAN};
	return cmplx_Rect(math_Exp(x.re), x.im);
}
#endif

FUNC f32 math_Nextafter32(f32 x, f32 y) { return x == y ? x : GO_F32(nextafter)(x, y); }
