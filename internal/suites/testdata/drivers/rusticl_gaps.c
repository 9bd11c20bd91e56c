// Rusticl in Mesa 22.3 drops a build's warnings, says that a kernel takes 1 ns, ends a long loop early, and cannot link these two objects.
//
//	cc rusticl_gaps.c -l:libOpenCL.so.1
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static cl_device_id device;
static cl_context context;

static cl_program program(const char *source) { return clCreateProgramWithSource(context, 1, &source, NULL, NULL); }

static void show_log(const char *what, cl_program p) {
	char log[4096] = "";
	if (p) clGetProgramBuildInfo(p, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
	printf("%s: \"%s\"\n", what, log);
}

int main(void) {
	cl_platform_id platform;
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

	cl_program warns = program("#warning beware\nkernel void k(int n) {}");
	clBuildProgram(warns, 0, NULL, "", NULL, NULL);
	show_log("the log of a warning", warns);

	cl_kernel kernel = clCreateKernel(warns, "k", NULL);
	cl_event event;
	cl_ulong start, end;
	clSetKernelArg(kernel, 0, sizeof(int), &(int){42});
	clEnqueueTask(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL), kernel, 0, NULL, &event);
	clWaitForEvents(1, &event);
	clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
	clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
	printf("the kernel took %lu ns\n", end - start);

	cl_program loops = program("kernel void k(global uint *x) { uint n = 0; for (uint v = 1; n < 1000000 && v != x[0]; v = v * 3 + 1) n++; x[0] = n; }");
	clBuildProgram(loops, 0, NULL, "", NULL, NULL);
	kernel = clCreateKernel(loops, "k", NULL);
	cl_uint turns = 2; // which v never is
	cl_mem result = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof turns, &turns, NULL);
	cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
	clSetKernelArg(kernel, 0, sizeof result, &result);
	clEnqueueTask(queue, kernel, 0, NULL, NULL);
	clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof turns, &turns, 0, NULL, NULL);
	printf("a loop of a million turns made %u\n", turns);

	cl_program parts[] = {program("int f(int); kernel void k(global int *x) { x[0] = f(x[1]); }"), program("int f(int n) { return n + 1; }")};
	for (int i = 0; i < 2; i++) clCompileProgram(parts[i], 0, NULL, "", 0, NULL, NULL, NULL, NULL);
	show_log("the log of the link", clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, NULL));
}
