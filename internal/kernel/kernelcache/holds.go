package kernelcache

import (
	"slices"

	"github.com/starling-go/starling/internal/device"
)

// maxUnheld is how many programs stay loaded with no hold, for codelets that are made again and again.
const maxUnheld = 64

// Hold keeps some programs in the cache.
type Hold struct{ entries []*entry }

// Hold keeps the sources' programs in the cache. Call it before Kernel, whose result lasts until
// its source's last hold is released.
func (c *Cache) Hold(sources ...device.Source) (h Hold) {
	for _, source := range sources {
		h.entries = append(h.entries, c.hold(source.Key()))
	}
	return h
}

func (c *Cache) hold(key string) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entryLocked(key)
	if e.holds == 0 {
		c.unheld = slices.DeleteFunc(c.unheld, func(other *entry) bool { return other == e })
	}
	e.holds++
	return e
}

// Release ends a hold. If that pushes programs out of the cache, unload is not nil, and a
// goroutine that is attached to the device must call it.
func (c *Cache) Release(h Hold) (unload func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range h.entries {
		e.holds--
		if e.holds == 0 {
			c.unheld = append(c.unheld, e)
		}
	}
	if len(c.unheld) <= maxUnheld {
		return nil
	}
	oldest := slices.Clone(c.unheld[:len(c.unheld)-maxUnheld])
	c.unheld = slices.Delete(c.unheld, 0, len(oldest))
	for _, e := range oldest {
		delete(c.programs, e.key)
	}
	return func() {
		for _, e := range oldest {
			e.close()
		}
	}
}
