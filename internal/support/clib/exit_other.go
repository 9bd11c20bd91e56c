//go:build !linux

package clib

// RunExitHandlers does nothing here.
func RunExitHandlers(Func) {}
