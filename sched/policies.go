package sched

import "time"

// Default returns the policy of a runtime that is given none. CPU workers steal
// from each other, and a task that has a choice goes where it should finish first.
// A slower place must win by a margin, because all that depends on the task waits
// for it, and a queue's length is less certain than a run's.
func Default() Policy { return balanced{} }

// Eager returns a policy in which each free worker or device takes the oldest task
// that it can run, whatever the priorities and costs.
func Eager() Policy { return eager{} }

// Priority is [Eager], but takes the task of the highest priority.
func Priority() Policy { return prioritized{} }

// WorkStealing returns a policy that queues each task where its inputs are, and
// lets idle workers and devices steal. It ignores run times. StarPU calls it lws.
func WorkStealing() Policy { return stealing{} }

// EarliestFinish returns a policy that gives each task to the place that should finish it
// first, counting queues and copies, where it waits by priority. StarPU calls it dmdas.
func EarliestFinish() Policy { return earliest{} }

// Each built-in policy is a type of its own, so that the runtime can tell it from a user's, which it calls with more care.
type (
	balanced    struct{}
	eager       struct{}
	prioritized struct{}
	stealing    struct{}
	earliest    struct{}
)

func (eager) Place(*Task) Decision { return Decision{Place: Anywhere} }

func (prioritized) Place(t *Task) Decision { return Decision{Place: Anywhere, Priority: t.Priority} }

func (earliest) Place(t *Task) Decision {
	return Decision{Place: least(t.Places, Place.Finish), Priority: t.Priority}
}

// margin is how many times a place is charged for the work that it does, beyond once.
const margin = 3

func (balanced) Place(t *Task) Decision {
	charge := func(p Place) time.Duration { return p.Finish() + margin*(p.Copy+p.Run) }
	return Decision{Place: least(t.Places, charge), Priority: t.Priority, Local: true}
}

func (stealing) Place(t *Task) Decision {
	d := Decision{Place: least(t.Places, func(p Place) time.Duration { return p.Copy }), Priority: t.Priority, Local: true}
	home := t.Places[d.Place]
	for i, thief := range t.Places {
		// A theft that takes longer than the wait would only make data bounce.
		d.Stealable = d.Stealable || i != d.Place && thief.Copy-home.Copy <= home.Wait
	}
	return d
}

// least returns the index of the first place with the lowest cost.
func least(places []Place, cost func(Place) time.Duration) (best int) {
	for i := range places {
		if cost(places[i]) < cost(places[best]) {
			best = i
		}
	}
	return best
}
