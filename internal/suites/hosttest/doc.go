// Package hosttest holds only tests: that Starling is a good guest in its process,
// with each driver. They use the public API, in child processes, on Linux.
package hosttest
