// Opens the first OpenCL device for a peer.
#include "peer.h"

// The few calls are declared here so that no OpenCL headers are needed.
typedef void *object;
enum { DEVICE_TYPE_ALL = 0xFFFFFFFF, DEVICE_NAME = 0x102B, DRIVER_VERSION = 0x102D, MEM_COPY_HOST_PTR = 1 << 5 };
int clGetPlatformIDs(unsigned room, object *platforms, unsigned *count);
int clGetDeviceIDs(object platform, uint64_t type, unsigned room, object *devices, unsigned *count);
int clGetDeviceInfo(object device, unsigned what, size_t room, void *value, size_t *size);
object clCreateContext(const intptr_t *properties, unsigned count, const object *devices, void *notify, void *user, int *status);
object clCreateCommandQueue(object context, object device, uint64_t properties, int *status);
object clCreateBuffer(object context, uint64_t flags, size_t size, void *host, int *status);
object clCreateProgramWithSource(object context, unsigned count, const char **texts, const size_t *lengths, int *status);
int clBuildProgram(object program, unsigned count, const object *devices, const char *options, void *notify, void *user);
object clCreateKernel(object program, const char *name, int *status);
int clSetKernelArg(object kernel, unsigned index, size_t size, const void *value);
int clEnqueueNDRangeKernel(object queue, object kernel, unsigned dims, const size_t *offset, const size_t *items,
                           const size_t *group, unsigned waits, const object *events, object *event);
int clEnqueueReadBuffer(object queue, object buffer, unsigned blocking, size_t offset, size_t size, void *host,
                        unsigned waits, const object *events, object *event);
int clEnqueueWriteBuffer(object queue, object buffer, unsigned blocking, size_t offset, size_t size, const void *host,
                         unsigned waits, const object *events, object *event);
int clReleaseMemObject(object buffer);
int clFlush(object queue);
int clFinish(object queue);

static char version[600];
static object device, context;

// open_device sets device and context, describes the device in version, and returns the built source.
static object open_device(const char *source) {
	object platform;
	if (clGetPlatformIDs(1, &platform, 0) || clGetDeviceIDs(platform, DEVICE_TYPE_ALL, 1, &device, 0))
		FAIL(ABSENT, "no OpenCL device");
	char name[256], driver[256];
	CHECK(clGetDeviceInfo(device, DEVICE_NAME, sizeof name, name, 0));
	CHECK(clGetDeviceInfo(device, DRIVER_VERSION, sizeof driver, driver, 0));
	snprintf(version, sizeof version, "%s, driver %s", name, driver);

	int status;
	context = clCreateContext(0, 1, &device, 0, 0, &status);
	CHECK(status);
	object program = clCreateProgramWithSource(context, 1, &source, 0, &status);
	CHECK(status);
	CHECK(clBuildProgram(program, 1, &device, "", 0, 0));
	return program;
}
