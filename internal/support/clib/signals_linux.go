package clib

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is the kernel's struct sigaction.
type action struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

const (
	signalCount = 32
	// sigIgnore is SIG_IGN. Below it is SIG_DFL, and above it are the addresses of handlers.
	sigIgnore = 1
	// goFlags are SA_ONSTACK and SA_SIGINFO, which Go sets with every action. NVRTC and LLVM never set both.
	goFlags = 0x08000000 | 0x4
)

// guard has the signal actions from before the first of the guards that are open.
var guard struct {
	sync.Mutex
	holders int
	saved   [signalCount]action
}

// GuardSignals undoes, when restore is called, the signal handlers that C code
// has installed in between. LLVM and NVRTC install handlers that do not run on
// Go's signal stack, after which a nil dereference or Ctrl-C kills the process.
// Guards may overlap. Use one around loading, discovery and every compilation.
func GuardSignals() (restore func()) {
	guard.Lock()
	defer guard.Unlock()
	guard.holders++
	if guard.holders == 1 {
		for signal := 1; signal < signalCount; signal++ {
			sigaction(signal, nil, &guard.saved[signal])
		}
	}
	return restoreSignals
}

func restoreSignals() {
	guard.Lock()
	defer guard.Unlock()
	guard.holders--
	goHandler := guard.saved[unix.SIGSEGV].handler
	for signal := 1; signal < signalCount; signal++ {
		var now action
		sigaction(signal, nil, &now)
		switch {
		case now == guard.saved[signal]:
		case signal == int(unix.SIGFPE):
			// PoCL needs its own handler to survive a kernel's division by zero, and Go checks before it divides.
		case signal == int(unix.SIGPIPE) && now.handler == sigIgnore:
			// Go would end the process for a broken pipe on one of the library's own threads.
		case now.flags&goFlags == goFlags && (now.handler <= sigIgnore || now.handler == goHandler):
			guard.saved[signal] = now // os/signal or the profiler did this
		default:
			sigaction(signal, &guard.saved[signal], nil)
		}
	}
}

// sigaction is the system call. It fails only for a signal that cannot be handled, which is then left alone.
func sigaction(signal int, set, old *action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(action{}.mask), 0, 0)
}
