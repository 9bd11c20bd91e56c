// What all the work-items of a group do together. A group has a multiple of 32 of them up to 256, or else GO_ALONE is defined.
#define GO_ITEM ((GO_LOCAL(2, z) * GO_LOCALS(1, y) + GO_LOCAL(1, y)) * GO_LOCALS(0, x) + GO_LOCAL(0, x))
#define GO_ITEMS (GO_LOCALS(0, x) * GO_LOCALS(1, y) * GO_LOCALS(2, z))

// GO_SIZE is a group's real size. A work-item takes the turns of an Each loop from GO_FIRST to below GO_END, GO_STEP apart.
#ifdef GO_ALONE
#define GO_SIZE(size) 1
#define GO_SHARE(count, dim, axis) ((count + GO_STRIDE(dim, axis) - 1) / GO_STRIDE(dim, axis))
#define GO_FIRST(count, dim, axis) (GO_INDEX(dim, axis) * GO_SHARE(count, dim, axis))
#define GO_END(count, dim, axis) go_min_u64(count, GO_FIRST(count, dim, axis) + GO_SHARE(count, dim, axis))
#define GO_STEP(dim, axis) 1
#else
#define GO_SIZE(size) size
#define GO_FIRST(count, dim, axis) GO_INDEX(dim, axis)
#define GO_END(count, dim, axis) count
#define GO_STEP GO_STRIDE
#endif

// GO_SLOTS is the most turns of an Items loop that one work-item takes.
#define GO_SLOTS(turns, size) ((turns + GO_SIZE(size) - 1) / GO_SIZE(size))

// GO_UNROLL unrolls a whole loop, and GO_OVERLAP enough turns for their loads to hide each other's delay.
#ifdef GO_ALONE
#define GO_UNROLL
#define GO_OVERLAP
#else
#define GO_UNROLL _Pragma("unroll")
#define GO_OVERLAP _Pragma("unroll 16")
#endif

// GO_ITEM_AFRESH is the work-item's index, for a loop in which it has many turns. CUDA's compiler would otherwise work out the indices of
// all those turns once for the whole kernel, and keep them in so many registers that few groups run at a time.
#ifdef __OPENCL_VERSION__
#define GO_ITEM_AFRESH() GO_LOCAL(0, x)
#else
FUNC u32 GO_ITEM_AFRESH() {
	u32 item;
	asm volatile("mov.u32 %0, %%tid.x;" : "=r"(item));
	return item;
}
#endif

// GO_ANY is a barrier that tells whether any work-item has panicked.
#if defined(GO_ALONE)
#define GO_PREPARE_VOTES()
#define GO_ANY(fault) fault
#elif defined(__OPENCL_VERSION__)
// Votes take turns between two flags. So a work-item that has hurried on to the next cannot change what a slow one is about to read.
#define GO_PREPARE_VOTES() \
	SHARED u32 votes[2]; \
	u32 ballot = 0; \
	if (GO_ITEM == 0) \
		votes[0] = votes[1] = 0; \
	GO_BARRIER()
#define GO_ANY(fault) go_any(votes, ballot ^= 1, fault)
FUNC u32 go_any(LOCAL u32 *votes, u32 ballot, u32 fault) {
	if (fault)
		atomic_or(&votes[ballot], 1u);
	GO_BARRIER();
	return votes[ballot];
}
#else
#define GO_PREPARE_VOTES()
#define GO_ANY(fault) __syncthreads_or(fault)
#endif

FUNC void go_zero_global(GLOBAL u8 *bytes, u64 count) {
	for (u64 i = 0; i < count; i++)
		bytes[i] = 0;
}

// The scratch memory has a word for each work-item, and then one for each run of 16.
#define GO_SCRATCH_WORDS (256 + 16)

// GO_COMBINE defines a function that gives each work-item the combination of all their values, and that of the values before its own.
#ifdef GO_ALONE
#define GO_COMBINE(name, combine, T, identity) \
	FUNC T name(LOCAL u64 *scratch, T value, T *before) { *before = identity; return value; }
#elif !defined(__OPENCL_VERSION__)
// The 32 work-items of a warp pass their values on in registers.
#define GO_COMBINE(name, combine, T, identity) \
	FUNC T name(u64 *scratch, T value, T *before) { \
		T *warps = (T *)scratch; \
		u32 lane = GO_ITEM % 32, warp = GO_ITEM / 32; \
		GO_UNROLL for (u32 distance = 1; distance < 32; distance *= 2) { \
			T earlier = __shfl_up_sync(~0u, value, distance); \
			if (lane >= distance) \
				value = combine(earlier, value); \
		} \
		T inWarp = __shfl_up_sync(~0u, value, 1); \
		if (lane == 31) \
			warps[warp] = value; \
		GO_BARRIER(); \
		T all = identity, inOthers = identity; \
		GO_UNROLL for (u32 i = 0; i < 256 / 32; i++) { \
			if (i == warp) \
				inOthers = all; \
			if (i < GO_ITEMS / 32) \
				all = combine(all, warps[i]); \
		} \
		*before = lane == 0 ? inOthers : combine(inOthers, inWarp); \
		GO_BARRIER(); \
		return all; \
	}
#else
#define GO_COMBINE(name, combine, T, identity) \
	FUNC T name(LOCAL u64 *scratch, T value, T *before) { \
		LOCAL T *values = (LOCAL T *)scratch, *runs = values + 256; \
		u32 item = GO_ITEM, count = GO_ITEMS / 16; \
		values[item] = value; \
		GO_BARRIER(); \
		if (item < count) { \
			T run = identity; \
			for (u32 i = item * 16; i < item * 16 + 16; i++) { \
				T next = values[i]; \
				values[i] = run; \
				run = combine(run, next); \
			} \
			runs[item] = run; \
		} \
		GO_BARRIER(); \
		T all = identity; \
		for (u32 i = 0; i < count; i++) { \
			if (i == item / 16) \
				*before = combine(all, values[item]); \
			all = combine(all, runs[i]); \
		} \
		GO_BARRIER(); \
		return all; \
	}
#endif

// GO_FOLD defines par.Sum, or par.Scan if scans is 1, for one work-item that starts from a total.
#define GO_FOLD(name, scans, T, SPACE) \
	FUNC T name(SPACE T *s, u64 count, T total) { \
		for (u64 i = 0; i < count; i++) { \
			T next = s[i]; \
			if (scans) \
				s[i] = total; \
			total += next; \
		} \
		return total; \
	}

// GO_GROUP_SUM and GO_GROUP_SCAN define them for a group of some size.
#define GO_GROUP_SUM(name, size, combineAll, T, SPACE) \
	FUNC T name(LOCAL u64 *scratch, SPACE T *s, u64 count) { \
		T own = 0, before; \
		for (u64 i = GO_ITEM; i < count; i += GO_SIZE(size)) \
			own += s[i]; \
		return combineAll(scratch, own, &before); \
	}

// Where the shares are even, a constant count makes them constants too, and their loops are unrolled.
#define GO_GROUP_SCAN(name, size, combineAll, sum, scan, T, SPACE) \
	FUNC T name(LOCAL u64 *scratch, SPACE T *s, u64 count) { \
		u64 share = (count + GO_SIZE(size) - 1) / GO_SIZE(size), from = GO_ITEM % GO_SIZE(size) * share; \
		if (count % GO_SIZE(size) != 0) { \
			from = go_min_u64(from, count); \
			share = go_min_u64(share, count - from); \
		} \
		T before = 0; \
		T total = combineAll(scratch, sum(s + from, share, 0), &before); \
		scan(s + from, share, before + 0); \
		GO_BARRIER(); \
		return total; \
	}
