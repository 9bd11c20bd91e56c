package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	goruntime "runtime"
	"runtime/debug"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/trace"
)

// Config adjusts a runtime. The zero value suits most programs.
type Config struct {
	membership

	// Workers is how many CPU tasks run at once, at most 4,096. The default is GOMAXPROCS.
	Workers int
	// MaxBlocking is how many cpu.Blocking tasks run at once, at most 4,096. The default is 64.
	MaxBlocking int
	// Window is how many unfinished tasks a group holds before Submit waits. The default is 8,192.
	Window int

	// Devices, if not empty, names the only devices or back ends that run tasks:
	// "cpu", "opencl", "cuda", or one device, such as "cuda0". Naming an OpenCL
	// device that is the host's own CPU puts it to work.
	Devices []string
	// Exclude names devices or back ends that run no task. An excluded back end is never loaded.
	Exclude []string

	// Policy decides where tasks run. The default is [sched.Default].
	Policy sched.Policy

	// MemoryLimits caps the bytes of data on a device ("cuda0"), or on each device of a
	// back end ("cuda"). Past its limit, a device evicts what it used least recently.
	// The default is 80% of what is free when the device opens.
	//
	// The limit for "cpu" is the host's budget: by how many bytes of temporaries the running groups together
	// may get ahead of running their tasks one by one. By default each gets 64 MiB, or enough to keep every worker busy.
	MemoryLimits map[string]int

	// CacheDir is where compiled kernels and cost models are kept between runs, or [NoCache].
	// The default is $STARLING_CACHE, or else "starling" in the user's cache folder.
	CacheDir string
	// CacheBytes is the size past which the least recently used kernels are removed. The default is 1 GiB.
	CacheBytes int

	// Trace, if it has a File, records the whole run. The default File is $STARLING_TRACE.
	Trace trace.Options
	// Telemetry reports to the application's own tracing and metrics.
	Telemetry Telemetry

	// Overdue, if not nil, is told of each running task that keeps the tasks of a cancelled group from
	// ending 100 ms later, and again each time that the wait has doubled. The task may be any group's. Overdue may be
	// called on several goroutines at once, and must call neither Wait nor Close. A panic is a warning in the statistics.
	Overdue func(RunningTask)

	// Check finds tasks that do not honour their modes, at a great cost in speed.
	// Each Out starts as 0xFF bytes, which are NaN in a float, or as zeros if it
	// holds pointers. A task that changes an In fails.
	Check bool
}

// membership lets package cluster place a runtime in a job, and no one else.
type membership = engine.Membership

// NoCache is the [Config.CacheDir], or $STARLING_CACHE, that turns the disk cache off.
const NoCache = diskcache.Off

const (
	// maxThreads keeps a runtime below the 10,000 threads at which Go gives up.
	maxThreads         = 4096
	defaultMaxBlocking = 64
	defaultWindow      = 8192
	maxWindow          = 1 << 30
	defaultBudget      = 64 << 20
)

func (c Config) check() (engine.Config, error) {
	for _, limit := range []struct {
		name       string
		value, max int
	}{
		{"Workers", c.Workers, maxThreads}, {"MaxBlocking", c.MaxBlocking, maxThreads},
		{"Window", c.Window, maxWindow}, {"CacheBytes", c.CacheBytes, math.MaxInt},
	} {
		if limit.value < 0 || limit.value > limit.max {
			return engine.Config{}, fmt.Errorf("starling: Config.%s is %d: use 1 to %d, or 0 for the default", limit.name, limit.value, limit.max)
		}
	}
	for _, name := range slices.Concat(c.Devices, c.Exclude, slices.Collect(maps.Keys(c.MemoryLimits))) {
		if err := devices.CheckName(name); err != nil {
			return engine.Config{}, fmt.Errorf("starling: Config: %w", err)
		}
	}
	for name, limit := range c.MemoryLimits {
		if limit < 1 {
			return engine.Config{}, fmt.Errorf("starling: Config.MemoryLimits has %d for %q: give a positive limit", limit, name)
		}
	}
	if c.Policy == nil {
		c.Policy = sched.Default()
	}
	if c.Telemetry.TaskSpans && c.Telemetry.Tracers == nil {
		return engine.Config{}, errors.New("starling: Config.Telemetry has TaskSpans but no Tracers")
	}
	if c.Trace.File == "" {
		c.Trace.File = traceFromEnvironment()
	}
	c.Workers = cmp.Or(c.Workers, goruntime.GOMAXPROCS(0))
	c.MaxBlocking = cmp.Or(c.MaxBlocking, defaultMaxBlocking)
	var overdue func(engine.Running)
	if c.Overdue != nil {
		overdue = func(running engine.Running) { c.Overdue(runningTask(running)) }
	}
	return engine.Config{
		Overdue:       overdue,
		Member:        *engine.MemberOf(&c.membership),
		Trace:         c.Trace,
		Tracers:       c.Telemetry.Tracers,
		Meters:        c.Telemetry.Meters,
		Logger:        c.Telemetry.Logger,
		TaskSpans:     c.Telemetry.TaskSpans,
		ProfileLabels: c.Telemetry.ProfileLabels,
		Policy:        c.Policy,
		MemoryLimits:  maps.Clone(c.MemoryLimits),
		Workers:       c.Workers,
		MaxBlocking:   c.MaxBlocking,
		Budget:        c.budget(),
		Window:        cmp.Or(c.Window, defaultWindow),
		Devices:       slices.Clone(c.Devices),
		Exclude:       slices.Clone(c.Exclude),
		Check:         c.Check,
		Disk:          diskcache.New(c.CacheDir, c.CacheBytes),
		Describe: func(f *engine.Failure) error {
			return &TaskError{Codelet: f.Codelet, Label: f.Label, Device: f.Device, Err: f.Err, Stack: f.Stack, nested: f.Nested}
		},
		Examine: failureOf,
	}, nil
}

// budget needs the other defaults filled in.
func (c Config) budget() engine.Budget {
	// Go's heap grows to twice what is live, and the program needs room too.
	bytes := int(max(1, min(defaultBudget, debug.SetMemoryLimit(-1)/8)))
	items := c.Workers + 2 // one more is being read, and one written
	b := engine.Budget{Bytes: bytes, Share: max(1, bytes/items)}
	if limit := c.MemoryLimits[device.CPU]; limit > 0 {
		b = engine.Budget{Bytes: limit, Share: limit, Divided: true}
	}
	b.Opaque = b.Bytes / (items + c.MaxBlocking)
	return b
}
