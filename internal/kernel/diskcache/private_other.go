//go:build !unix

package diskcache

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// private trusts the folder's permissions, which a file inherits here.
func private(fs.FileInfo) bool { return true }
