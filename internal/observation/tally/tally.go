// Package tally keeps the statistics of a runtime and of each group.
package tally

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/trace"
)

const (
	// maxWarnings bounds a book's memory.
	maxWarnings = 32
	// maxListed is how many rows a book finds without a map: as many as a small request on a device has.
	maxListed = 6
	// maxStriped is how many of a parent's rows get stripes.
	maxStriped = 64
)

type topic uint8

const (
	tasks topic = iota
	link
	builds
	memory
)

type key struct {
	topic         topic
	first, second string
}

// Row is four counters, whose meaning depends on the topic of its key:
//
//	tasks   count, run time, queue time
//	link    copies, bytes
//	builds  hits, build time, builds, loads from disk
//	memory  evictions
type Row struct {
	key    key
	values counters
	// parent is where the parent book counts the same, or nil.
	parent *counters
	// stripes may have more of the counts, in a book that has children.
	stripes *[Stripes]stripe
}

type counters [4]atomic.Int64

// Stripes is how many sets of counters a parent's busiest rows have, so that children on different cores do not meet at one cache line.
const Stripes = 16

type stripe struct {
	counters
	_ [32]byte
}

func (r *Row) add(values [4]int64) {
	for i, v := range values {
		if v == 0 {
			continue
		}
		r.values[i].Add(v)
		if r.parent != nil {
			r.parent[i].Add(v)
		}
	}
}

func (r *Row) sums() (sums [4]int64) {
	for i := range sums {
		sums[i] = r.values[i].Load()
		for j := 0; r.stripes != nil && j < Stripes; j++ {
			sums[i] += r.stripes[j].counters[i].Load()
		}
	}
	return sums
}

// Ran counts n tasks in a row that Book.Tasks or Book.Hits returned.
func (r *Row) Ran(n int, run, queue time.Duration) {
	r.add([4]int64{int64(n), int64(run), int64(queue)})
}

// Book is the statistics of a runtime or a group, safe for concurrent use. The zero value is empty.
type Book struct {
	// Parent, if set before first use, counts all that this book counts, in one of its Stripes. It has no parent itself.
	Parent *Book
	Stripe int
	// Keeper is the engine's group whose book this is, or nil. Its type cannot be named here.
	Keeper any
	// Log, if set before first use, is given every warning.
	Log func(string)

	// first and then rest have count rows, which is raised under mu once a new one is filled in. Readers take
	// no lock, because every group looks its rows up in the runtime's book. Many groups never need rest.
	first Row
	rest  *[maxListed - 1]Row
	count atomic.Int32
	// striped counts the rows that have asked for stripes.
	striped atomic.Int32
	// overflow has, by key, the rows that came after the list was full.
	overflow sync.Map
	mu       sync.Mutex
	warnings []string
}

func compare(a, b *Row) int {
	return cmp.Or(cmp.Compare(a.key.topic, b.key.topic), cmp.Compare(a.key.first, b.key.first), cmp.Compare(a.key.second, b.key.second))
}

func (b *Book) listed(i int) *Row {
	if i == 0 {
		return &b.first
	}
	return &b.rest[i-1]
}

// find returns a listed row, or else nil and the length of the list.
func (b *Book) find(k key) (*Row, int) {
	count := int(b.count.Load())
	for i := range count {
		if row := b.listed(i); row.key == k {
			return row, count
		}
	}
	return nil, count
}

func (b *Book) row(k key) *Row {
	row, count := b.find(k)
	if row == nil && count < maxListed {
		row = b.list(k)
	}
	if row == nil {
		row = b.overflowRow(k)
	}
	return row
}

// list returns a key's listed row, which it adds if need be, or nil if the list is full.
func (b *Book) list(k key) *Row {
	b.mu.Lock()
	defer b.mu.Unlock()
	row, count := b.find(k)
	if row == nil && count < maxListed {
		if count == 1 {
			b.rest = new([maxListed - 1]Row)
		}
		row = b.listed(count)
		b.initRow(row, k)
		b.count.Add(1)
	}
	return row
}

func (b *Book) overflowRow(k key) *Row {
	row, found := b.overflow.Load(k)
	if !found {
		fresh := new(Row)
		b.initRow(fresh, k)
		row, _ = b.overflow.LoadOrStore(k, fresh)
	}
	return row.(*Row)
}

func (b *Book) initRow(row *Row, k key) {
	row.key = k
	if b.Parent == nil {
		if b.striped.Add(1) <= maxStriped {
			row.stripes = new([Stripes]stripe)
		}
		return
	}
	parent := b.Parent.row(k)
	row.parent = &parent.values
	if parent.stripes != nil {
		row.parent = &parent.stripes[b.Stripe].counters
	}
}

// all returns every row, in the order of their keys.
func (b *Book) all() (rows []*Row) {
	for i := range int(b.count.Load()) {
		rows = append(rows, b.listed(i))
	}
	for _, row := range b.overflow.Range {
		rows = append(rows, row.(*Row))
	}
	slices.SortFunc(rows, compare)
	return rows
}

// Tasks returns the row of a codelet on a device.
func (b *Book) Tasks(codelet, device string) *Row { return b.row(key{tasks, codelet, device}) }

// Copied counts one copy between two memories.
func (b *Book) Copied(from, to string, bytes int) {
	b.row(key{link, from, to}).add([4]int64{1, int64(bytes)})
}

// Built counts one compiled program.
func (b *Book) Built(device string, took time.Duration) {
	b.row(key{topic: builds, first: device}).add([4]int64{1: int64(took), 2: 1})
}

// Hits returns the row of the tasks that needed no build of their own.
func (b *Book) Hits(device string) *Row { return b.row(key{topic: builds, first: device}) }

// Loaded counts one program that came from the disk cache.
func (b *Book) Loaded(device string) { b.row(key{topic: builds, first: device}).add([4]int64{3: 1}) }

// Evicted counts a block that was freed to make room.
func (b *Book) Evicted(device string) { b.row(key{topic: memory, first: device}).add([4]int64{1}) }

// Warn records a warning, once.
func (b *Book) Warn(warning string) {
	for ; b != nil; b = b.Parent {
		b.mu.Lock()
		if len(b.warnings) < maxWarnings && !slices.Contains(b.warnings, warning) {
			b.warnings = append(b.warnings, warning)
		}
		b.mu.Unlock()
		if b.Log != nil {
			b.Log(warning)
		}
	}
}

// Snapshot returns the counters that are not zero.
func (b *Book) Snapshot() trace.Stats {
	b.mu.Lock()
	stats := trace.Stats{Warnings: slices.Clone(b.warnings)}
	b.mu.Unlock()
	for _, r := range b.all() {
		k := r.key
		v := r.sums()
		switch {
		case v == [4]int64{}:
		case k.topic == tasks:
			stats.Tasks = append(stats.Tasks, trace.TaskStats{
				Codelet: k.first, Device: k.second, Count: v[0], Run: time.Duration(v[1]), Queue: time.Duration(v[2]),
			})
		case k.topic == link:
			stats.Links = append(stats.Links, trace.LinkStats{From: k.first, To: k.second, Copies: v[0], Bytes: v[1]})
		case k.topic == memory:
			stats.Memories = append(stats.Memories, trace.MemoryStats{Device: k.first, Evictions: v[0]})
		default:
			stats.Builds = append(stats.Builds, trace.BuildStats{
				Device: k.first, Builds: v[2], Time: time.Duration(v[1]), Hits: v[0], Loads: v[3],
			})
		}
	}
	return stats
}
