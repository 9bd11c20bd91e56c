// Package cluster runs one flow of tasks across the ranks of an MPI job.
//
// Every rank runs the same program, and does the same things to the cluster in the same order:
// it makes the same data, and submits the same tasks to groups from [Cluster.Group]. Each task runs on
// the rank that owns what it writes, and Starling sends it what it reads. Codelets do not change.
//
// Open MPI or MPICH is loaded at run time. Without a launcher, the program is one rank.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/starling-go/starling/internal/cluster/flow"
	"github.com/starling-go/starling/internal/cluster/transport"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/runtime"
)

// ErrAbandoned means that the ranks submitted different flows, or that one was cancelled or closed a
// group without waiting for its tasks. Every rank gets it, and from then on the cluster can only be closed.
var ErrAbandoned = transport.ErrAbandoned

// RankError is the failures of another rank, in its words.
type RankError struct {
	_ struct{}
	// Rank is where tasks failed.
	Rank int
	// Message is the text of that rank's error, which errors.Is and errors.As cannot see into.
	Message string
}

// Error names the rank.
func (e *RankError) Error() string { return fmt.Sprintf("rank %d: %s", e.Rank, e.Message) }

// Cluster is this process's part in a job.
type Cluster struct {
	_         [0]func()
	rt        *runtime.Runtime
	flow      *flow.Flow
	transport *transport.Transport
	closing   sync.Once
}

// Join starts this rank's runtime. Every rank must call it, and it waits for them.
// If ctx ends first the job is abandoned, and the process should exit with a failure.
// ctx has no effect once Join has returned.
//
// If a launcher has started several ranks, Join joins them all or fails.
// It initialises MPI, which a process can do only once, unless the application has, with
// MPI_THREAD_MULTIPLE. The ranks on one host share out its cores, unless config sets
// Workers, and its devices, unless config sets Devices. To do so they load the
// drivers of the back ends that the program imports, apart from those in config's Exclude.
func Join(ctx context.Context, config runtime.Config) (*Cluster, error) {
	if ctx == nil {
		return nil, errors.New("starling: Join needs a context: pass context.Background() if there is no other")
	}
	c, cores := new(Cluster), allowedCores()
	var err error
	c.transport, err = transport.Start(ctx, func(ranks int) []byte {
		var view devices.View
		if ranks > 1 && len(config.Devices) == 0 {
			view = devices.Survey(device.Linked, config.Exclude)
		}
		return slices.Concat(cores, view.Encode())
	})
	if err != nil {
		return nil, fmt.Errorf("starling: %w", err)
	}
	if t := c.transport; t != nil {
		var (
			coreSets [][]byte
			views    []devices.View
		)
		for _, neighbour := range t.Neighbours {
			coreSets = append(coreSets, neighbour[:len(cores)])
			views = append(views, devices.DecodeView(neighbour[len(cores):]))
		}
		*engine.MemberOf(&config) = engine.Member{Run: t.Run, Rank: t.Rank, Ranks: t.Size, OthersShare: devices.OthersShare(views, t.Local)}
		if config.Workers == 0 {
			config.Workers = shareOfCores(cores, coreSets)
		}
	}
	c.flow = flow.New(c.transport)
	c.flow.Describe = func(e flow.RankError) error { return &RankError{Rank: e.Rank, Message: e.Message} }
	c.rt, err = runtime.New(config)
	if err != nil {
		if c.transport != nil {
			c.transport.Abort(fmt.Errorf("rank %d could not start: %w", c.Rank(), err))
			c.transport.Close()
		}
		return nil, err
	}
	return c, nil
}

// joined reports whether c came from Join. It is false for nil and the zero value, whose groups report that.
func (c *Cluster) joined() bool { return c != nil && c.flow != nil }

// Rank returns this process's rank, counted from 0.
func (c *Cluster) Rank() int {
	if !c.joined() {
		return 0
	}
	return c.flow.Rank
}

// Size returns the number of ranks.
func (c *Cluster) Size() int {
	if !c.joined() {
		return 1
	}
	return c.flow.Size
}

// Library describes the MPI in use. It is empty if there is none.
func (c *Cluster) Library() string {
	if !c.joined() || c.transport == nil {
		return ""
	}
	return c.transport.Library
}

// Runtime returns this rank's runtime, for Prepare, Stats, tracing, and groups that are this rank's alone.
func (c *Cluster) Runtime() *runtime.Runtime {
	if !c.joined() {
		return nil
	}
	return c.rt
}

// Group opens a group that spans the ranks, for package runtime's Submit and its other operations.
//
// Wait waits for every rank, and reports the failures of all: the others' as a *[RankError]. Err reports
// no failure, so that all ranks submit alike. Read gives the data to every rank, and Write takes the
// owner's slice. Data that was not made by [New] may only be read, and is then each rank's own.
func (c *Cluster) Group(ctx context.Context, options ...runtime.GroupOption) *runtime.Group {
	if !c.joined() {
		return c.Runtime().Group(ctx, options...)
	}
	local := (*engine.Group)(c.rt.Group(ctx, options...))
	return (*runtime.Group)(engine.Delegated(c.flow.Group(ctx, local)))
}

// Close closes the runtime, waits for every rank to do so, and finalises MPI if Join initialised it.
func (c *Cluster) Close() (err error) {
	if !c.joined() {
		return nil
	}
	c.closing.Do(func() {
		c.flow.Interrupt()
		err = c.rt.Close()
		if c.transport != nil {
			c.transport.Close()
		}
	})
	return err
}
