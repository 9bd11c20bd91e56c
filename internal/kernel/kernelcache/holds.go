package kernelcache

import (
	"slices"

	"github.com/starling-go/starling/internal/device"
)

// maxUnheld is how many programs stay loaded with no hold, for codelets that are made again and again.
const maxUnheld = 64

// Hold keeps one program in the cache.
type Hold struct{ entry *entry }

// Hold keeps a source's program in the cache. Call it before Kernel, whose result lasts until
// the source's last hold is released.
func (c *Cache) Hold(source device.Source) Hold {
	key := source.Key()
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entryLocked(key)
	if e.holds == 0 {
		c.unheld = slices.DeleteFunc(c.unheld, func(other *entry) bool { return other == e })
	}
	e.holds++
	return Hold{e}
}

// Release ends a hold. If that pushes a program out of the cache, unload is not nil, and a
// goroutine that is attached to the device must call it.
func (c *Cache) Release(h Hold) (unload func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	h.entry.holds--
	if h.entry.holds == 0 {
		c.unheld = append(c.unheld, h.entry)
	}
	if len(c.unheld) <= maxUnheld {
		return nil
	}
	oldest := c.unheld[0]
	c.unheld = slices.Delete(c.unheld, 0, 1)
	delete(c.programs, oldest.key)
	return oldest.close
}
