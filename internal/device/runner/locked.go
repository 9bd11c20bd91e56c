package runner

import (
	"slices"
	"sort"
	"sync"
	"unsafe" // whether a slice lies in a block is a question about addresses
)

// lockedBlocks is the host memory that a device copies without staging.
// A copy joins a block under mu, so none can once the block has left the list.
type lockedBlocks struct {
	mu     sync.Mutex
	sorted []*lockedBlock // by address
}

type lockedBlock struct {
	start, end uintptr
	unlock     func()
	copies     sync.WaitGroup
}

func bounds(memory []byte) (start, end uintptr) {
	start = uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	return start, start + uintptr(len(memory))
}

// find returns the place in the list for a block, and the block that contains it, if any.
func (l *lockedBlocks) find(memory []byte) (int, *lockedBlock) {
	start, end := bounds(memory)
	at := sort.Search(len(l.sorted), func(i int) bool { return l.sorted[i].end > start })
	if at < len(l.sorted) && l.sorted[at].start <= start && end <= l.sorted[at].end {
		return at, l.sorted[at]
	}
	return at, nil
}

// join returns the block that contains some memory, or nil. It stays locked until copies.Done.
func (l *lockedBlocks) join(memory []byte) *lockedBlock {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, block := l.find(memory)
	if block != nil {
		block.copies.Add(1)
	}
	return block
}

// LockHost makes copies of some whole, pinned pages direct, if the device gains by that.
func (d *Device) LockHost(memory []byte) (err error) {
	block := new(lockedBlock)
	d.attached(func() { block.unlock, err = d.context.LockHost(memory) })
	if err != nil || block.unlock == nil {
		return err
	}
	block.start, block.end = bounds(memory)
	d.locked.mu.Lock()
	defer d.locked.mu.Unlock()
	at, _ := d.locked.find(memory)
	d.locked.sorted = slices.Insert(d.locked.sorted, at, block)
	return nil
}

// UnlockHost undoes LockHost, once the direct copies under way have ended. Later ones are staged.
func (d *Device) UnlockHost(memory []byte) {
	d.locked.mu.Lock()
	at, block := d.locked.find(memory)
	if block != nil {
		d.locked.sorted = slices.Delete(d.locked.sorted, at, at+1)
	}
	d.locked.mu.Unlock()
	if block != nil {
		block.copies.Wait()
		block.unlock()
	}
}
