// Intel's OpenCL for the CPU, version 2026.2, never returns from building this kernel: its optimiser loops.
//
//	cc intel_build_hangs.c -l:libOpenCL.so.1
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

int main(void) {
	const char *source = "kernel void k(global uint *x) { if (get_global_id(0) == get_global_size(0) - 1) x[0] = x[get_global_id(0)]++; }";
	cl_platform_id platform;
	cl_device_id device;
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
	cl_program program = clCreateProgramWithSource(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 1, &source, NULL, NULL);
	printf("the build returned %d\n", clBuildProgram(program, 0, NULL, "", NULL, NULL));
}
