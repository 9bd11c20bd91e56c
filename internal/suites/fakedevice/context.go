package fakedevice

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
)

// leftover fills new blocks, so that reading one too early shows.
const leftover = 0xa5

type card struct {
	driver *Driver
	index  int
	info   device.Info
}

func (c *card) Info() device.Info { return c.info }

func (c *card) Open() (device.Context, error) {
	ctx := &context{card: c, blocks: map[device.Mem]block{}}
	if err := ctx.step(Open); err != nil {
		return nil, err
	}
	ctx.release = c.driver.acquire()
	return ctx, nil
}

type context struct {
	*card
	release func()
	lost    atomic.Pointer[error]

	mu     sync.Mutex
	blocks map[device.Mem]block
	last   device.Mem
	used   int64
}

type block struct {
	bytes   []byte
	release func()
}

func (c *context) fault() error {
	if err := c.lost.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *context) step(op Op) error {
	if err := c.fault(); err != nil || c.driver.Before == nil {
		return err
	}
	return c.driver.Before(op, c.index)
}

func (c *context) Attach() error { return nil }

func (c *context) Detach() {}

func (c *context) Close() { c.release() }

func (c *context) Alloc(size int) (device.Mem, error) {
	if err := c.step(Alloc); err != nil {
		return 0, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.used+int64(size) > c.info.Memory-c.driver.Taken {
		return 0, fmt.Errorf("%w: the fake device has %d bytes", device.ErrOutOfMemory, c.info.Memory)
	}
	c.last++
	c.used += int64(size)
	c.driver.peak.Store(max(c.used, c.driver.peak.Load()))
	c.blocks[c.last] = block{bytes.Repeat([]byte{leftover}, size), c.driver.acquire()}
	return c.last, nil
}

func (c *context) Free(mem device.Mem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocks[mem].release()
	c.used -= int64(len(c.blocks[mem].bytes))
	delete(c.blocks, mem)
}

func (c *context) Available() (int64, error) { return c.info.Memory, nil }

func (c *context) contents(mem device.Mem) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.blocks[mem&(1<<offsetShift-1)].bytes[mem>>offsetShift:]
}

// offsetShift is where a part's Mem has its offset, above the number of its block.
const offsetShift = 32

func (*context) Part(block device.Mem, offset, _ int) (device.Mem, error) {
	return block | device.Mem(offset)<<offsetShift, nil
}

func (c *context) AllocStaging(size int) ([]byte, func(), error) {
	if err := c.step(Stage); err != nil {
		return nil, nil, err
	}
	return make([]byte, size), c.driver.acquire(), nil
}

func (c *context) Build(source device.Source) (device.Program, error) {
	return c.load(Build, source)
}

func (c *context) Toolchain(device.Source) string { return c.driver.Version }

// Restore needs nothing saved, for the source is the Go function itself.
func (c *context) Restore(source device.Source, _ []byte) (device.Program, error) {
	return c.load(Restore, source)
}

func (c *context) load(op Op, source device.Source) (device.Program, error) {
	if err := c.step(op); err != nil {
		return nil, err
	}
	if only, is := source.(*entry); is {
		source = entries{only}
	}
	return program{source.(entries), c.driver.acquire()}, nil
}
