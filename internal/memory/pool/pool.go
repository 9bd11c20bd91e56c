// Package pool recycles blocks of device memory. A driver's allocation takes
// as long as many launches, and its free waits for the whole device.
package pool

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/support/spin"
)

const (
	minBlock = 256
	// classBits gives eight sizes per doubling, so a block wastes at most an eighth.
	classBits = 3
	// idleAllowance is what may lie idle besides twice the most that was ever in use.
	idleAllowance = 64 << 20
	// maxSearch bounds the idle blocks that are looked through for one of a tenant's own.
	maxSearch = 512
)

// Block is some device memory, and what is known of its contents.
type Block struct {
	Mem  device.Mem
	Size int
	// The first Safe bytes hold only zeros and what the group with the ID Tenant has left.
	// The rest may be anyone's, also in a block from the driver, which recycles what it is given back.
	Tenant uint64
	Safe   int
}

// Allocator is the part of a device.Context that a pool needs.
type Allocator interface {
	Alloc(bytes int) (device.Mem, error)
	Free(device.Mem)
}

// Pool is the memory of one device. One attached goroutine calls Alloc and
// Close, and any goroutine may call Free.
type Pool struct {
	driver   Allocator
	maxAlloc int
	// limit, if not 0, is never exceeded, so blocks have their exact sizes.
	limit int

	mu               spin.Mutex
	lent             map[device.Mem]int // the size of each block in use
	idle             map[int][]Block    // by size, the longest idle first
	inUse, peak, all int
}

// NewPool returns an empty pool for a device whose largest block is maxAlloc. With
// a limit that is not 0, the idle blocks fit beside any that the caller keeps within it.
func NewPool(driver Allocator, maxAlloc, limit int64) *Pool {
	return &Pool{driver: driver, maxAlloc: int(maxAlloc), limit: int(limit), lent: map[device.Mem]int{}, idle: map[int][]Block{}}
}

func (p *Pool) blockSize(bytes int) int {
	if p.limit != 0 {
		return bytes
	}
	step := max(minBlock, 1<<bits.Len(uint(bytes))>>(classBits+1))
	return max(bytes, min((bytes+step-1)/step*step, p.maxAlloc))
}

// Alloc returns a block of at least bytes for a tenant. It prefers one that the tenant has freed, which needs no clearing.
func (p *Pool) Alloc(bytes int, tenant uint64) (Block, error) {
	size := p.blockSize(bytes)
	block, hoarding := p.reuse(size, tenant)
	if block.Mem != 0 {
		return block, nil
	}
	if hoarding {
		p.trim()
	}
	mem, err := p.driver.Alloc(size)
	if errors.Is(err, device.ErrOutOfMemory) && p.trim() {
		mem, err = p.driver.Alloc(size)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		return Block{}, fmt.Errorf("allocating %d bytes beside the %d in use: %w", bytes, p.inUse, err)
	}
	p.all += size
	p.lend(mem, size)
	return Block{Mem: mem, Size: size, Tenant: tenant}, nil
}

// reuse returns an idle block, or else whether too many of other sizes lie idle.
func (p *Pool) reuse(size int, tenant uint64) (block Block, hoarding bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	blocks := p.idle[size]
	if len(blocks) == 0 {
		return Block{}, p.all-p.inUse > 2*p.peak+idleAllowance || p.limit != 0 && p.all+size > p.limit
	}
	block, p.idle[size] = take(blocks, tenant)
	p.lend(block.Mem, size)
	return block, false
}

// take removes the tenant's latest block, or else the one that has lain idle longest, whose tenant is the likeliest to have ended.
func take(blocks []Block, tenant uint64) (taken Block, rest []Block) {
	for i := len(blocks) - 1; i >= max(0, len(blocks)-maxSearch); i-- {
		if own := blocks[i]; own.Tenant == tenant {
			return own, slices.Delete(blocks, i, i+1)
		}
	}
	return Block{Mem: blocks[0].Mem, Size: blocks[0].Size, Tenant: tenant}, blocks[1:]
}

func (p *Pool) lend(mem device.Mem, size int) {
	p.lent[mem] = size
	p.inUse += size
	p.peak = max(p.peak, p.inUse)
}

// Free takes back a block that the device has finished with. After Close it does nothing.
func (p *Pool) Free(block Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.takeBack(block)
}

func (p *Pool) takeBack(block Block) {
	if size, ok := p.lent[block.Mem]; ok {
		delete(p.lent, block.Mem)
		p.inUse -= size
		p.idle[size] = append(p.idle[size], block)
	}
}

// trim returns the idle blocks to the driver, and reports whether there were any.
func (p *Pool) trim() bool {
	p.mu.Lock()
	idle, found := p.idle, p.all > p.inUse
	p.idle, p.all = map[int][]Block{}, p.inUse
	p.mu.Unlock()
	for _, blocks := range idle {
		for _, block := range blocks {
			p.driver.Free(block.Mem)
		}
	}
	return found
}

// Close returns every block to the driver, in use or not.
func (p *Pool) Close() {
	p.mu.Lock()
	for mem := range p.lent {
		p.takeBack(Block{Mem: mem})
	}
	p.mu.Unlock()
	p.trim()
}
