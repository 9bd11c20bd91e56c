// Package devices knows which devices a runtime has. It loads each driver, and opens each device, when that is first needed.
package devices

import (
	"cmp"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/support/clock"
)

// ErrClosed reports work that was asked of a closed runtime or group.
var ErrClosed = errors.New("closed")

// Settings configure a set.
type Settings struct {
	// Devices, if not empty, and Exclude hold names that CheckName accepts.
	Devices, Exclude []string
	// OthersShare is the devices that are left to the host's other ranks.
	OthersShare []Identity
	// MemoryLimits is by the name of a device or a back end.
	MemoryLimits map[string]int

	// Check, Disk and Domain are passed on to each device's runner.
	Check  bool
	Disk   *diskcache.Cache
	Domain *coherence.Domain
	// NewExecutor returns the engine's side of a device that is being opened.
	NewExecutor func(*Device) runner.Executor
	// Loaded is told of each driver that has loaded, with its first device.
	Loaded func(device string, start time.Duration)
}

// Set is the devices of one runtime.
type Set struct {
	settings Settings

	mu sync.Mutex
	// backends has a function for each back end, which loads its driver the first time.
	backends map[*device.Backend]func() ([]*Device, error)
	found    []*Device
	// byIndex has the same devices, for readers that take no lock.
	byIndex [coherence.MaxDevices + 1]atomic.Pointer[Device]

	connections connections
}

// NewSet returns a set that has loaded no driver yet.
func NewSet(settings Settings) *Set {
	return &Set{settings: settings, backends: map[*device.Backend]func() ([]*Device, error){}}
}

// Discover returns a back end's devices. It holds no lock while the driver loads, for that can take seconds.
func (s *Set) Discover(backend *device.Backend) ([]*Device, error) {
	s.mu.Lock()
	if s.backends[backend] == nil {
		s.backends[backend] = sync.OnceValues(func() ([]*Device, error) { return s.load(backend) })
	}
	discover := s.backends[backend]
	s.mu.Unlock()
	return discover()
}

func (s *Set) load(backend *device.Backend) ([]*Device, error) {
	start := clock.Now()
	drivers, err := backend.Devices()
	added := s.add(backend.Name, drivers)
	if len(added) > 0 {
		s.settings.Loaded(added[0].Name, start)
	}
	return added, err
}

func (s *Set) add(backend string, drivers []device.Device) []*Device {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := len(s.found)
	ids := identities(backend, drivers)
	for i, driver := range drivers[:min(len(drivers), coherence.MaxDevices-first)] {
		d := &Device{Name: backend + strconv.Itoa(i), Index: first + i + 1, Info: driver.Info(), driver: driver, identity: ids[i]}
		if limit := int64(cmp.Or(s.settings.MemoryLimits[d.Name], s.settings.MemoryLimits[backend])); limit > 0 {
			d.limited = true
			d.Info.Memory = min(d.Info.Memory, limit)
			d.Info.MaxAlloc = min(d.Info.MaxAlloc, limit)
		}
		s.found = append(s.found, d)
		s.byIndex[d.Index].Store(d)
	}
	return s.found[first:]
}

// Open starts a device's runner, unless that is running.
func (s *Set) Open(d *Device) (*runner.Device, error) {
	d.opening.Lock()
	defer d.opening.Unlock()
	if opened := d.runner.Load(); opened != nil {
		return opened, nil
	}
	opened, err := runner.Open(d.driver, runner.Settings{
		Name: d.Name, Index: d.Index, Executor: s.settings.NewExecutor(d), Check: s.settings.Check, Disk: s.settings.Disk,
		Domain: s.settings.Domain, Info: d.Info, Limited: d.limited, Uploads: &d.Uploads, Downloads: &d.Downloads, Pulls: &d.Pulls,
	})
	if err == nil {
		s.connect(d, opened)
	}
	return opened, err
}

// Opened yields the devices that are open, in the order of their indices.
func (s *Set) Opened(yield func(*Device) bool) {
	for index := 1; index < len(s.byIndex); index++ {
		d := s.byIndex[index].Load()
		if d == nil || d.IsOpen() && !yield(d) {
			return
		}
	}
}

// Inspect calls look with what each open device is at work on.
func (s *Set) Inspect(look func(device string, work runner.Work)) {
	for d := range s.Opened {
		d.runner.Load().Inspect(func(work runner.Work) { look(d.Name, work) })
	}
}

// Close closes the devices. No task or build may be left.
func (s *Set) Close() {
	s.unlockAll()
	for d := range s.Opened {
		d.runner.Load().Close()
	}
}
