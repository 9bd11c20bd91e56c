package device

import "time"

// Variant is a kernel's padded variant, which may be launched with more work-items than its range has.
// It is built in the background when a range first wants it, so other kernels never pay for one.
type Variant[K any] struct {
	started time.Time
	// done is closed once Kernel and Err are set.
	done   chan struct{}
	Kernel K
	// Err completes a sentence about why the kernel has no variant.
	Err error
}

// BuildVariant starts build on a goroutine of its own.
func BuildVariant[K any](build func() (K, error)) *Variant[K] {
	v := &Variant[K]{started: time.Now(), done: make(chan struct{})}
	go func() {
		defer close(v.done)
		v.Kernel, v.Err = build()
	}()
	return v
}

// Wait returns once the build has ended.
func (v *Variant[K]) Wait() { <-v.done }

const (
	// minAwaited is the fewest cramped groups that are worth waiting for a variant.
	minAwaited = 8 * ManyGroups
	// firstWait is how long a build may hold up the launcher, for all of a kernel's launches together.
	firstWait = 100 * time.Millisecond
	// groupTime is about how long a GPU takes to start a group.
	groupTime = time.Nanosecond
)

// Ready reports whether the build has ended. A launch that would otherwise run in many cramped groups first waits
// for that: until firstWait has passed, or else for as long as it would run, so that slow launches do not pile up.
func (v *Variant[K]) Ready(crampedGroups int) bool {
	select {
	case <-v.done:
		return true
	default:
	}
	if crampedGroups < minAwaited {
		return false
	}
	select {
	case <-v.done:
		return true
	case <-time.After(max(firstWait-time.Since(v.started), min(firstWait, time.Duration(crampedGroups)*groupTime))):
		return false
	}
}
