package engine

import (
	"sync"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/scratch"
)

// desk is what a round's submitters work with, under Group.mu. Names and contexts keep a round reachable long
// after its end, so it cannot be recycled, but its desk is. That spares a small round half of its memory, and the growing of its lists.
type desk struct {
	// issuer names the tasks, until the log has the length renewAt.
	issuer  *Issuer
	renewAt uint64
	// holdsOwned says that the submitter has locked Runtime.owned too.
	holdsOwned bool
	// offloads says that some task may go to a device.
	offloads bool
	// overfull is the data that is about to have views forgotten, and thinned the owned data that has in this round.
	overfull []*datum
	thinned  map[*datum]bool
	deskLists

	alsoLent    map[*access.Handle]*datum // lent data whose handle points to another round
	temporaries temporaries
	budget      *budget // nil until some data needs a lease
	replays     replayStorage
	openings    []opening
	reductions  []*reduction // every one that is open
	// retracted and spoiled are nil unless a Write has been refused for its slice.
	retracted map[*coherence.Mark]bool
	spoiled   map[*datum]*box.Map[*coherence.Mark]
	// These are for a nested round that uses data from outside: see scope_data.go.
	inherited     map[*argument]*inheritance
	readsResident bool
	cycleWatch    *cycleWatch
}

// deskLists keep their storage from one round to the next.
type deskLists struct {
	calls    []*call
	borrowed []*datum
	slots    []spec.Slot
	views    []*view
	ready    []*graph.Task
	// seats is the storage of round.contexts.
	seats []*contextHeader
}

var spareDesks = sync.Pool{New: func() any {
	return &desk{deskLists: deskLists{slots: scratch.List[spec.Slot](), views: scratch.List[*view](), ready: scratch.List[*graph.Task]()}}
}}

func (d *desk) recycle() {
	*d = desk{deskLists: deskLists{
		calls: emptied(d.calls), borrowed: emptied(d.borrowed), slots: emptied(d.slots),
		views: emptied(d.views), ready: emptied(d.ready), seats: emptied(d.seats),
	}}
	spareDesks.Put(d)
}

// maxKeptList bounds what every later round has to clear.
const maxKeptList = 64

// emptied returns a list's storage, which then refers to nothing, or new storage if that is large.
func emptied[T any](list []T) []T {
	if cap(list) > maxKeptList {
		return scratch.List[T]()
	}
	clear(list[:cap(list)])
	return list[:0]
}
