package cost

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// tryLock goes ahead without the lock on a file system that has none.
func tryLock(file *os.File) (unlock func(), busy bool) {
	handle := windows.Handle(file.Fd())
	err := windows.LockFileEx(handle, windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, new(windows.Overlapped))
	unlock = func() { _ = windows.UnlockFileEx(handle, 0, 1, 0, new(windows.Overlapped)) } // closing it unlocks too
	return unlock, errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
