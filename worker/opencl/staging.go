package opencl

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe" // whether a slice lies in a block is a question about addresses
)

// AllocStaging maps a host buffer for as long as it lives, which is how OpenCL hands out page-locked memory.
func (c *context) AllocStaging(bytes int) (memory []byte, free func(), err error) {
	if err := c.checkSize(bytes); err != nil {
		return nil, nil, err
	}
	if bytes == 0 {
		return nil, func() {}, nil
	}
	buffer, err := c.handle.NewHostBuffer(bytes)
	if err != nil {
		return nil, nil, fmt.Errorf("page-locking %d bytes: %w", bytes, err)
	}
	block, err := c.utility.Map(buffer, bytes)
	if err != nil {
		c.handle.ReleaseBuffer(buffer)
		return nil, nil, fmt.Errorf("page-locking %d bytes: %w", bytes, err)
	}
	c.staging.add(block)
	return block, func() {
		c.staging.remove(block)
		_ = c.utility.Unmap(buffer, block) // fails only on a lost device
		c.handle.ReleaseBuffer(buffer)
	}, nil
}

// LockHost accepts memory only for a device that is the host's CPU, where it saves a copy.
// OpenCL cannot page-lock memory that exists, so a GPU's driver would stage it, and more slowly.
func (c *context) LockHost(memory []byte) (unlock func(), err error) {
	if !c.device.CPU {
		return nil, nil
	}
	c.staging.add(memory)
	return func() { c.staging.remove(memory) }, nil
}

var errNotStaging = errors.New("the host side of a copy is not this device's staging memory")

// stagingBlocks is the live staging and locked memory of a context. A copy outlives
// its call, so one that used other memory could read it after it was collected.
type stagingBlocks struct {
	mu     sync.RWMutex
	blocks [][]byte
}

func (s *stagingBlocks) add(block []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks = append(s.blocks, block)
}

func (s *stagingBlocks) remove(block []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks = slices.DeleteFunc(s.blocks, func(b []byte) bool { return &b[0] == &block[0] })
}

func (s *stagingBlocks) contain(host []byte) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.blocks, func(block []byte) bool {
		// A slice cannot grow past its block, and an address below the block wraps around.
		return uintptr(unsafe.Pointer(&host[0]))-uintptr(unsafe.Pointer(&block[0])) < uintptr(len(block))
	})
}
