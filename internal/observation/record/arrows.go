package record

import (
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/memory/box"
)

// maxArrows bounds the flow events, and the tasks and data that are kept for them. Each
// takes as much of the file as a task does, and Starling's own tools read the tasks instead.
const maxArrows = 100_000

// arrows draws dependencies for Perfetto, which needs to know where both ends are.
type arrows struct {
	tasks map[uint64]*arrowEnd
	data  map[uint64]dataArgs
	// unresolved are the dependencies whose predecessor may yet come from another shard.
	unresolved   []arrow
	noted, drawn int
}

// arrowEnd is a task at one end of an arrow.
type arrowEnd struct {
	row  int32
	at   micros
	uses []uint64
}

type arrow struct {
	from uint64
	to   *arrowEnd
	// waited says that the arrow has seen a sweep, so that its predecessor has been written if it ever will be.
	waited bool
}

func (a *arrows) noteData(e event) {
	if args, isData := e.Args.(dataArgs); isData && len(a.data) < maxArrows {
		if a.data == nil {
			a.data = map[uint64]dataArgs{}
		}
		a.data[args.ID] = args
	}
}

func (a *arrows) noteTask(id uint64, row int32, at micros, preds, uses []uint64) {
	if a.noted == maxArrows && len(a.unresolved) == 0 || len(a.tasks) == 2*maxArrows {
		return
	}
	if a.tasks == nil {
		a.tasks = map[uint64]*arrowEnd{}
	}
	to := &arrowEnd{row, at, slices.Clone(uses)}
	a.tasks[id] = to
	for _, pred := range preds[:min(len(preds), maxArrows-a.noted)] {
		a.unresolved = append(a.unresolved, arrow{from: pred, to: to})
		a.noted++
	}
}

func (a *arrows) appendResolved(text []byte) []byte {
	left := a.unresolved[:0]
	for _, pending := range a.unresolved {
		from := a.tasks[pending.from]
		if from == nil {
			if !pending.waited {
				left = append(left, arrow{pending.from, pending.to, true})
			}
			continue
		}
		a.drawn++
		common := fmt.Appendf(appendQuoted([]byte(`"cat":"dependency","name":`), a.conflictName(from, pending.to)), `,"id":%d,"pid":1`, a.drawn)
		text = fmt.Appendf(text, `{"ph":"s",%s,"tid":%d,"ts":%s},`+"\n"+`{"ph":"f",%s,"tid":%d,"ts":%s,"bp":"e"},`+"\n",
			common, from.row, from.at.appendTo(nil), common, pending.to.row, pending.to.at.appendTo(nil))
	}
	a.unresolved = left
	if a.noted == maxArrows && len(left) == 0 {
		a.tasks, a.unresolved = nil, nil
	}
	return text
}

// conflictName names some data that two tasks use in conflicting ways.
func (a *arrows) conflictName(from, to *arrowEnd) string {
	const most = 16 // of each task's uses, which are compared in pairs
	for _, later := range to.uses[:min(most, len(to.uses))] {
		for _, earlier := range from.uses[:min(most, len(from.uses))] {
			x, y := a.data[later>>useShift], a.data[earlier>>useShift]
			if (later|earlier)&writeBit != 0 && x.Whole == y.Whole && (box.Box{Lo: x.From, Hi: x.To}).Overlaps(box.Box{Lo: y.From, Hi: y.To}) {
				return x.Name
			}
		}
	}
	return "after"
}
