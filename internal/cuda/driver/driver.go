// Package driver binds the CUDA driver. Call Init first. All but the calls on
// devices and contexts need a context that is current on the calling thread.
package driver

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/support/clib"
)

var (
	cuInit, cuDriverGetVersion, cuGetErrorName, cuGetErrorString clib.Func

	cuDeviceGetCount, cuDeviceGet, cuDeviceGetName, cuDeviceGetUUID clib.Func
	cuDeviceTotalMem, cuDeviceGetAttribute                          clib.Func

	cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRelease clib.Func
	cuCtxPushCurrent, cuCtxPopCurrent                   clib.Func

	cuMemAlloc, cuMemFree, cuMemHostAlloc, cuMemFreeHost, cuMemGetInfo clib.Func
	cuMemHostRegister, cuMemHostUnregister                             clib.Func

	cuDeviceCanAccessPeer, cuCtxEnablePeerAccess clib.Func
	cuMemcpyPeerAsync, cuMemcpy3DPeerAsync       clib.Func

	cuModuleLoadDataEx, cuModuleUnload, cuModuleGetFunction clib.Func
	cuModuleGetGlobal                                       clib.Func
	cuFuncLoad, cuFuncGetAttribute, cuFuncSetAttribute      clib.Func

	cuStreamCreate, cuStreamDestroy, cuStreamWaitEvent     clib.Func
	cuStreamSynchronize                                    clib.Func
	cuMemcpyHtoDAsync, cuMemcpyDtoHAsync, cuLaunchKernel   clib.Func
	cuMemcpyDtoDAsync, cuMemcpy3DAsync, cuMemsetD32Async   clib.Func
	cuMemsetD8Async, cuMemsetD2D8Async, cuMemsetD2D32Async clib.Func

	cuLaunchCooperativeKernel, cuOccupancy clib.Func

	cuEventCreate, cuEventDestroy, cuEventRecord         clib.Func
	cuEventQuery, cuEventSynchronize, cuEventElapsedTime clib.Func
)

// The names are those that cuda.h's macros give. The driver still exports the
// unsuffixed ones, some of which take 32-bit sizes.
var required = map[string]*clib.Func{
	"cuInit":                       &cuInit,
	"cuDriverGetVersion":           &cuDriverGetVersion,
	"cuGetErrorName":               &cuGetErrorName,
	"cuGetErrorString":             &cuGetErrorString,
	"cuDeviceGetCount":             &cuDeviceGetCount,
	"cuDeviceGet":                  &cuDeviceGet,
	"cuDeviceGetName":              &cuDeviceGetName,
	"cuDeviceGetUuid_v2":           &cuDeviceGetUUID,
	"cuDeviceTotalMem_v2":          &cuDeviceTotalMem,
	"cuDeviceGetAttribute":         &cuDeviceGetAttribute,
	"cuDevicePrimaryCtxRetain":     &cuDevicePrimaryCtxRetain,
	"cuDevicePrimaryCtxRelease_v2": &cuDevicePrimaryCtxRelease,
	"cuCtxPushCurrent_v2":          &cuCtxPushCurrent,
	"cuCtxPopCurrent_v2":           &cuCtxPopCurrent,
	"cuMemAlloc_v2":                &cuMemAlloc,
	"cuMemFree_v2":                 &cuMemFree,
	"cuMemHostAlloc":               &cuMemHostAlloc,
	"cuMemFreeHost":                &cuMemFreeHost,
	"cuMemHostRegister_v2":         &cuMemHostRegister,
	"cuMemHostUnregister":          &cuMemHostUnregister,
	"cuDeviceCanAccessPeer":        &cuDeviceCanAccessPeer,
	"cuCtxEnablePeerAccess":        &cuCtxEnablePeerAccess,
	"cuMemcpyPeerAsync":            &cuMemcpyPeerAsync,
	"cuMemcpy3DPeerAsync":          &cuMemcpy3DPeerAsync,
	"cuModuleLoadDataEx":           &cuModuleLoadDataEx,
	"cuModuleUnload":               &cuModuleUnload,
	"cuModuleGetFunction":          &cuModuleGetFunction,
	"cuModuleGetGlobal_v2":         &cuModuleGetGlobal,
	"cuFuncSetAttribute":           &cuFuncSetAttribute,
	"cuFuncGetAttribute":           &cuFuncGetAttribute,
	"cuStreamCreate":               &cuStreamCreate,
	"cuStreamDestroy_v2":           &cuStreamDestroy,
	"cuStreamWaitEvent":            &cuStreamWaitEvent,
	"cuStreamSynchronize":          &cuStreamSynchronize,
	"cuMemcpyHtoDAsync_v2":         &cuMemcpyHtoDAsync,
	"cuMemcpyDtoHAsync_v2":         &cuMemcpyDtoHAsync,
	"cuMemcpyDtoDAsync_v2":         &cuMemcpyDtoDAsync,
	"cuMemcpy3DAsync_v2":           &cuMemcpy3DAsync,
	"cuMemGetInfo_v2":              &cuMemGetInfo,
	"cuMemsetD32Async":             &cuMemsetD32Async,
	"cuMemsetD2D8Async":            &cuMemsetD2D8Async,
	"cuMemsetD2D32Async":           &cuMemsetD2D32Async,
	"cuMemsetD8Async":              &cuMemsetD8Async,
	"cuLaunchKernel":               &cuLaunchKernel,
	"cuEventCreate":                &cuEventCreate,
	"cuEventDestroy_v2":            &cuEventDestroy,
	"cuEventRecord":                &cuEventRecord,
	"cuEventQuery":                 &cuEventQuery,
	"cuEventSynchronize":           &cuEventSynchronize,
	"cuEventElapsedTime":           &cuEventElapsedTime,

	"cuLaunchCooperativeKernel":                   &cuLaunchCooperativeKernel,
	"cuOccupancyMaxActiveBlocksPerMultiprocessor": &cuOccupancy,
}

// file is set by Init.
var file toolkit.File

// Identity differs between releases of the driver, even those of one Version.
func Identity() string { return "driver " + Version() + " " + file.Identity }

// Init loads and starts the driver, once.
var Init = sync.OnceValue(func() error {
	defer clib.GuardSignals()()
	library, err := clib.Open(toolkit.DriverFiles[runtime.GOOS]...)
	if err == nil {
		err = library.Bind(required)
	}
	if err != nil {
		return fmt.Errorf("the CUDA driver is not available (%w): install NVIDIA's GPU driver", err)
	}
	file = toolkit.Locate(library, cuInit)
	hasGraphs = library.Bind(graphCalls) == nil
	hasLoops = library.Bind(loopCalls) == nil
	hasClusters = library.Bind(clusterCalls) == nil
	// The next two functions came with CUDA 12.4 and 12.8.
	cuFuncLoad = library.Lookup("cuFuncLoad")
	cuEventElapsedTime = cmp.Or(library.Lookup("cuEventElapsedTime_v2"), cuEventElapsedTime)
	cuMemcpyBatchAsync = library.Lookup("cuMemcpyBatchAsync_v2")
	return check("cuInit", cuInit.Call(0))
})

// Version returns the newest CUDA release that the driver supports, such as "13.0".
func Version() string {
	var version int32
	cuDriverGetVersion.Call(uintptr(unsafe.Pointer(&version))) // fails only for a null pointer
	return fmt.Sprintf("%d.%d", version/1000, version%1000/10)
}
