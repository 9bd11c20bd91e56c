package spin

import (
	"runtime"
	"sync"
	"time"
)

// lockTime is longer than a Mutex is usually held, and shorter than a sleep and a waking.
const lockTime = 20 * time.Microsecond

// Mutex is for short holds that a goroutine with a locked thread contends for. A sync.Mutex
// would put that thread to sleep after a fraction of a microsecond. The zero value is unlocked.
type Mutex struct{ sync.Mutex }

// Lock spins for a while before it sleeps.
func (m *Mutex) Lock() {
	if !m.TryLock() {
		m.lockContended()
	}
}

func (m *Mutex) lockContended() {
	if !manyCores || !Until(lockTime, m.TryLock) {
		m.Mutex.Lock()
	}
}

// manyCores says that whoever holds a lock can be running meanwhile.
var manyCores = runtime.NumCPU() > 1
