package record

import (
	"fmt"
	"slices"
	"sort"
	"sync"
	"time"
)

// Lane is a row of a trace. If its events overlap, the recorder adds more rows like it.
type Lane struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Device string `json:"device"`
	From   string `json:"from,omitempty"`
}

// StandIn is the lane of the tasks that ran in the place of a waiting worker, Spare that of the other CPU tasks
// that ran on no worker, and Refused that of the tasks that never entered the graph.
var (
	StandIn = Lane{Name: "cpu stand-in", Kind: "stand-in", Device: "cpu"}
	Spare   = Lane{Name: "cpu spare", Kind: "spare", Device: "cpu"}
	Refused = Lane{Name: "refused", Kind: "refused", Device: "cpu"}
)

// Stream returns the lane of a device's stream.
func Stream(device string, index int) Lane {
	return Lane{Name: fmt.Sprint(device, " stream ", index), Kind: "stream", Device: device}
}

// WorkerRow returns the row of the worker with an index.
func WorkerRow(worker int) int32 { return int32(worker + 1) }

// lanes numbers the rows from 1, the workers' first.
type lanes struct {
	mu   sync.Mutex
	all  []Lane
	rows map[Lane][]*row
}

type row struct {
	number int32
	// end is when the row's latest event ended.
	end time.Duration
}

func (l *lanes) init(workers int) {
	l.rows = map[Lane][]*row{}
	for worker := range workers {
		l.all = append(l.all, Lane{Name: fmt.Sprint("cpu ", worker), Kind: "worker", Device: "cpu"})
	}
}

func (l *lanes) add(lane Lane) {
	named := lane
	if n := len(l.rows[lane]); n > 0 {
		named.Name = fmt.Sprintf("%s (%d)", lane.Name, n+1)
	}
	l.all = append(l.all, named)
	l.rows[lane] = append(l.rows[lane], &row{number: int32(len(l.all))})
}

// after returns the lanes that were added after the first count.
func (l *lanes) after(count int) []Lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.all[count:]
}

// Beside returns a row for an event that may overlap others of its lane. A recursion has a row for each level,
// so the rows are kept in order of their end, and the event gets the one that was freed last.
func (s *Session) Beside(lane Lane, start, end time.Duration) int32 {
	l := &s.lanes
	l.mu.Lock()
	defer l.mu.Unlock()
	rows := l.rows[lane]
	at := endedBy(rows, max(start, s.origin)) - 1
	if at < 0 {
		l.add(lane)
		rows = l.rows[lane]
		at = len(rows) - 1
	}
	r := rows[at]
	r.end = end
	others := slices.Delete(rows, at, at+1)
	l.rows[lane] = slices.Insert(others, endedBy(others, end), r)
	return r.number
}

// endedBy counts the rows that are free at a time.
func endedBy(rows []*row, at time.Duration) int {
	return sort.Search(len(rows), func(i int) bool { return rows[i].end > at })
}

// Behind returns the row of an event that cannot overlap others of its lane, and its times, moved to after the lane's latest event.
func (s *Session) Behind(lane Lane, start, end time.Duration) (number int32, _, _ time.Duration) {
	l := &s.lanes
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rows[lane] == nil {
		l.add(lane)
	}
	r := l.rows[lane][0]
	start = max(start, r.end)
	r.end = max(start, end)
	return r.number, start, r.end
}
