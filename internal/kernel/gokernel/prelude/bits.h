// Package math/bits. A division's checks have passed.
FUNC u64 bits_Len32(u32 x) { return 32 - (u32)GO_CLZ32(x); }
FUNC u64 bits_Len64(u64 x) { return 64 - (u32)GO_CLZ64(x); }
FUNC u64 bits_OnesCount32(u32 x) { return (u32)GO_ONES32(x); }
FUNC u64 bits_OnesCount64(u64 x) { return (u32)GO_ONES64(x); }

FUNC u32 bits_ReverseBytes32(u32 x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
FUNC u32 bits_Reverse32(u32 x) {
#ifdef __OPENCL_VERSION__
	x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
	x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
	return bits_ReverseBytes32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
#else
	return __brev(x);
#endif
}
FUNC u16 bits_ReverseBytes16(u16 x) { return (u16)(x << 8 | x >> 8); }
FUNC u64 bits_ReverseBytes64(u64 x) { return (u64)bits_ReverseBytes32((u32)x) << 32 | bits_ReverseBytes32((u32)(x >> 32)); }
FUNC u64 bits_Reverse64(u64 x) { return (u64)bits_Reverse32((u32)x) << 32 | bits_Reverse32((u32)(x >> 32)); }

FUNC u64 bits_Len8(u8 x) { return bits_Len32(x); }
FUNC u64 bits_OnesCount8(u8 x) { return bits_OnesCount32(x); }
FUNC u8 bits_Reverse8(u8 x) { return (u8)(bits_Reverse32(x) >> 24); }
FUNC u64 bits_Len16(u16 x) { return bits_Len32(x); }
FUNC u64 bits_OnesCount16(u16 x) { return bits_OnesCount32(x); }
FUNC u16 bits_Reverse16(u16 x) { return (u16)(bits_Reverse32(x) >> 16); }

FUNC u64 bits_LeadingZeros8(u8 x) { return 8 - bits_Len8(x); }
FUNC u64 bits_LeadingZeros16(u16 x) { return 16 - bits_Len16(x); }
FUNC u64 bits_LeadingZeros32(u32 x) { return 32 - bits_Len32(x); }
FUNC u64 bits_LeadingZeros64(u64 x) { return 64 - bits_Len64(x); }
FUNC u64 bits_TrailingZeros8(u8 x) { return bits_OnesCount8((u8)(~x & (x - 1))); }
FUNC u64 bits_TrailingZeros16(u16 x) { return bits_OnesCount16((u16)(~x & (x - 1))); }
FUNC u64 bits_TrailingZeros32(u32 x) { return bits_OnesCount32((u32)(~x & (x - 1))); }
FUNC u64 bits_TrailingZeros64(u64 x) { return bits_OnesCount64((u64)(~x & (x - 1))); }

// Oclgrind cannot run what its compiler makes of the shifts.
#ifdef __OPENCL_VERSION__
#define GO_ROTATE(U, bits, x, k) rotate(x, (U)(k % bits))
#else
#define GO_ROTATE(U, bits, x, k) (U)(x << (u32)(k % bits) | x >> (u32)(-k % bits))
#endif
FUNC u8 bits_RotateLeft8(u8 x, u64 k) { return GO_ROTATE(u8, 8, x, k); }
FUNC u16 bits_RotateLeft16(u16 x, u64 k) { return GO_ROTATE(u16, 16, x, k); }
FUNC u32 bits_RotateLeft32(u32 x, u64 k) { return GO_ROTATE(u32, 32, x, k); }
FUNC u64 bits_RotateLeft64(u64 x, u64 k) { return GO_ROTATE(u64, 64, x, k); }

FUNC u32 bits_Add32_0(u32 x, u32 y, u32 carry) { return x + y + carry; }
FUNC u32 bits_Add32_1(u32 x, u32 y, u32 carry) { return (u32)(((u64)x + y + carry) >> 32); }
FUNC u32 bits_Sub32_0(u32 x, u32 y, u32 borrow) { return x - y - borrow; }
FUNC u32 bits_Sub32_1(u32 x, u32 y, u32 borrow) { return (u32)(((u64)x - y - borrow) >> 63); }
FUNC u32 bits_Mul32_0(u32 x, u32 y) { return (u32)((u64)x * y >> 32); }
FUNC u32 bits_Mul32_1(u32 x, u32 y) { return x * y; }
FUNC u32 bits_Div32_0(u32 high, u32 low, u32 y) { return (u32)(((u64)high << 32 | low) / y); }
FUNC u32 bits_Div32_1(u32 high, u32 low, u32 y) { return (u32)(((u64)high << 32 | low) % y); }
FUNC u32 bits_Rem32(u32 high, u32 low, u32 y) { return bits_Div32_1(high, low, y); }

FUNC u64 bits_Add64_0(u64 x, u64 y, u64 carry) { return x + y + carry; }
FUNC u64 bits_Add64_1(u64 x, u64 y, u64 carry) { return x + y < x || x + y + carry < carry; }
FUNC u64 bits_Sub64_0(u64 x, u64 y, u64 borrow) { return x - y - borrow; }
FUNC u64 bits_Sub64_1(u64 x, u64 y, u64 borrow) { return x < y || x - y < borrow; }
FUNC u64 bits_Mul64_0(u64 x, u64 y) { return GO_MUL_HIGH64(x, y); }
FUNC u64 bits_Mul64_1(u64 x, u64 y) { return x * y; }

// This is long division, a bit at a time. The quotient's bits take the place of low's.
FUNC u64 bits_Div64_0(u64 high, u64 low, u64 y) {
	if (high == 0)
		return low / y;
	for (u32 i = 0; i < 64; i++) {
		u64 overflow = high >> 63;
		high = high << 1 | low >> 63;
		low <<= 1;
		if (overflow || high >= y) {
			high -= y;
			low |= 1;
		}
	}
	return low;
}
FUNC u64 bits_Div64_1(u64 high, u64 low, u64 y) { return low - bits_Div64_0(high, low, y) * y; }
FUNC u64 bits_Rem64(u64 high, u64 low, u64 y) { return bits_Div64_1(high % y, low, y); }

// A uint has 64 bits.
FUNC u64 bits_LeadingZeros(u64 x) { return bits_LeadingZeros64(x); }
FUNC u64 bits_Len(u64 x) { return bits_Len64(x); }
FUNC u64 bits_OnesCount(u64 x) { return bits_OnesCount64(x); }
FUNC u64 bits_Reverse(u64 x) { return bits_Reverse64(x); }
FUNC u64 bits_ReverseBytes(u64 x) { return bits_ReverseBytes64(x); }
FUNC u64 bits_TrailingZeros(u64 x) { return bits_TrailingZeros64(x); }
FUNC u64 bits_RotateLeft(u64 x, u64 k) { return bits_RotateLeft64(x, k); }
FUNC u64 bits_Add_0(u64 x, u64 y, u64 carry) { return bits_Add64_0(x, y, carry); }
FUNC u64 bits_Add_1(u64 x, u64 y, u64 carry) { return bits_Add64_1(x, y, carry); }
FUNC u64 bits_Sub_0(u64 x, u64 y, u64 borrow) { return bits_Sub64_0(x, y, borrow); }
FUNC u64 bits_Sub_1(u64 x, u64 y, u64 borrow) { return bits_Sub64_1(x, y, borrow); }
FUNC u64 bits_Mul_0(u64 x, u64 y) { return bits_Mul64_0(x, y); }
FUNC u64 bits_Mul_1(u64 x, u64 y) { return bits_Mul64_1(x, y); }
FUNC u64 bits_Div_0(u64 high, u64 low, u64 y) { return bits_Div64_0(high, low, y); }
FUNC u64 bits_Div_1(u64 high, u64 low, u64 y) { return bits_Div64_1(high, low, y); }
FUNC u64 bits_Rem(u64 high, u64 low, u64 y) { return bits_Rem64(high, low, y); }
