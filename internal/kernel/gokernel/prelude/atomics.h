// OpenCL has no atomic functions for a work-item's own memory, so these overload them. Every compiler for a CPU is Clang.
#ifdef GO_ALONE
#define GO_OVERLOAD(name, T, next, ...) \
	FUNC __attribute__((overloadable)) T name(LOCAL T *p, __VA_ARGS__) { \
		typedef T __attribute__((may_alias)) Bits; /* which may be a float's */ \
		T old = *(Bits *)p; \
		*(Bits *)p = next; \
		return old; \
	}
GO_OVERLOAD(atomic_cmpxchg, u32, old == expected ? v : old, u32 expected, u32 v)
GO_OVERLOAD(atom_cmpxchg, u64, old == expected ? v : old, u64 expected, u64 v)
GO_OVERLOAD(atomic_add, u32, old + v, u32 v)
GO_OVERLOAD(atom_add, u64, old + v, u64 v)
GO_OVERLOAD(atomic_min, u32, min(old, v), u32 v)
GO_OVERLOAD(atomic_min, i32, min(old, v), i32 v)
GO_OVERLOAD(atomic_max, u32, max(old, v), u32 v)
GO_OVERLOAD(atomic_max, i32, max(old, v), i32 v)
#endif

// A kernel defines the atomic functions that it uses with these macros. T is a value's type, and U the unsigned one of its size.
#define GO_UPDATE_PRIVATE(name, combine, T) \
	FUNC T name(T *p, T v) { T old = *p; *p = combine(old, v); return old; }

#define GO_UPDATE_NATIVE(name, native, T, Signed, SPACE) \
	FUNC T name(SPACE T *p, T v) { return (T)native((SPACE Signed *)p, (Signed)v); }

#define GO_UPDATE_BY_SWAP(name, combine, T, U, SPACE) \
	FUNC T name(SPACE T *p, T v) { \
		U seen = GO_LOAD_##U((SPACE U *)p); \
		for (;;) { \
			U expected = seen, next = GO_BITS_##T(combine(GO_FROM_BITS_##T(seen), v)); \
			if (next != expected) \
				seen = GO_SWAP_##U((SPACE U *)p, expected, next); \
			if (seen == expected) \
				return GO_FROM_BITS_##T(seen); \
		} \
	}

#ifdef __OPENCL_VERSION__
#define GO_ADD_FLOAT GO_UPDATE_BY_SWAP
#else
// CUDA's own addition of a float32 flushes subnormal numbers, which makes no difference to an addend of 2^-100 or more.
#ifdef GO_FAST
#define GO_ADDS_EXACTLY_f32(v) 1
#else
#define GO_ADDS_EXACTLY_f32(v) (fabsf(v) >= 0x1p-100f)
#endif
#define GO_ADDS_EXACTLY_f64(v) 1
#define GO_ADD_FLOAT(name, combine, T, U, SPACE) \
	GO_UPDATE_BY_SWAP(name##_by_swap, combine, T, U, SPACE) \
	FUNC T name(T *p, T v) { return GO_ADDS_EXACTLY_##T(v) ? atomicAdd(p, v) : name##_by_swap(p, v); }
#endif

#define GO_COMPARE_AND_SWAP_PRIVATE(name, T) \
	FUNC u8 name(T *p, T old, T next) { if (*p != old) return 0; *p = next; return 1; }

#define GO_COMPARE_AND_SWAP(name, T, SPACE) \
	FUNC u8 name(SPACE T *p, T old, T next) { return GO_SWAP_##T(p, old, next) == old; }

#define GO_LOAD_PRIVATE(name, T) \
	FUNC T name(T *p) { return *p; }

#define GO_LOAD(name, T, U, SPACE) \
	FUNC T name(SPACE T *p) { return GO_FROM_BITS_##T(GO_LOAD_##U((SPACE U *)p)); }

// go_report leaves the panic of the earliest turn in a task's fault word. site counts from 1.
FUNC void go_report(GLOBAL u64 *word, u64 turn, u32 site) {
	u64 key = ~(go_min_u64(turn, ((u64)1 << 50) - 2) << 14 | site), seen = GO_LOAD_u64(word);
	while (seen < key) {
		u64 expected = seen;
		seen = GO_SWAP_u64(word, expected, key);
		if (seen == expected)
			return;
	}
}

// go_item_turn orders the work-items of all groups.
FUNC u64 go_item_turn(u64 group, u64 item) { return go_min_u64(group, ((u64)1 << 36) - 1) << 14 | go_min_u64(item, (1 << 14) - 1); }
