// Package engine runs tasks: it takes submissions, orders them, hands each ready
// task to a CPU worker or a device, and accounts for its end.
//
// A task's path reads through submit.go, collect.go and publish.go, then executor.go on the CPU, or
// placement.go and owner.go on a device.
//
// Locks are taken in this order: Group.mu, Runtime.owned, a log's, and then any
// one of the rest. Workers and devices never take the first two.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/metric"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/coherence"
	"github.com/starling-go/starling/internal/cores"
	"github.com/starling-go/starling/internal/diskcache"
	"github.com/starling-go/starling/internal/fleet"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/spec"
	"github.com/starling-go/starling/internal/tally"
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
	Policy                       sched.Policy
	Trace                        trace.Options
	Tracers                      oteltrace.TracerProvider
	Meters                       metric.MeterProvider
	TaskSpans, ProfileLabels     bool
	Member                       Member
	// Overdue may be nil.
	Overdue func(Running)
	// Describe turns a failure into the error that users see.
	Describe func(*Failure) error
}

// Runtime is the workers and devices that a set of groups share.
type Runtime struct {
	// Run is its UUID.
	Run string

	id     uint64
	config Config
	pool   *cores.Pool
	// sideline is for cpu.Blocking tasks, and operations for Read, Write and the like.
	sideline, operations *cores.Sideline
	fleet                *fleet.Fleet
	book                 tally.Book
	closed               atomic.Bool
	observer             observer

	_ [64]byte
	// owned makes submitters take turns with owned data, which groups share.
	owned sync.Mutex
	_     [64]byte

	domain coherence.Domain
	_      [64]byte

	// turns guards the Turn of every buffer.
	turns sync.Mutex

	rounds      registry
	parking     parking
	leftBehind  leftBehind
	uncollected uncollected
	sweeper     sweeper
	// spareStalls is not the process's, because a channel or timer that is made inside testing/synctest works only there.
	spareStalls        sync.Pool
	goroutines, sweeps sync.WaitGroup
	closing            sync.Once
}

// maxOperations bounds the goroutines for operations. They run no code of the user's, so none is held for long.
const maxOperations = 1024

var errRuntimeClosed = fmt.Errorf("the runtime is %w: Close it after its last use", fleet.ErrClosed)

// New starts a runtime's CPU workers.
func New(config Config) (*Runtime, error) {
	rt := &Runtime{Run: cmp.Or(config.Member.Run, uuid.NewString()), id: lastID.Add(1), config: config}
	if err := rt.startObserver(); err != nil {
		return nil, err
	}
	rt.domain.Watcher = &rt.observer
	rt.fleet = fleet.New(fleet.Settings{
		Devices: config.Devices, Exclude: config.Exclude, Workers: config.Workers, Check: config.Check, Disk: config.Disk,
		Domain: &rt.domain, MemoryLimits: config.MemoryLimits, Policy: config.Policy,
		HostRank: config.Member.HostRank, HostRanks: config.Member.HostRanks,
		NewOwner: func(d *fleet.Device) pipeline.Owner { return newOwner(rt, d) },
		Changed:  rt.unpark,
		Seated:   rt.dispatch,
		Built:    rt.observer.built,
		Warn:     rt.book.Warn,
	})
	rt.sideline, rt.operations = rt.newSideline(config.MaxBlocking), rt.newSideline(maxOperations)
	rt.pool = cores.NewPool(config.Workers, func(w *cores.Worker) { newExecutor(rt, w).start(nil, nil) })
	return rt, nil
}

// Stats returns the counters of all groups.
func (rt *Runtime) Stats() trace.Stats { return rt.book.Snapshot() }

// Prepare opens the devices that would run a codelet, and builds its kernels for them.
func (rt *Runtime) Prepare(ctx context.Context, c *spec.Codelet, selector string) (built []kernel.Report, _ error) {
	var failures []error
	failed := func(device string, err error) { failures = append(failures, rt.describe(c.Name, "", device, err)) }
	switch {
	case ctx == nil:
		failed("", errNilContext)
	case rt.closed.Load():
		failed("", errRuntimeClosed)
	case c.Err != nil:
		failed("", c.Err)
	default:
		plan := rt.fleet.Plan(c, selector)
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
func (rt *Runtime) Devices(c *spec.Codelet) []fleet.Listing { return rt.fleet.List(c) }

// Close cancels and drains every group, and then stops the workers and devices.
func (rt *Runtime) Close() (err error) {
	caller := callingExecutor()
	if caller.within(rt) {
		return errors.New("starling: a task cannot close its own runtime, which would wait for it")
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
		rt.unpark()
		for _, r := range live {
			r.group.drain(r)
		}
		rt.sweeps.Wait()
		rt.leftBehind.unfinished.Wait()
		rt.domain.Settle()
		rt.fleet.Close()
		rt.pool.Close()
		rt.goroutines.Wait()
		rt.observer.metrics.Close()
		err = join(rt.uncollected.report(), rt.StopTrace())
	})
	return err
}
