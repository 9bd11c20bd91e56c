package device

import (
	"errors"
	"sync"
)

// ErrGateClosed is the error of a copy whose Gate would not let it in.
var ErrGateClosed = errors.New("the slice has been handed back")

// Gate guards host memory that its owner may take back while copies from it are still queued. The zero value is open, and so is nil.
type Gate struct {
	mu     sync.RWMutex
	closed bool
}

// Enter reports whether the memory may be read. If so, it stays readable until Leave, which any goroutine may call.
func (g *Gate) Enter() bool {
	if g == nil {
		return true
	}
	if !g.mu.TryRLock() { // Close is waiting, perhaps for the caller's own earlier copy
		return false
	}
	if g.closed {
		g.mu.RUnlock()
		return false
	}
	return true
}

// Leave undoes a successful Enter.
func (g *Gate) Leave() {
	if g != nil {
		g.mu.RUnlock()
	}
}

// Close returns when nothing reads the memory, or ever will.
func (g *Gate) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
}
