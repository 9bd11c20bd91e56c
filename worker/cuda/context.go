package cuda

import (
	"fmt"
	goruntime "runtime"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// context is one runtime's share of a device's primary context, which is the
// one that CUDA's own libraries use.
type context struct {
	device  *physicalDevice
	primary driver.Context
	timers  pool[*timer]
	anchor  anchor
	movers  movers

	events, polledEvents eventPool
}

func (c *context) Attach() error { return c.primary.Push() }

func (c *context) Detach() { driver.Pop() }

func (c *context) Alloc(bytes int) (device.Mem, error) {
	address, err := driver.Alloc(max(bytes, 1)) // the driver refuses zero
	if err != nil {
		return 0, fmt.Errorf("allocating %d bytes: %w", bytes, err)
	}
	return device.Mem(address), nil
}

func (c *context) Free(m device.Mem) { driver.Free(uintptr(m)) }

func (*context) Part(block device.Mem, offset, _ int) (device.Mem, error) {
	return block + device.Mem(offset), nil
}

func (*context) Available() (int64, error) { return driver.Available() }

func (c *context) Reach(from device.Context) device.Pull {
	peer, ok := from.(*context)
	if !ok || !c.primary.Reach(peer.primary) {
		return nil
	}
	return func(on device.Stream, dst, src device.Place) error {
		pull := func(dst, src device.Place) error {
			return on.(*stream).queue.CopyPeer(dst, c.primary, src, peer.primary)
		}
		if tooWide(dst, src) {
			return byRows(dst, src, pull)
		}
		return pull(dst, src)
	}
}

func (c *context) NewStream() (device.Stream, error) {
	queue, err := driver.NewStream()
	if err != nil {
		return nil, err
	}
	return &stream{context: c, queue: queue}, nil
}

// Close destroys the pooled events itself, because another runtime may keep the primary context alive.
func (c *context) Close() {
	defer c.primary.Release()
	c.movers.loading.Wait()
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if c.Attach() != nil {
		return // the context is gone, and its events with it
	}
	defer c.Detach()
	c.anchor.close()
	c.movers.close()
	c.events.destroy()
	c.polledEvents.destroy()
	for t, ok := c.timers.take(); ok; t, ok = c.timers.take() {
		t.start.Destroy()
		t.end.Destroy()
	}
}
