//go:build (!unix && !windows) || aix

package cost

import "os"

// tryLock has no lock to take here, so of two saves at the same instant one may be lost.
func tryLock(*os.File) (unlock func(), busy bool) { return func() {}, false }
