// Package engine runs tasks: it takes submissions, orders them, hands each ready
// task to a CPU worker or a device, and accounts for its end.
//
// LIFECYCLE.md, beside this file, follows a task from Submit to Wait.
//
// Locks are taken in this order: Group.mu, Runtime.owned, a log's, and then any
// one of the rest. Workers and devices never take the first two.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	goruntime "runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/metric"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/observation/telemetry"
	"github.com/starling-go/starling/internal/scheduling/cores"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/scheduling/placement"
	"github.com/starling-go/starling/internal/support/spin"
	"github.com/starling-go/starling/sched"
	"github.com/starling-go/starling/trace"
)

// Config is a checked runtime.Config with its defaults filled in.
type Config struct {
	Workers, MaxBlocking, Window int
	Devices, Exclude             []string
	Check                        bool
	Disk                         *diskcache.Cache
	MemoryLimits                 map[string]int
	Budget                       Budget
	Policy                       sched.Policy
	Trace                        trace.Options
	Tracers                      oteltrace.TracerProvider
	Meters                       metric.MeterProvider
	// Logger may be nil.
	Logger                   *slog.Logger
	TaskSpans, ProfileLabels bool
	Member                   Member
	// Overdue may be nil.
	Overdue func(Running)
	// Describe turns a failure into the error that users see.
	Describe func(*Failure) error
	// Examine undoes Describe. It returns nil for any other error.
	Examine func(error) *Failure
}

// Runtime is the workers and devices that a set of groups share.
type Runtime struct {
	// Run is the runtime's UUID.
	Run string

	id     uint64
	config Config
	// surplusWorkers is how many more workers there are than cores.
	surplusWorkers int
	// workers run cpu.Func tasks, blocking runs cpu.Blocking tasks, and operations runs Free and the like.
	workers              *cores.Pool
	blocking, operations *cores.BlockingPool
	devices              *devices.Set
	placer               *placement.Placer
	book                 tally.Book
	closed               atomic.Bool
	// shuttingDown refuses new groups, and drained says that Shutdown then found no task left.
	shuttingDown, drained atomic.Bool
	observer              observer

	_ [64]byte
	// owned makes submitters take turns with owned data, which groups share.
	owned spin.Mutex
	_     [64]byte

	domain coherence.Domain
	_      [64]byte

	// turns guards the Turn of every buffer.
	turns sync.Mutex

	// budgets counts the rounds that have one.
	budgets atomic.Int64

	rounds      registry
	leftBehind  leftBehind
	uncollected uncollected
	sweeper     sweeper
	deputies    idleDeputies
	reuploads   reuploads
	// spareWaiters is not the process's, because a channel or timer that is made inside testing/synctest works only there.
	spareWaiters sync.Pool
	// gpuWaiters counts those who spin or sleep for a round that uses a GPU.
	gpuWaiters         atomic.Int32
	goroutines, sweeps sync.WaitGroup
	closing            sync.Once
}

// maxOperations bounds the goroutines for operations. They run no code of the user's, so none is held for long.
const maxOperations = 1024

var errRuntimeClosed = fmt.Errorf("the runtime is %w: Close it after its last use", devices.ErrClosed)

// New starts a runtime's CPU workers.
func New(config Config) (*Runtime, error) {
	rt := &Runtime{Run: cmp.Or(config.Member.Run, uuid.NewString()), id: lastID.Add(1), config: config}
	rt.surplusWorkers = max(0, config.Workers-goruntime.GOMAXPROCS(0))
	rt.book.Log = telemetry.NewLog(config.Logger, rt.Run)
	if err := rt.startObserver(); err != nil {
		return nil, err
	}
	rt.domain.Watcher = &rt.observer
	rt.devices = devices.NewSet(devices.Settings{
		Devices: config.Devices, Exclude: config.Exclude, MemoryLimits: config.MemoryLimits,
		OthersShare: config.Member.OthersShare, Check: config.Check, Disk: config.Disk, Domain: &rt.domain,
		NewExecutor: func(d *devices.Device) runner.Executor { return newDeviceExecutor(rt, d) },
		Loaded: func(device string, start time.Duration) {
			rt.observer.built(nil, device, "(loading the driver)", false, nil, start)
		},
	})
	placing := placement.Settings{
		Devices: rt.devices, Workers: config.Workers, Policy: config.Policy,
		Resume: rt.dispatch, Built: rt.observer.built, Warn: rt.book.Warn,
	}
	if !config.Check { // which slows every task, and so would spoil the saved models
		placing.Disk = config.Disk
	}
	rt.placer = placement.New(placing)
	rt.blocking, rt.operations = rt.newBlockingPool(config.MaxBlocking), rt.newBlockingPool(maxOperations)
	rt.workers = rt.newWorkers()
	return rt, nil
}

// Stats returns the counters of all groups.
func (rt *Runtime) Stats() trace.Stats { return rt.rounds.currentCounts().into(rt.book.Snapshot()) }

// Prepare opens the devices that would run a codelet, and builds its kernels for them.
func (rt *Runtime) Prepare(ctx context.Context, c *spec.Codelet, selector string) (built []kernel.Report, _ error) {
	var failures []error
	failed := func(device string, err error) { failures = append(failures, rt.describe(c.Name, "", device, err)) }
	switch {
	case ctx == nil:
		failed("", errNilContext)
	case rt.closed.Load():
		failed("", rt.whyClosed())
	case c.Err != nil:
		failed("", c.Err)
	default:
		plan := rt.placer.Plan(c, selector)
		err := plan.Err
		if err == nil {
			built, err = plan.Prepare(ctx, &rt.book, failed)
		}
		if err != nil {
			failed("", err)
		}
	}
	return built, errors.Join(failures...)
}

// Devices describes where a codelet can run, and why not elsewhere.
func (rt *Runtime) Devices(c *spec.Codelet) []placement.Listing { return rt.placer.List(c) }

// Close cancels and drains every group, and then stops the workers and devices.
func (rt *Runtime) Close() (err error) {
	caller := callingExecutor()
	if caller.within(rt) {
		return errOwnTask
	}
	if caller != nil {
		caller.block()
		defer caller.unblock()
	}
	rt.closing.Do(func() {
		rt.closed.Store(true)
		live := rt.rounds.all()
		for _, r := range live {
			r.interrupt()
		}
		for _, r := range live {
			r.group.drain(r)
		}
		rt.sweeps.Wait()
		rt.leftBehind.unfinished.Wait()
		rt.domain.Drain()
		rt.placer.Close()
		rt.devices.Close()
		rt.workers.Close()
		rt.deputies.close()
		rt.goroutines.Wait()
		rt.observer.metrics.Close()
		err = join(rt.uncollected.report(rt), rt.StopTrace())
	})
	return err
}
