package opencl

import (
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/cl"
)

// deviceContext is an open device.
type deviceContext struct {
	device *cl.Device
	handle cl.Context
	// chores runs the commands behind allocations and probes, so that they wait for no stream.
	chores   cl.Queue
	staging  stagingBlocks
	samplers samplers
	// frees counts calls of Free. While it stands still, equal Mems are the same buffer.
	frees atomic.Uint64
}

func (d clDevice) Open() (device.Context, error) {
	c, err := open(d.Device)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func open(d *cl.Device) (*deviceContext, error) {
	handle, err := d.NewContext()
	if err != nil {
		return nil, err
	}
	chores, err := handle.NewQueue(false)
	if err != nil {
		handle.Release()
		return nil, err
	}
	return &deviceContext{device: d, handle: handle, chores: chores}, nil
}

// Attach and Detach have nothing to do: an OpenCL context belongs to no thread.
func (*deviceContext) Attach() error { return nil }
func (*deviceContext) Detach()       {}

func (c *deviceContext) Close() {
	c.samplers.release()
	c.chores.Release()
	c.handle.Release()
}

// Alloc returns a null pointer for no bytes, which OpenCL would refuse.
func (c *deviceContext) Alloc(bytes int) (device.Mem, error) {
	if err := c.checkSize(bytes); err != nil || bytes == 0 {
		return 0, err
	}
	buffer, err := c.handle.NewBuffer(bytes)
	if err != nil {
		return 0, err
	}
	// A GPU's driver finds the memory at first use, too late for the caller to make
	// room. A CPU has no memory of its own to fill, and would queue this behind its kernels.
	if !c.device.CPU {
		if err := c.chores.Commit(buffer); err != nil {
			c.handle.ReleaseBuffer(buffer)
			return 0, err
		}
	}
	return device.Mem(buffer), nil
}

func (c *deviceContext) checkSize(bytes int) error {
	switch {
	case bytes < 0:
		return fmt.Errorf("cannot allocate %d bytes", bytes)
	case int64(bytes) > c.device.MaxAlloc:
		return fmt.Errorf("%w: %d bytes are more than the device's largest buffer, %d", device.ErrOutOfMemory, bytes, c.device.MaxAlloc)
	}
	return nil
}

// Available cannot allow for other processes: OpenCL does not tell.
func (c *deviceContext) Available() (int64, error) { return c.device.Memory, nil }

// Reach finds no way: OpenCL copies only within a context.
func (*deviceContext) Reach(device.Context) device.Pull { return nil }

func (c *deviceContext) Free(mem device.Mem) {
	if mem != 0 {
		c.frees.Add(1) // before the driver can hand the address out again
		c.handle.ReleaseBuffer(cl.Buffer(mem))
	}
}
