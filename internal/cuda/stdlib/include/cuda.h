#pragma once
// The toolkit's cuda.h declares the driver's functions, which NVRTC refuses as host code. Many kernels include it and use none.
#if __has_include(<stdlib.h>) // the program has brought what the toolkit's needs
#define STARLING_TOOLKITS_CUDA_H <cuda.h>
#include STARLING_TOOLKITS_CUDA_H
#else
#include <stdint.h>
#include <stdlib.h>
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#endif
