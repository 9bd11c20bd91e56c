package cost

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockTimeout keeps a stopped process from holding up another's Close for good.
	lockTimeout = 5 * time.Second
	lockRetry   = 2 * time.Millisecond
)

// withLock runs work while it holds the file's lock. The system frees the lock of a process that dies.
func (f *File) withLock(work func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	// NFS gives an exclusive lock only on a file that is open for writing.
	lock := flock.New(f.path+".lock", flock.SetFlag(os.O_RDWR|os.O_CREATE), flock.SetPermissions(0o600))
	_, err := lock.TryLockContext(ctx, lockRetry)
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("another process holds " + lock.Path())
	}
	if err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // work's result stands either way
	return work()
}
