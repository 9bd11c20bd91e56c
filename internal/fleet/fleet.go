// Package fleet knows a runtime's devices: which exist, which can run a codelet,
// and which would finish a task first. It discovers, opens and builds on demand.
package fleet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/clock"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/cost"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/diskcache"
	"github.com/starling-go/starling/internal/graph"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/tally"
	"github.com/starling-go/starling/sched"
)

var validName = regexp.MustCompile(`^(cpu|(opencl|cuda)(0|[1-9][0-9]*)?)$`)

// CheckName reports a string that can name neither a back end nor a device.
func CheckName(name string) error {
	if validName.MatchString(name) {
		return nil
	}
	return fmt.Errorf(`%q names no device: use "cpu", "opencl" or "cuda", or a name such as "cuda0"`, name)
}

// Settings configure a fleet.
type Settings struct {
	// Devices, if not empty, and Exclude hold names that CheckName accepts.
	Devices, Exclude []string
	Workers          int
	// The HostRanks processes on the host share out its devices.
	HostRank, HostRanks int
	Check               bool
	Disk                *diskcache.Cache
	Domain              *coherence.Domain
	// MemoryLimits is by the name of a device or a back end.
	MemoryLimits map[string]int
	Policy       sched.Policy
	// NewOwner returns the owner of a device's jobs.
	NewOwner func(*Device) pipeline.Owner
	// Changed is called when a task that Choose told to wait should ask again.
	Changed func()
	// Built is told of each build that has ended, and of each driver that has loaded, for which there is no book.
	Built func(book *tally.Book, device, codelet string, compiled bool, err error, start time.Duration)
	// Seated gives back a task that Choose has queued, which should ask again.
	Seated func(*graph.Task)
	// Warn takes the warnings that are no group's.
	Warn func(string)
}

// Fleet is the devices of one runtime.
type Fleet struct {
	settings Settings
	cpuOnly  *Plan
	archive  archive
	// hinted is what codelets with a hint achieve on a core.
	hinted cost.Model
	// byDefault says that the policy is sched.Default, whose answer is known where there is no choice.
	byDefault bool
	// builtIn says that it is any of package sched's, which always return.
	builtIn  bool
	load     load
	lobby    lobby
	reminder reminder

	mu       sync.Mutex
	backends map[*device.Backend]func() ([]*Device, error)
	// codelets has those that the fleet knows, and forgotten those that have become unreachable since.
	codelets  map[*remains]struct{}
	forgotten []*remains
	devices   []*Device
	closed    bool
	builders  sync.WaitGroup

	wiring wiring

	byIndex [coherence.MaxDevices + 1]atomic.Pointer[Device]
}

// Device is one OpenCL or CUDA device.
type Device struct {
	Name string
	// Index is that of its memory.
	Index int
	// Info has the configured limit, if there is one, as its sizes.
	Info    device.Info
	limited bool

	driver   device.Device
	opening  sync.Mutex
	pipeline atomic.Pointer[pipeline.Device]
	load     load

	uploads, downloads, pulls cost.Link
	// hinted is what codelets with a hint achieve here.
	hinted cost.Model
}

// New returns a fleet that has loaded no driver yet.
func New(settings Settings) *Fleet {
	f := &Fleet{settings: settings, backends: map[*device.Backend]func() ([]*Device, error){}, codelets: map[*remains]struct{}{}}
	if !settings.Check { // which slows every task
		f.archive.file, f.archive.warn = cost.Beside(settings.Disk), settings.Warn
	}
	builtIns := []sched.Policy{sched.Default(), sched.Eager(), sched.Priority(), sched.WorkStealing(), sched.EarliestFinish()}
	f.builtIn = slices.Contains(builtIns, settings.Policy)
	if f.byDefault = settings.Policy == sched.Default(); f.byDefault && f.excluded(device.CPU, device.CPU) == nil {
		f.cpuOnly = &Plan{fleet: f}
	}
	return f
}

// excluded returns why the configuration rules a device out, or nil. With an
// empty name it asks whether all of a back end's devices are ruled out.
func (f *Fleet) excluded(backend, name string) error {
	allows := func(entry string) bool { return selects(entry, backend, name) }
	switch s := f.settings; {
	case slices.Contains(s.Exclude, backend) || slices.Contains(s.Exclude, name):
		return errExcluded
	case len(s.Devices) > 0 && !slices.ContainsFunc(s.Devices, allows):
		return errUnlisted
	}
	return nil
}

// othersShare returns why a device is left to the host's other ranks, or nil. With fewer devices than ranks, several share each.
func (f *Fleet) othersShare(index, devices int) error {
	s := f.settings
	if n := min(s.HostRanks, devices); len(s.Devices) == 0 && n > 1 && index%n != s.HostRank%n {
		return errOthersShare
	}
	return nil
}

// selects reports whether a selector matches a device or, if name is empty, might match one of a back end's.
func selects(selector, backend, name string) bool {
	return selector == "" || selector == backend || selector == name ||
		name == "" && len(selector) > len(backend) && selector[:len(backend)] == backend
}

// discover loads a driver once. It holds no lock meanwhile, for that can take seconds.
func (f *Fleet) discover(backend *device.Backend) ([]*Device, error) {
	f.mu.Lock()
	if f.backends[backend] == nil {
		f.backends[backend] = sync.OnceValues(func() ([]*Device, error) {
			start := clock.Now()
			drivers, err := backend.Devices()
			devices := f.enlist(backend.Name, drivers)
			if len(devices) > 0 {
				f.settings.Built(nil, devices[0].Name, "(loading the driver)", false, nil, start)
			}
			return devices, err
		})
	}
	found := f.backends[backend]
	f.mu.Unlock()
	return found()
}

func (f *Fleet) enlist(backend string, drivers []device.Device) []*Device {
	f.mu.Lock()
	defer f.mu.Unlock()
	first := len(f.devices)
	for i, driver := range drivers[:min(len(drivers), coherence.MaxDevices-first)] {
		d := &Device{Name: backend + strconv.Itoa(i), Index: first + i + 1, Info: driver.Info(), driver: driver}
		if limit := int64(cmp.Or(f.settings.MemoryLimits[d.Name], f.settings.MemoryLimits[backend])); limit > 0 {
			d.limited, d.Info.Memory, d.Info.MaxAlloc = true, min(d.Info.Memory, limit), min(d.Info.MaxAlloc, limit)
		}
		f.devices = append(f.devices, d)
		f.byIndex[d.Index].Store(d)
	}
	return f.devices[first:]
}

// Submit queues a job on a device that Choose has chosen. from is the device whose launcher is calling, or nil.
func (d *Device) Submit(job *pipeline.Job, from *Device) { d.pipeline.Load().Submit(job, from == d) }

func (d *Device) lost() error {
	if opened := d.pipeline.Load(); opened != nil {
		return opened.Lost()
	}
	return nil
}

// Inspect calls look with what each open device is at work on.
func (f *Fleet) Inspect(look func(device string, work pipeline.Work)) {
	for i := range f.byIndex {
		if d := f.byIndex[i].Load(); d != nil && d.pipeline.Load() != nil {
			d.pipeline.Load().Inspect(func(work pipeline.Work) { look(d.Name, work) })
		}
	}
}

// Close waits for the builds under way, closes the devices and saves the models. No task may be left.
func (f *Fleet) Close() {
	f.mu.Lock()
	f.closed = true
	devices := f.devices
	f.mu.Unlock()
	f.builders.Wait()
	f.leaveCodelets()
	f.reminder.close()
	f.unlockAll()
	for _, d := range devices {
		if opened := d.pipeline.Load(); opened != nil {
			opened.Close()
		}
	}
	f.archive.save()
}
