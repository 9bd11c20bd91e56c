package driver

import (
	"errors"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/device"
)

func TestWhatAStatusMeans(t *testing.T) {
	for _, c := range []struct {
		err, meaning error
		name         string
	}{
		{memObjectAllocationFailure.err("call"), device.ErrOutOfMemory, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
		{outOfHostMemory.commandErr("call"), device.ErrOutOfMemory, "CL_OUT_OF_HOST_MEMORY"},
		{outOfResources.allocationErr("call"), device.ErrOutOfMemory, "CL_OUT_OF_RESOURCES"},
		{outOfResources.commandErr("call"), device.ErrLost, "CL_OUT_OF_RESOURCES"},
		{outOfResources.err("call"), nil, "CL_OUT_OF_RESOURCES"},
		{memObjectAllocationFailure.eventErr("call"), device.ErrLost, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
		{invalidCommandQueue.allocationErr("call"), device.ErrLost, "CL_INVALID_COMMAND_QUEUE"},
		{nvidiaIllegalAccess.err("call"), device.ErrLost, "-9999"},
		{nvidiaIllegalAccess.buildErr("call"), ErrBuild, "-9999"},
		{status(-777).err("call"), nil, "-777"},
	} {
		if got := errors.Unwrap(c.err); !errors.Is(got, c.meaning) {
			t.Errorf("%v means %v, want %v", c.err, got, c.meaning)
		}
		if text := c.err.Error(); !strings.Contains(text, "call: ") || !strings.Contains(text, c.name) {
			t.Errorf("%q lacks the call or %s", text, c.name)
		}
	}
}
