package driver

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/device"
)

// status is what a call returns, and how a command ends.
type status int32

const (
	success                    status = 0
	deviceNotFound             status = -1
	deviceNotAvailable         status = -2
	memObjectAllocationFailure status = -4
	outOfResources             status = -5
	outOfHostMemory            status = -6
	errorInWaitList            status = -14
	argInfoNotAvailable        status = -19
	invalidCommandQueue        status = -36
	invalidBuildOptions        status = -43
	invalidKernelName          status = -46
	invalidCompilerOptions     status = -66
	invalidLinkerOptions       status = -67
	platformNotFound           status = -1001
	nvidiaIllegalAccess        status = -9999
)

// Failures that callers tell apart, beside device.ErrOutOfMemory and device.ErrLost.
var (
	ErrBuild        = errors.New("the compiler refused the program")
	ErrBuildOptions = errors.New("the compiler refused the options")
	ErrKernelName   = errors.New("no such kernel")
	ErrArgInfo      = errors.New("the driver does not describe the parameters")
)

// err returns nil, or an error that names the call and wraps what the status means.
func (s status) err(call string) error {
	switch s {
	case success:
		return nil
	case memObjectAllocationFailure, outOfHostMemory:
		return s.wrap(call, device.ErrOutOfMemory)
	case deviceNotAvailable, errorInWaitList, invalidCommandQueue, nvidiaIllegalAccess:
		// Our queues are always valid: NVIDIA calls them invalid after a kernel's fault.
		return s.wrap(call, device.ErrLost)
	case argInfoNotAvailable:
		return s.wrap(call, ErrArgInfo)
	case invalidKernelName:
		return s.wrap(call, ErrKernelName)
	default:
		return fmt.Errorf("%s: %v", call, s)
	}
}

// Drivers use CL_OUT_OF_RESOURCES for a full memory, for an earlier kernel's
// fault, and for a work-group that needs too many registers. The call tells which.

// allocationErr is like err, for a call that allocates memory.
func (s status) allocationErr(call string) error {
	if s == outOfResources {
		return s.wrap(call, device.ErrOutOfMemory)
	}
	return s.err(call)
}

// commandErr is like err, for a call that needs no resources to speak of.
func (s status) commandErr(call string) error {
	if s == outOfResources {
		return s.wrap(call, device.ErrLost)
	}
	return s.err(call)
}

// buildErr is like err, for a compilation. Drivers do not agree on the status of a
// program that their assembler or linker refuses, and none of them loses the device.
func (s status) buildErr(call string) error {
	switch s {
	case success, outOfHostMemory:
		return s.err(call)
	case invalidBuildOptions, invalidCompilerOptions, invalidLinkerOptions:
		return s.wrap(call, ErrBuildOptions)
	default:
		return s.wrap(call, ErrBuild)
	}
}

// eventErr is like err, for the outcome of a command. After a failure, memory is in an unknown state.
func (s status) eventErr(call string) error {
	if s == success {
		return nil
	}
	return s.wrap(call, device.ErrLost)
}

func (s status) wrap(call string, meaning error) error {
	return fmt.Errorf("%w: %s: %v", meaning, call, s)
}

func (s status) String() string {
	if name, known := statusNames[s]; known {
		return name
	}
	return fmt.Sprintf("OpenCL error %d", int32(s))
}

var statusNames = map[status]string{
	-1:    "CL_DEVICE_NOT_FOUND",
	-2:    "CL_DEVICE_NOT_AVAILABLE",
	-3:    "CL_COMPILER_NOT_AVAILABLE",
	-4:    "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	-5:    "CL_OUT_OF_RESOURCES",
	-6:    "CL_OUT_OF_HOST_MEMORY",
	-7:    "CL_PROFILING_INFO_NOT_AVAILABLE",
	-8:    "CL_MEM_COPY_OVERLAP",
	-10:   "CL_IMAGE_FORMAT_NOT_SUPPORTED",
	-11:   "CL_BUILD_PROGRAM_FAILURE",
	-12:   "CL_MAP_FAILURE",
	-14:   "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
	-15:   "CL_COMPILE_PROGRAM_FAILURE",
	-16:   "CL_LINKER_NOT_AVAILABLE",
	-17:   "CL_LINK_PROGRAM_FAILURE",
	-19:   "CL_KERNEL_ARG_INFO_NOT_AVAILABLE",
	-30:   "CL_INVALID_VALUE",
	-31:   "CL_INVALID_DEVICE_TYPE",
	-32:   "CL_INVALID_PLATFORM",
	-33:   "CL_INVALID_DEVICE",
	-34:   "CL_INVALID_CONTEXT",
	-35:   "CL_INVALID_QUEUE_PROPERTIES",
	-36:   "CL_INVALID_COMMAND_QUEUE",
	-37:   "CL_INVALID_HOST_PTR",
	-38:   "CL_INVALID_MEM_OBJECT",
	-39:   "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR",
	-40:   "CL_INVALID_IMAGE_SIZE",
	-41:   "CL_INVALID_SAMPLER",
	-42:   "CL_INVALID_BINARY",
	-43:   "CL_INVALID_BUILD_OPTIONS",
	-44:   "CL_INVALID_PROGRAM",
	-45:   "CL_INVALID_PROGRAM_EXECUTABLE",
	-46:   "CL_INVALID_KERNEL_NAME",
	-47:   "CL_INVALID_KERNEL_DEFINITION",
	-48:   "CL_INVALID_KERNEL",
	-49:   "CL_INVALID_ARG_INDEX",
	-50:   "CL_INVALID_ARG_VALUE",
	-51:   "CL_INVALID_ARG_SIZE",
	-52:   "CL_INVALID_KERNEL_ARGS",
	-53:   "CL_INVALID_WORK_DIMENSION",
	-54:   "CL_INVALID_WORK_GROUP_SIZE",
	-55:   "CL_INVALID_WORK_ITEM_SIZE",
	-56:   "CL_INVALID_GLOBAL_OFFSET",
	-57:   "CL_INVALID_EVENT_WAIT_LIST",
	-58:   "CL_INVALID_EVENT",
	-59:   "CL_INVALID_OPERATION",
	-61:   "CL_INVALID_BUFFER_SIZE",
	-63:   "CL_INVALID_GLOBAL_WORK_SIZE",
	-64:   "CL_INVALID_PROPERTY",
	-65:   "CL_INVALID_IMAGE_DESCRIPTOR",
	-66:   "CL_INVALID_COMPILER_OPTIONS",
	-67:   "CL_INVALID_LINKER_OPTIONS",
	-72:   "CL_MAX_SIZE_RESTRICTION_EXCEEDED",
	-1001: "CL_PLATFORM_NOT_FOUND_KHR",
	-9999: "NVIDIA's error -9999, usually an illegal memory access",
}
