//go:build unix

package diskcache

import (
	"io/fs"
	"os"
	"syscall"
)

// readFlags keeps a pipe in an entry's place from blocking the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// isPrivate reports whether only this user can have written a file.
func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}
