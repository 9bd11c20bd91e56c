package driver

import (
	"fmt"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/support/clib"
)

// Status is a CUresult other than success. Every error from a call wraps one.
type Status int32

// ErrPTXVersion marks PTX that is newer than the driver.
const ErrPTXVersion Status = 222

const (
	outOfMemory  Status = 2
	notReady     Status = 600
	alreadyPeers Status = 704
)

// Error gives the driver's own words.
func (s Status) Error() string {
	var name, text *byte
	if cuGetErrorName != 0 && cuGetErrorString != 0 {
		cuGetErrorName.Call(uintptr(s), uintptr(unsafe.Pointer(&name)))
		cuGetErrorString.Call(uintptr(s), uintptr(unsafe.Pointer(&text)))
	}
	if name == nil || text == nil {
		return fmt.Sprintf("CUDA error %d", int32(s))
	}
	return fmt.Sprintf("%s (%s)", clib.GoString(text), clib.GoString(name))
}

// sticky reports whether the context will fail every later call too.
func (s Status) sticky() bool {
	switch s {
	case 4, 709, // the driver is shutting down; the context was destroyed
		214, 220, 226, 911, // faults of memory, NVLink, a peer or another device
		700, 702, 710, 714, 715, 716, 717, 718, 719, 721, // faults of a kernel
		810: // the MPS server ended this client
		return true
	default:
		return false
	}
}

// check turns what a call returned into an error. Only the low half of the register is a CUresult.
func check(call string, result uintptr) error {
	switch status := Status(result); {
	case status == 0:
		return nil
	case status == outOfMemory:
		return fmt.Errorf("%w: %s: %w", device.ErrOutOfMemory, call, status)
	case status.sticky():
		return lost(call, result)
	default:
		return fmt.Errorf("%s: %w", call, status)
	}
}

// lost is like check, for a call whose every failure leaves the fate of queued work unknown.
func lost(call string, result uintptr) error {
	if Status(result) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s: %w", device.ErrLost, call, Status(result))
}
