//go:build !race

package ordered

import "sync/atomic"

// Store sets a word.
//
//go:noescape
func Store(word *atomic.Uint64, value uint64)
