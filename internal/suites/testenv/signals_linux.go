package testenv

import (
	"unsafe" // only the raw system call shows whose handler is installed

	"golang.org/x/sys/unix"
)

// Actions has the kernel's struct sigaction for each standard signal.
type Actions [32]struct{ handler, flags, restorer, mask uint64 }

// SignalActions returns what the process would now do with each signal.
func SignalActions() (all Actions) {
	for signal := 1; signal < len(all); signal++ {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(&all[signal])), 8, 0, 0) // asking cannot fail
	}
	return all
}

// Changed lists the signals whose action is no longer a's. The code that a handler returns
// through does not count: libc puts in its own when a library restores an action.
func (a Actions) Changed() (signals []unix.Signal) {
	for signal, now := range SignalActions() {
		now.restorer = a[signal].restorer
		if now != a[signal] {
			signals = append(signals, unix.Signal(signal))
		}
	}
	return signals
}
