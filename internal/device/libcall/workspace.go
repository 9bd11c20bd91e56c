package libcall

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/device"
)

// workspace is a block that a stream's calls share, which is safe because they run in order.
type workspace struct {
	mem          device.Mem
	bytes, limit int
	// The first safe bytes hold only zeros and what the tenant's calls have left.
	tenant uint64
	safe   int
}

// Workspace returns a block whose first bytes show nothing of another group's.
func (c *Call) Workspace(bytes int) (device.Mem, error) {
	w := &c.workspace
	if bytes < 0 {
		return 0, fmt.Errorf("a workspace cannot have %d bytes", bytes)
	}
	if bytes > w.bytes {
		if err := c.growWorkspace(bytes); err != nil {
			return 0, fmt.Errorf("growing the workspace: %w", err)
		}
	}
	if w.tenant != c.tenant {
		w.tenant, w.safe = c.tenant, 0
	}
	if bytes > w.safe {
		if err := c.stream.Clear(w.mem, w.safe, bytes-w.safe); err != nil {
			return 0, fmt.Errorf("clearing the workspace: %w", err)
		}
		w.safe = bytes
	}
	return w.mem, nil
}

// growWorkspace replaces the block. The old one lives on until this call's commands have
// run, and so have those of all the calls that used it.
func (c *Call) growWorkspace(bytes int) error {
	w := &c.workspace
	size := max(bytes, min(w.bytes+w.bytes/2, w.limit)) // freeing may wait for the whole device, so grow seldom
	mem, err := c.context.Alloc(size)
	if errors.Is(err, device.ErrOutOfMemory) && size > bytes {
		size = bytes
		mem, err = c.context.Alloc(size)
	}
	if err != nil {
		return err
	}
	if w.mem != 0 {
		c.outcome.outgrown = append(c.outcome.outgrown, w.mem)
	}
	w.mem, w.bytes = mem, size
	w.safe, c.outcome.FirstUse = 0, true
	return nil
}
