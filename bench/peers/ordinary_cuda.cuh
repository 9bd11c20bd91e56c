// The kernels of the ordinary programs, as CUDA C++.
#include "device.cuh"
#include "ordinary.h"

#define SOURCE(...) __VA_ARGS__
#define KERNEL __global__ void
#define GLOBAL
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#define Z blockIdx.z
#include "ordinary_kernels.h"
#undef X
#undef Y
#undef Z
