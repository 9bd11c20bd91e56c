//go:build !linux

package clib

// GuardSignals does nothing here: the drivers known to replace handlers are Linux's.
func GuardSignals() (restore func()) { return func() {} }
