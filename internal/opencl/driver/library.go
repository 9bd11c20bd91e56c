// Package driver binds the OpenCL 1.2 calls that Starling uses. Its objects may be
// used from any goroutine, except that a Kernel has one user at a time.
package driver

import (
	"errors"
	"fmt"
	"math/bits"
	goruntime "runtime"
	"sync"

	"github.com/starling-go/starling/internal/support/clib"
)

// api is filled once, by load.
var api struct {
	getPlatformIDs, getPlatformInfo, getDeviceIDs, getDeviceInfo clib.Func

	createContext, releaseContext, createBuffer, createSubBuffer, releaseMemObject clib.Func

	createCommandQueue, releaseCommandQueue, flush, finish clib.Func
	enqueueWriteBuffer, enqueueReadBuffer                  clib.Func
	enqueueMapBuffer, enqueueUnmapMemObject                clib.Func
	enqueueNDRangeKernel, enqueueMarker, enqueueBarrier    clib.Func

	enqueueWriteBufferRect, enqueueReadBufferRect               clib.Func
	enqueueCopyBuffer, enqueueCopyBufferRect, enqueueFillBuffer clib.Func

	getEventInfo, getEventProfilingInfo, waitForEvents, releaseEvent clib.Func

	createProgramWithSource, buildProgram, releaseProgram clib.Func
	getProgramInfo, getProgramBuildInfo                   clib.Func

	createProgramWithBinary, compileProgram, linkProgram clib.Func

	createImage, getSupportedImageFormats, createSampler, releaseSampler clib.Func
	enqueueCopyBufferToImage, enqueueCopyImageToBuffer                   clib.Func

	createKernel, releaseKernel, setKernelArg               clib.Func
	getKernelInfo, getKernelArgInfo, getKernelWorkGroupInfo clib.Func
}

var load = sync.OnceValue(func() error { return bind(loaderNames()) })

func loaderNames() []string {
	switch goruntime.GOOS {
	case "darwin":
		return []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	case "windows":
		return []string{"OpenCL.dll"}
	}
	// The oclgrind command preloads its simulator under this name, to stand in for the loader. A
	// driver that the real loader found would then call into the simulator's LLVM, and crash.
	if clib.IsLoaded("libOpenCL.so") {
		return []string{"libOpenCL.so"}
	}
	return []string{"libOpenCL.so.1", "libOpenCL.so"}
}

func bind(candidates []string) error {
	if bits.UintSize != 64 { // flags are 64 bits wide, and are passed as one word
		return errors.New("OpenCL needs a 64-bit build of Starling")
	}
	library, err := clib.Open(candidates...)
	if err != nil {
		return fmt.Errorf("no OpenCL loader (%w): install one, such as Debian's ocl-icd-libopencl1, and %s", err, driverAdvice)
	}
	return library.Bind(map[string]*clib.Func{
		"clGetPlatformIDs":             &api.getPlatformIDs,
		"clGetPlatformInfo":            &api.getPlatformInfo,
		"clGetDeviceIDs":               &api.getDeviceIDs,
		"clGetDeviceInfo":              &api.getDeviceInfo,
		"clCreateContext":              &api.createContext,
		"clReleaseContext":             &api.releaseContext,
		"clCreateBuffer":               &api.createBuffer,
		"clCreateSubBuffer":            &api.createSubBuffer,
		"clReleaseMemObject":           &api.releaseMemObject,
		"clCreateCommandQueue":         &api.createCommandQueue,
		"clReleaseCommandQueue":        &api.releaseCommandQueue,
		"clFlush":                      &api.flush,
		"clFinish":                     &api.finish,
		"clEnqueueWriteBuffer":         &api.enqueueWriteBuffer,
		"clEnqueueReadBuffer":          &api.enqueueReadBuffer,
		"clEnqueueWriteBufferRect":     &api.enqueueWriteBufferRect,
		"clEnqueueReadBufferRect":      &api.enqueueReadBufferRect,
		"clEnqueueCopyBuffer":          &api.enqueueCopyBuffer,
		"clEnqueueCopyBufferRect":      &api.enqueueCopyBufferRect,
		"clEnqueueFillBuffer":          &api.enqueueFillBuffer,
		"clEnqueueMapBuffer":           &api.enqueueMapBuffer,
		"clEnqueueUnmapMemObject":      &api.enqueueUnmapMemObject,
		"clEnqueueNDRangeKernel":       &api.enqueueNDRangeKernel,
		"clEnqueueMarkerWithWaitList":  &api.enqueueMarker,
		"clEnqueueBarrierWithWaitList": &api.enqueueBarrier,
		"clGetEventInfo":               &api.getEventInfo,
		"clGetEventProfilingInfo":      &api.getEventProfilingInfo,
		"clWaitForEvents":              &api.waitForEvents,
		"clReleaseEvent":               &api.releaseEvent,
		"clCreateProgramWithSource":    &api.createProgramWithSource,
		"clBuildProgram":               &api.buildProgram,
		"clReleaseProgram":             &api.releaseProgram,
		"clGetProgramInfo":             &api.getProgramInfo,
		"clGetProgramBuildInfo":        &api.getProgramBuildInfo,
		"clCreateProgramWithBinary":    &api.createProgramWithBinary,
		"clCompileProgram":             &api.compileProgram,
		"clLinkProgram":                &api.linkProgram,
		"clCreateImage":                &api.createImage,
		"clGetSupportedImageFormats":   &api.getSupportedImageFormats,
		"clEnqueueCopyBufferToImage":   &api.enqueueCopyBufferToImage,
		"clEnqueueCopyImageToBuffer":   &api.enqueueCopyImageToBuffer,
		"clCreateSampler":              &api.createSampler,
		"clReleaseSampler":             &api.releaseSampler,
		"clCreateKernel":               &api.createKernel,
		"clReleaseKernel":              &api.releaseKernel,
		"clSetKernelArg":               &api.setKernelArg,
		"clGetKernelInfo":              &api.getKernelInfo,
		"clGetKernelArgInfo":           &api.getKernelArgInfo,
		"clGetKernelWorkGroupInfo":     &api.getKernelWorkGroupInfo,
	})
}
