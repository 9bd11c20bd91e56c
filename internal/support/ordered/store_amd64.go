//go:build !race

package ordered

import "sync/atomic"

// Store sets a word.
//
//go:noescape
func Store(word *atomic.Uint64, value uint64)

// Clear sets a counter to zero.
//
//go:noescape
func Clear(counter *atomic.Int32)
