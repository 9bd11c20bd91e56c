package diagnose

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// repetition is the uploads of one name's data to one device, some of which may have brought what an earlier one had.
type repetition struct {
	name, device string
	// most is how often any one piece went with the same contents. times counts the uploads, whatever their contents,
	// and repeats those that brought nothing new. In both, the pieces of one handle that each went once count as one.
	most, times, repeats int
	bytes                int64
	wholes               map[int32]bool
}

// repeatedUploads returns a finding for each name whose contents went to a device again and again, and those names.
func (a analyst) repeatedUploads() (found []finding, names map[string]bool) {
	names = map[string]bool{}
	for _, r := range a.repetitions() {
		d := a.idle.named[r.device]
		if d == nil || r.most <= leastRepeats {
			continue
		}
		var waited time.Duration
		for whole := range r.wholes {
			waited += time.Duration(d.awaited[whole])
		}
		if ratio(waited, a.Span()) < dataShare {
			continue
		}
		names[r.name] = true
		d.explained[Transfer] = d.explained[Transfer] || 2*waited >= d.Idle[Transfer]
		found = append(found, finding{fmt.Sprintf("%s was uploaded to %s %d times, %d of them with what look like the same contents as before, "+
			"which moved %s more and held it up for %s; each new handle is uploaded again, so make one with data.Clone, outside the groups, and use it in them all",
			r.name, r.device, r.times, r.repeats, humanize.IBytes(uint64(r.bytes)), Brief(waited)), waited, Lead{"data", r.name}})
	}
	return found, names
}

func (a analyst) repetitions() []repetition {
	type contents struct {
		name, device string
		from, to     [3]int
		fingerprint  uint64
	}
	var table rows[[2]string, repetition]
	t, uploads := a.trace, map[contents]int{}
	var all, repeated uploadCounts
	needed := changedOrEvicted(t)
	for _, x := range t.Transfers {
		if x.Fingerprint == 0 || x.Data < 0 || needed[t.Data[x.Data].Whole] {
			continue
		}
		view := &t.Data[x.Data]
		c := contents{a.dataNames[x.Data], t.Lanes[x.Lane].Device, view.From, view.To, x.Fingerprint}
		uploads[c]++
		r := table.at([2]string{c.name, c.device})
		if r.wholes == nil {
			*r = repetition{name: c.name, device: c.device, wholes: map[int32]bool{}}
		}
		r.times += all.add(t, x)
		if uploads[c] == 1 {
			continue
		}
		r.repeats += repeated.add(t, x)
		r.most = max(r.most, uploads[c])
		r.bytes += x.Bytes
		r.wholes[view.Whole] = true
	}
	return table.list
}

// uploadCounts counts how often each whole went to each device, which is as often as the view of it that went most.
type uploadCounts struct{ views, wholes rows[destination, int] }

type destination struct {
	data   int32
	device string
}

// add returns by how much an upload raises its whole's count.
func (c *uploadCounts) add(t *tracefile.Trace, x tracefile.Transfer) int {
	device := t.Lanes[x.Lane].Device
	view, whole := c.views.at(destination{x.Data, device}), c.wholes.at(destination{t.Data[x.Data].Whole, device})
	*view++
	if *view <= *whole {
		return 0
	}
	*whole++
	return 1
}

// changedOrEvicted marks the wholes that may truly have needed another upload. A fingerprint is of a sample, so it can miss a change.
func changedOrEvicted(t *tracefile.Trace) []bool {
	marked := make([]bool, len(t.Data))
	for i := range t.Tasks {
		task := &t.Tasks[i]
		if t.Codelets[task.Codelet] == "runtime.Free" {
			continue
		}
		for _, d := range task.Writes {
			marked[t.Data[d].Whole] = true
		}
	}
	for _, e := range t.Evictions {
		if e.Data >= 0 {
			marked[t.Data[e.Data].Whole] = true
		}
	}
	return marked
}
