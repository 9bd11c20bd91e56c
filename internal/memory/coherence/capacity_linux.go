package coherence

import (
	"math"
	"sync"
	"syscall"
)

// hostCapacity returns the size above which the system refuses an allocation.
var hostCapacity = sync.OnceValue(func() uint64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return math.MaxUint64
	}
	return (uint64(info.Totalram) + uint64(info.Totalswap)) * uint64(info.Unit) //nolint:unconvert // 32 bits wide on some systems
})
