//go:build race || !amd64

package ordered

import "sync/atomic"

// Store sets a word. The race detector must see it, and other processors have no cheaper way.
func Store(word *atomic.Uint64, value uint64) { word.Store(value) }

// Clear sets a counter to zero.
func Clear(counter *atomic.Int32) { counter.Store(0) }
