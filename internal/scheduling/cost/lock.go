package cost

import (
	"errors"
	"os"
	"time"
)

const (
	// lockPatience keeps a stopped process from holding up another's Close for good.
	lockPatience = 5 * time.Second
	lockPoll     = 2 * time.Millisecond
)

// locked runs work while no other writer does. The system frees the lock of a process that dies.
func (f *File) locked(work func() error) error {
	lock, err := os.OpenFile(f.path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // nothing was written
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); time.Sleep(lockPoll) {
		if unlock, busy := tryLock(lock); !busy {
			defer unlock()
			return work()
		}
	}
	return errors.New("another process holds " + lock.Name())
}
