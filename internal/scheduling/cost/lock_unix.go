//go:build unix && !aix

package cost

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// tryLock goes ahead without the lock on a file system that has none.
func tryLock(file *os.File) (unlock func(), busy bool) {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	unlock = func() { _ = unix.Flock(int(file.Fd()), unix.LOCK_UN) } // closing it unlocks too
	return unlock, errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR)
}
