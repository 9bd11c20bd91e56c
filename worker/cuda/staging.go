package cuda

import (
	"fmt"
	goruntime "runtime"
	"sync"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// registered is the host memory that the driver has page-locked, by its first byte.
// The driver takes a page once for all devices, so their contexts share a registration.
var registered = struct {
	sync.Mutex
	blocks map[*byte]*registration
}{blocks: map[*byte]*registration{}}

type registration struct {
	// owner is retained, because a registration ends with the context that made it.
	owner driver.Context
	users int
}

func (c *context) AllocStaging(bytes int) ([]byte, func(), error) {
	memory, err := driver.AllocHost(max(bytes, 1))
	if err != nil {
		return nil, nil, fmt.Errorf("allocating %d bytes of page-locked host memory: %w", bytes, err)
	}
	return memory[:bytes], func() { driver.FreeHost(memory) }, nil
}

// Map relies on unified addressing, under which a kernel reaches all that cuMemHostAlloc gives, at the host's own address.
func (*context) Map(staging []byte) device.Mem { return device.Mem(driver.HostAddress(staging)) }

func (c *context) LockHost(memory []byte) (unlock func(), err error) {
	registered.Lock()
	defer registered.Unlock()
	r := registered.blocks[&memory[0]]
	if r == nil {
		owner, err := c.device.Retain()
		if err != nil {
			return nil, err
		}
		if err := driver.Register(memory); err != nil {
			owner.Release()
			return nil, err
		}
		r = &registration{owner: owner}
		registered.blocks[&memory[0]] = r
	}
	r.users++
	return func() { r.release(memory) }, nil
}

func (r *registration) release(memory []byte) {
	registered.Lock()
	defer registered.Unlock()
	r.users--
	if r.users > 0 {
		return
	}
	delete(registered.blocks, &memory[0])
	defer r.owner.Release()
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if r.owner.Push() == nil { // or else the context is gone
		driver.Unregister(memory)
		driver.Pop()
	}
}
