// Package kernelcache builds each program once per device, however many ask for
// it, and not at all if an earlier run left it on disk.
package kernelcache

import (
	"errors"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/support/clock"
)

// Cache holds the programs of one open device. Goroutines that are attached to the device may share it.
type Cache struct {
	device  string
	context device.Context
	disk    *diskcache.Cache

	mu       sync.Mutex
	programs map[string]*entry
	// unheld lists the entries whose holds have all been released, the earliest first.
	unheld []*entry
}

// entry is the result of building one source. A failure is kept too, because the build would
// only fail again, unless it ran out of memory.
type entry struct {
	key string
	// holds counts the holds that have not been released. Cache.mu guards it.
	holds int

	mu      sync.Mutex
	program device.Program
	err     error
	// writings has the results of Cache.Writing, by kernel and parameter.
	writings map[string]abi.Writing
	// kernels has the program's kernels by name. Codelets share them, which is safe because a device has one launcher.
	kernels map[string]device.Kernel
}

func (e *entry) kernel(name string) (device.Kernel, error) {
	if k := e.kernels[name]; k != nil {
		return k, nil
	}
	k, err := e.program.Kernel(name)
	if err == nil {
		e.kernels[name] = k
	}
	return k, err
}

func (e *entry) close() {
	if e.program != nil && e.err == nil {
		e.program.Close()
	}
}

// New returns an empty cache for the named device. disk may be nil.
func New(name string, context device.Context, disk *diskcache.Cache) *Cache {
	return &Cache{device: name, context: context, disk: disk, programs: map[string]*entry{}}
}

// Found is a kernel and its program's log.
type Found struct {
	Kernel device.Kernel
	Log    string
	// Compiled says that this call ran the compiler, even if that failed.
	Compiled bool
}

// Kernel returns a kernel of a source, waiting only for that source's build.
// If this call is the one that builds or loads it, it counts that in book.
func (c *Cache) Kernel(source device.Source, name string, book *tally.Book) (found Found, err error) {
	e := c.entry(source.Key())
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.program == nil && e.err == nil || errors.Is(e.err, device.ErrOutOfMemory) {
		key := c.diskKey(source)
		e.err = nil
		e.program = c.restore(key, source, book)
		if e.program == nil {
			e.program, e.err = c.build(key, source, book)
			found.Compiled = true
		}
	}
	if e.err != nil {
		return found, e.err
	}
	found.Log = e.program.Log()
	found.Kernel, err = e.kernel(name)
	return found, err
}

// entry returns the entry for a source's key, and adds an empty one if there is none.
func (c *Cache) entry(key string) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entryLocked(key)
}

func (c *Cache) entryLocked(key string) *entry {
	if c.programs[key] == nil {
		c.programs[key] = &entry{key: key, kernels: map[string]device.Kernel{}}
	}
	return c.programs[key]
}

// diskKey returns a source's key in the disk cache, or "" if its program is not kept on disk.
func (c *Cache) diskKey(source device.Source) string {
	if c.disk == nil {
		return ""
	}
	if toolchain := c.context.Toolchain(source); toolchain != "" {
		return source.Key() + "\x00" + toolchain
	}
	return ""
}

// restore loads a program from the disk cache. It returns nil if the program must be built, whatever the reason.
func (c *Cache) restore(key string, source device.Source, book *tally.Book) device.Program {
	if key == "" {
		return nil
	}
	saved, found := c.disk.Get(key)
	if !found {
		return nil
	}
	program, err := c.context.Restore(source, saved)
	if err != nil {
		return nil
	}
	book.Loaded(c.device)
	return program
}

// build compiles a program, and saves it in the disk cache unless key is empty.
func (c *Cache) build(key string, source device.Source, book *tally.Book) (device.Program, error) {
	start := clock.Now()
	program, err := c.context.Build(source)
	if err == nil && key != "" {
		if err := c.save(key, program); err != nil {
			book.Warn("kernels will be compiled again in the next run: " + err.Error())
		}
	}
	book.Built(c.device, clock.Now()-start)
	return program, err
}

func (c *Cache) save(key string, program device.Program) error {
	saved, err := program.Save()
	if err != nil {
		return err
	}
	return c.disk.Put(key, saved)
}

// Close releases the programs. No call of Kernel may be running.
func (c *Cache) Close() {
	for _, e := range c.programs {
		e.close()
	}
}
