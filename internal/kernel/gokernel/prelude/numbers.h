// These cut a number down to a type. NVIDIA's assembler gets 16-bit negation wrong, which on CUDA is mended in the PTX: see
// ptx.MendNegations. Its OpenCL is kept from making such an instruction, by a move that needs all 32 bits.
#ifdef __NV_CL_C_VERSION
FUNC u32 go_opaque(u32 x) {
	u32 same;
	asm("mov.b32 %0, %1;" : "=r"(same) : "r"(x));
	return same;
}
#define GO_CUT_u8(x) ((u8)go_opaque(x))
#define GO_CUT_u16(x) ((u16)go_opaque(x))
#else
#define GO_CUT_u8(x) ((u8)(x))
#define GO_CUT_u16(x) ((u16)(x))
#endif
#define GO_CUT_u32(x) ((u32)(x))
#define GO_CUT_u64(x) ((u64)(x))

// Go's arithmetic, where C's differs. A divisor is never zero.
#define GO_INTEGERS(U, I, bits) \
	FUNC U go_add_##U(U x, U y) { return (U)(x + y); } \
	FUNC U go_add_##I(U x, U y) { return (U)(x + y); } \
	FUNC U go_min_##U(U x, U y) { return x < y ? x : y; } \
	FUNC U go_max_##U(U x, U y) { return x > y ? x : y; } \
	FUNC U go_min_##I(U x, U y) { return (I)x < (I)y ? x : y; } \
	FUNC U go_max_##I(U x, U y) { return (I)x > (I)y ? x : y; } \
	FUNC U go_div_##I(U x, U y) { return (I)y == -1 ? GO_CUT_##U(0 - x) : (U)((I)x / (I)y); } \
	FUNC U go_rem_##I(U x, U y) { return (I)y == -1 ? (U)0 : (U)((I)x % (I)y); } \
	FUNC U go_shl_##U(U x, u64 n) { return n < bits ? (U)(x << (u32)n) : (U)0; } \
	FUNC U go_shr_##U(U x, u64 n) { return n < bits ? (U)(x >> (u32)n) : (U)0; } \
	FUNC U go_shr_##I(U x, u64 n) { return (U)((I)x >> (n < bits ? (u32)n : bits - 1u)); }

GO_INTEGERS(u8, i8, 8)
GO_INTEGERS(u16, i16, 16)
GO_INTEGERS(u32, i32, 32)
GO_INTEGERS(u64, i64, 64)

// The bits of two floats that are not ordered, when or-ed, keep a NaN and prefer -0.
// A float that does not fit an integer converts as it does in Go on amd64.
#define GO_FLOATS(F, C) \
	FUNC F go_add_##F(F x, F y) { return x + y; } \
	FUNC F go_min_##F(F x, F y) { return x < y ? x : y < x ? y : GO_FROM_BITS_##F(GO_BITS_##F(x) | GO_BITS_##F(y)); } \
	FUNC F go_max_##F(F x, F y) { return -go_min_##F(-x, -y); } \
	FUNC u32 go_i32_of_##F(F x) { return x >= -0x1p31f && x < 0x1p31f ? (u32)(i32)x : (u32)1 << 31; } \
	FUNC u64 go_i64_of_##F(F x) { return x >= -0x1p63f && x < 0x1p63f ? (u64)(i64)x : (u64)1 << 63; } \
	FUNC u64 go_u64_of_##F(F x) { return x >= 0x1p63f && x < 0x1p64f ? (u64)x : go_i64_of_##F(x); } \
	typedef struct { F re, im; } C; \
	FUNC C go_add_##C(C x, C y) { return NEW(C){x.re + y.re, x.im + y.im}; } \
	FUNC C go_sub_##C(C x, C y) { return NEW(C){x.re - y.re, x.im - y.im}; } \
	FUNC C go_neg_##C(C x) { return NEW(C){-x.re, -x.im}; } \
	FUNC u8 go_equal_##C(C x, C y) { return x.re == y.re && x.im == y.im; }

GO_FLOATS(f32, c64)

#ifdef GO_DOUBLES
GO_FLOATS(f64, c128)

#define GO_INFINITY GO_FROM_BITS_f64((u64)0x7ff << 52)
#define GO_NAN GO_FROM_BITS_f64((u64)0xfff << 51 | 1)

FUNC c128 go_c128_of_c64(c64 x) { return NEW(c128){x.re, x.im}; }
FUNC c64 go_c64_of_c128(c128 x) { return NEW(c64){(f32)x.re, (f32)x.im}; }
FUNC c128 go_mul_c128(c128 x, c128 y) { return NEW(c128){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re}; }

FUNC u8 go_finite(c128 x) { return fabs(x.re) < GO_INFINITY && fabs(x.im) < GO_INFINITY; }
FUNC u8 go_infinite(c128 x) { return fabs(x.re) == GO_INFINITY || fabs(x.im) == GO_INFINITY; }
FUNC f64 go_unit(f64 x) { return copysign(fabs(x) == GO_INFINITY ? 1.0 : 0.0, x); }
FUNC c128 go_times_conjugate(f64 by, c128 x, c128 y) {
	return NEW(c128){by * (x.re * y.re + x.im * y.im), by * (x.im * y.re - x.re * y.im)};
}

// Go divides by Smith's method, and then recovers infinities and zeros as Annex G of C99 says.
FUNC c128 go_div_c128(c128 x, c128 y) {
	c128 q;
	if (fabs(y.re) >= fabs(y.im)) {
		f64 ratio = y.im / y.re, scale = y.re + ratio * y.im;
		q = NEW(c128){(x.re + x.im * ratio) / scale, (x.im - x.re * ratio) / scale};
	} else {
		f64 ratio = y.re / y.im, scale = y.im + ratio * y.re;
		q = NEW(c128){(x.re * ratio + x.im) / scale, (x.im * ratio - x.re) / scale};
	}
	if (q.re == q.re || q.im == q.im)
		return q;
	if (y.re == 0 && y.im == 0 && (x.re == x.re || x.im == x.im))
		return NEW(c128){copysign(GO_INFINITY, y.re) * x.re, copysign(GO_INFINITY, y.re) * x.im};
	if (go_infinite(x) && go_finite(y))
		return go_times_conjugate(GO_INFINITY, NEW(c128){go_unit(x.re), go_unit(x.im)}, y);
	if (go_infinite(y) && go_finite(x))
		return go_times_conjugate(0, x, NEW(c128){go_unit(y.re), go_unit(y.im)});
	return q;
}

// Go multiplies and divides complex64 numbers in double precision.
FUNC c64 go_div_c64(c64 x, c64 y) { return go_c64_of_c128(go_div_c128(go_c128_of_c64(x), go_c128_of_c64(y))); }
#ifndef GO_FAST
FUNC c64 go_mul_c64(c64 x, c64 y) { return go_c64_of_c128(go_mul_c128(go_c128_of_c64(x), go_c128_of_c64(y))); }
#endif
#endif

#ifdef GO_FAST
FUNC c64 go_mul_c64(c64 x, c64 y) { return NEW(c64){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re}; }
#endif

// go_pick returns a property of a dimension, or 0 if there is no such dimension.
FUNC u64 go_pick(u64 dim, u64 first, u64 second, u64 third) { return dim == 0 ? first : dim == 1 ? second : dim == 2 ? third : 0; }
