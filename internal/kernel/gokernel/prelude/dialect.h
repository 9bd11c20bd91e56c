// What differs between OpenCL C and CUDA C++.
#ifdef __OPENCL_VERSION__

#ifndef GO_FAST
#pragma OPENCL FP_CONTRACT OFF
#endif
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define GO_DOUBLES
#endif

// A driver that compiles for a CPU turns a group into loops over its work-items, and PoCL gets those wrong when
// a barrier is conditional. So there each group has one work-item, which takes all the turns and needs no barrier.
#if defined(__x86_64__) || defined(__aarch64__) || defined(__powerpc64__) || defined(__riscv)
#define GO_ALONE
#endif

typedef ulong u64;
typedef long i64;

#define GLOBAL __global
#define PRIVATE
#define TABLE __constant
#define FUNC static inline
// ENTRY starts the definition of an entry point. Its groups are ANY_GROUP, ROOMY_GROUP or GROUP_OF a size, and args names its params.
#define GROUP_OF(size) __attribute__((reqd_work_group_size(GO_SIZE(size), 1, 1)))
#ifdef GO_ALONE
// A group's variables are its one work-item's own. In local memory, PoCL loses atomic updates of them, or crashes.
#define LOCAL __private
#define SHARED
#define ANY_GROUP GROUP_OF(1)
#define GO_BARRIER()
// Even with no barrier, PoCL's making of those loops mixes up some kernels' variables, or ends the process.
// It leaves alone a function that is not inlined and does not ask which work-item runs it. So an entry only calls one.
typedef struct { u64 index[3], count[3]; } go_place;
#define GO_LIST(...) __VA_ARGS__
#define ENTRY(name, groups, params, args) \
	static __attribute__((noinline)) void name##_alone(go_place place, GO_LIST params); \
	__kernel groups void name params { \
		go_place place = {{get_global_id(0), get_global_id(1), get_global_id(2)}, {get_global_size(0), get_global_size(1), get_global_size(2)}}; \
		name##_alone(place, GO_LIST args); \
	} \
	static void name##_alone(go_place place, GO_LIST params)

#define GO_INDEX(dim, axis) place.index[dim]
#define GO_STRIDE(dim, axis) place.count[dim]
#define GO_GROUP GO_INDEX
#define GO_GROUPS GO_STRIDE
#define GO_LOCAL(dim, axis) 0u
#define GO_LOCALS(dim, axis) 1u
#else
#define LOCAL __local
#define SHARED __local
#define ANY_GROUP
#define GO_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ENTRY(name, groups, params, args) __kernel groups void name params

#define GO_INDEX(dim, axis) ((u64)get_global_id(dim))
#define GO_STRIDE(dim, axis) ((u64)get_global_size(dim))
#define GO_GROUP(dim, axis) ((u64)get_group_id(dim))
#define GO_GROUPS(dim, axis) ((u64)get_num_groups(dim))
#define GO_LOCAL(dim, axis) ((u32)get_local_id(dim))
#define GO_LOCALS(dim, axis) ((u32)get_local_size(dim))
#endif

#define ROOMY_GROUP ANY_GROUP
#define NEW(T) (T)
#define RESTRICT restrict
#define GO_DATA(T, buffer, start) (buffer + start)
#define GO_RESTRICTED_DATA(buffer, start) (buffer + start)
#define GO_IS_GLOBAL(p)

#define GO_BITS_f32(x) as_uint(x)
#define GO_BITS_f64(x) as_ulong(x)
#define GO_FROM_BITS_f32(x) as_float(x)
#define GO_FROM_BITS_f64(x) as_double(x)
#define GO_F32(function) function
#define GO_CLZ32(x) clz((u32)(x))
#define GO_CLZ64(x) clz((u64)(x))
#define GO_ONES32(x) popcount((u32)(x))
#define GO_ONES64(x) popcount((u64)(x))
#define GO_MUL_HIGH64(x, y) mul_hi((u64)(x), (u64)(y))

#define GO_SWAP_u32(p, old, next) atomic_cmpxchg(p, old, next)
#define GO_SWAP_u64(p, old, next) atom_cmpxchg(p, old, next)
// OpenCL 1.2 has no atomic load.
#define GO_LOAD_u32(p) atomic_cmpxchg(p, 0u, 0u)
#define GO_LOAD_u64(p) atom_cmpxchg(p, (u64)0, (u64)0)
#define GO_ADD32 atomic_add
#define GO_ADD64 atom_add
#define GO_MIN32 atomic_min
#define GO_MAX32 atomic_max

#else

#define GO_DOUBLES

typedef unsigned long long u64;
typedef long long i64;

#define GLOBAL
#define LOCAL
#define PRIVATE
#define SHARED __shared__
#define TABLE static __device__ const
#define FUNC static __device__ inline
#define GROUP_OF(size) __launch_bounds__(size)
#define ANY_GROUP GROUP_OF(256)
// The assembler tries to make do with 32 registers, which leaves none for loads in flight. With only four groups to fit, it takes up to 64.
#define ROOMY_GROUP __launch_bounds__(256, 4)
#define ENTRY(name, groups, params, args) extern "C" __global__ void groups name params
#define NEW(T) T
// Here a pointer is to the access's first element, which is a whole number of them into a block that is aligned to 16 bytes.
// Saying so lets the compiler load a struct as one vector.
#define GO_DATA(T, first, start) ((T *)__builtin_assume_aligned(first, (sizeof(T) | 16) & -(sizeof(T) | 16)))
// The compiler forgets that a pointer is restrict once it has been through that.
#define RESTRICT __restrict__
#define GO_RESTRICTED_DATA(first, start) first
// The documented way to say this, an assumption of __isGlobal, makes NVRTC 13.0 refuse some pointers to structs.
#define GO_IS_GLOBAL(p) p = (decltype(p))go_as_global(p)
FUNC void *go_as_global(const void *p) {
	u64 address;
	asm("cvta.to.global.u64 %0, %1;" : "=l"(address) : "l"(p));
	return __cvta_global_to_generic(address);
}

#define GO_INDEX(dim, axis) ((u64)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define GO_STRIDE(dim, axis) ((u64)gridDim.axis * blockDim.axis)
#define GO_GROUP(dim, axis) ((u64)blockIdx.axis)
#define GO_GROUPS(dim, axis) ((u64)gridDim.axis)
#define GO_LOCAL(dim, axis) threadIdx.axis
#define GO_LOCALS(dim, axis) blockDim.axis
#define GO_BARRIER() __syncthreads()

#define GO_BITS_f32(x) __float_as_uint(x)
#define GO_BITS_f64(x) ((u64)__double_as_longlong(x))
#define GO_FROM_BITS_f32(x) __uint_as_float(x)
#define GO_FROM_BITS_f64(x) __longlong_as_double((i64)(x))
#define GO_F32(function) function##f
#define GO_CLZ32(x) __clz((int)(x))
#define GO_CLZ64(x) __clzll((i64)(x))
#define GO_ONES32(x) __popc(x)
#define GO_ONES64(x) __popcll(x)
#define GO_MUL_HIGH64(x, y) __umul64hi(x, y)

#define GO_SWAP_u32 atomicCAS
#define GO_SWAP_u64 atomicCAS
// The empty statement keeps an earlier store of a float from being moved past the load of its bits.
template <class U> FUNC U go_load(U *p) {
	asm volatile("" ::: "memory");
	return *(volatile U *)p;
}
#define GO_LOAD_u32 go_load
#define GO_LOAD_u64 go_load
#define GO_ADD32 atomicAdd
#define GO_ADD64 atomicAdd
#define GO_MIN32 atomicMin
#define GO_MAX32 atomicMax

// A kernel's Go may have unused variables, labels and code that cannot run.
#pragma nv_diag_suppress 111, 128, 177, 186, 550

#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef float f32;
#ifdef GO_DOUBLES
typedef double f64;
#endif

#define GO_BITS_u32(x) (x)
#define GO_BITS_u64(x) (x)
#define GO_FROM_BITS_u32(x) (x)
#define GO_FROM_BITS_u64(x) (x)
