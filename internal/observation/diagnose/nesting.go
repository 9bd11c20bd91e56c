package diagnose

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

// Parents maps each task of a nested group to the task that opened the group, if the trace has that. Both are indices into the trace's tasks.
type Parents map[int32]int32

// FindParents resolves the IDs that nested tasks have.
func FindParents(t *tracefile.Trace) Parents {
	children := map[taskID][]int32{}
	for i := range int32(len(t.Tasks)) {
		if task := &t.Tasks[i]; task.Details != nil && task.Parent != 0 {
			parent := taskID{t.Lanes[task.Lane].Rank, task.Parent}
			children[parent] = append(children[parent], i)
		}
	}
	parents := Parents{}
	for i := range int32(len(t.Tasks)) {
		id := taskID{t.Lanes[t.Tasks[i].Lane].Rank, t.Tasks[i].ID}
		for _, child := range children[id] {
			parents[child] = i
		}
		delete(children, id)
	}
	return parents
}

// flatTrace is a trace without nesting. A task that has nested groups is cut into parts, wherever it submitted or waited, and its waits
// are left out. A nested task follows the part that submitted it, and the part after a wait follows the nested tasks that had ended.
type flatTrace struct {
	*tracefile.Trace
	// owners has the task that each part is of. It is nil if the parts are the tasks.
	owners []int32
}

func (f flatTrace) owner(part int32) int32 {
	if f.owners == nil {
		return part
	}
	return f.owners[part]
}

func flatten(t *tracefile.Trace, parents Parents) flatTrace {
	if len(parents) == 0 && !slices.ContainsFunc(t.Tasks, func(task tracefile.Task) bool { return task.NestedWaits() != nil }) {
		return flatTrace{Trace: t}
	}
	submissions := map[int32][]time.Duration{}
	for child, parent := range parents {
		submissions[parent] = append(submissions[parent], t.Tasks[child].Submitted)
	}
	var (
		parts  []tracefile.Task
		owners []int32
	)
	// Task i has the parts from first[i] up to first[i+1]. resumptions are those of them that follow a wait.
	first := make([]int32, len(t.Tasks)+1)
	resumptions := map[int32][]int32{}
	for i := range int32(len(t.Tasks)) {
		for n, s := range cut(&t.Tasks[i], submissions[i]) {
			part, index := t.Tasks[i], int32(len(parts))
			part.Start, part.End = s.start, s.end
			part.After = nil
			if n > 0 {
				part.Submitted = parts[index-1].End
				part.Ready = part.Submitted
				part.After = []int32{index - 1}
			}
			if n > 0 && part.Start > part.Submitted {
				resumptions[i] = append(resumptions[i], index)
			}
			parts = append(parts, part)
			owners = append(owners, i)
		}
		first[i+1] = int32(len(parts))
	}
	follow := func(part, pred int32) { parts[part].After = append(parts[part].After, pred) }
	for i := range int32(len(t.Tasks)) {
		task := &t.Tasks[i]
		for _, pred := range task.After {
			follow(first[i], first[pred+1]-1)
		}
		parent, nested := parents[i]
		if !nested {
			continue
		}
		own := parts[first[parent]:first[parent+1]]
		if ended := sort.Search(len(own), func(n int) bool { return own[n].End > task.Submitted }); ended > 0 {
			follow(first[i], first[parent]+int32(ended-1))
		}
		later := resumptions[parent]
		if n := sort.Search(len(later), func(n int) bool { return parts[later[n]].Start >= task.End }); n < len(later) {
			follow(later[n], first[i+1]-1)
		}
	}
	return inOrder(t, parts, owners)
}

// cut returns the stretches in which a task worked, which also end at each of some times. There is one on each side of a wait.
func cut(task *tracefile.Task, times []time.Duration) (stretches []interval) {
	slices.Sort(times)
	start := task.Start
	workUntil := func(end time.Duration) {
		for ; len(times) > 0 && times[0] < end; times = times[1:] {
			if times[0] > start {
				stretches = append(stretches, interval{start: start, end: times[0]})
				start = times[0]
			}
		}
		stretches = append(stretches, interval{start: start, end: end})
	}
	for _, w := range task.NestedWaits() {
		workUntil(task.Start + w.From)
		start = task.Start + w.To
	}
	workUntil(task.End)
	return stretches
}

// inOrder sorts the parts of a trace's tasks by their start, as a trace has them.
func inOrder(t *tracefile.Trace, parts []tracefile.Task, owners []int32) flatTrace {
	order := make([]int32, len(parts))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(parts[a].Start, parts[b].Start), cmp.Compare(parts[a].End, parts[b].End), cmp.Compare(a, b))
	})
	flat := flatTrace{Trace: new(*t), owners: make([]int32, len(parts))}
	flat.Tasks = make([]tracefile.Task, len(parts))
	moved := make([]int32, len(parts))
	for i, old := range order {
		flat.Tasks[i], flat.owners[i] = parts[old], owners[old]
		moved[old] = int32(i)
	}
	for _, part := range flat.Tasks {
		for n, old := range part.After {
			part.After[n] = moved[old]
		}
	}
	return flat
}
