package driver

import (
	"sync"
	"unsafe" // the driver takes lists and returns statuses through pointers

	"github.com/ebitengine/purego"

	"github.com/starling-go/starling/internal/support/clib"
)

// Link joins objects and libraries. It returns the linker's log, if there is one, beside an error too.
func (c Context) Link(inputs []Program, options string) (Program, string, error) {
	linked, s := c.link(inputs, options, 0)
	var log string
	if linked.id != 0 {
		log, _ = linked.Log() // the status says enough without it
		if s != success {
			linked.Release()
		}
	}
	return linked, log, s.buildErr("clLinkProgram")
}

func (c Context) link(inputs []Program, options string, notify uintptr) (Program, status) {
	defer clib.GuardSignals()()
	ids := make([]uintptr, len(inputs))
	for i, input := range inputs {
		ids[i] = input.id
	}
	var s status
	id := c.call(api.linkProgram, c.id, 1, uintptr(unsafe.Pointer(&c.device)), uintptr(unsafe.Pointer(clib.CString(options))),
		uintptr(len(ids)), uintptr(unsafe.Pointer(unsafe.SliceData(ids))), notify, 0, uintptr(unsafe.Pointer(&s)))
	return Program{c.sibling(id), c.device}, s
}

// failedLink belongs to the one call of FailedLinkLog that holds its lock.
var failedLink struct {
	sync.Mutex
	device uintptr
	log    string
}

// keepLinkLog is made once, because a process may make only so many callbacks.
var keepLinkLog = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(program, _ uintptr) uintptr {
		failedLink.log, _ = Program{object{id: program}, failedLink.device}.Log() // stays empty
		return 0
	})
})

// FailedLinkLog repeats a link that PoCL has refused. PoCL returns no program to
// ask for the log, but shows one to a callback. Other drivers may call back too late.
func (c Context) FailedLinkLog(inputs []Program, options string) string {
	failedLink.Lock()
	defer failedLink.Unlock()
	failedLink.device = c.device
	failedLink.log = ""
	if linked, _ := c.link(inputs, options, keepLinkLog()); linked.id != 0 {
		linked.Release()
	}
	return failedLink.log
}
