//go:build !unix

package diskcache

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// isPrivate trusts the folder's permissions, which a file inherits on these systems.
func isPrivate(fs.FileInfo) bool { return true }
