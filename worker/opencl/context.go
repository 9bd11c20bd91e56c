package opencl

import (
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/compile"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// context is an open device.
type context struct {
	device *driver.Device
	handle driver.Context
	// utility is the queue for allocations and the compiler's probes, so that they wait for no stream.
	utility    driver.Queue
	staging    stagingBlocks
	samplers   samplers
	subBuffers subBuffers
	compiler   *compile.Compiler
	// frees counts the buffers that have been released. While it stands still, equal Mems are the same buffer.
	frees atomic.Uint64
}

func (d physicalDevice) Open() (device.Context, error) {
	c, err := open(d.Device)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func open(d *driver.Device) (*context, error) {
	handle, err := d.NewContext()
	if err != nil {
		return nil, err
	}
	utility, err := handle.NewQueue(false)
	if err != nil {
		handle.Release()
		return nil, err
	}
	return &context{device: d, handle: handle, utility: utility, compiler: compile.NewCompiler(d, handle, utility)}, nil
}

// Attach and Detach have nothing to do: an OpenCL context belongs to no thread.
func (*context) Attach() error { return nil }
func (*context) Detach()       {}

func (c *context) Close() {
	c.samplers.release()
	c.utility.Release()
	c.handle.Release()
}

// Alloc returns a null pointer for no bytes, which OpenCL would refuse.
func (c *context) Alloc(bytes int) (device.Mem, error) {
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
		if err := c.utility.Commit(buffer); err != nil {
			c.handle.ReleaseBuffer(buffer)
			return 0, err
		}
	}
	return device.Mem(buffer), nil
}

func (c *context) checkSize(bytes int) error {
	switch {
	case bytes < 0:
		return fmt.Errorf("cannot allocate %d bytes", bytes)
	case int64(bytes) > c.device.MaxAlloc:
		return fmt.Errorf("%w: %d bytes are more than the device's largest buffer, %d", device.ErrOutOfMemory, bytes, c.device.MaxAlloc)
	}
	return nil
}

// Available cannot allow for other processes: OpenCL does not tell.
func (c *context) Available() (int64, error) { return c.device.Memory, nil }

// Reach finds no way: OpenCL copies only within a context.
func (*context) Reach(device.Context) device.Pull { return nil }

func (c *context) Free(mem device.Mem) {
	if mem != 0 {
		c.freeParts(mem)
		c.frees.Add(1) // before the driver can hand the address out again
		c.handle.ReleaseBuffer(driver.Buffer(mem))
	}
}
