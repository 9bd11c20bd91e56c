package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
)

// selection is the tasks to draw.
type selection struct {
	groups   []uint
	from, to time.Duration
	most     int
}

func newTraceDot() *cobra.Command {
	var s selection
	command := &cobra.Command{
		Use:     "dot FILE...",
		Short:   "Write the task graph for Graphviz",
		Example: "  starling trace dot run.json --from 10ms --to 12ms | dot -Tsvg > graph.svg",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case printerFor(command).json:
				return errors.New("a graph has no JSON form")
			case s.most < 1:
				return errors.New("--max-tasks must be at least 1")
			case command.Flags().Changed("to") && s.to <= max(0, s.from):
				return errors.New("--to must be later than --from")
			}
			if err := writeGraph(args, s); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.UintSliceVar(&s.groups, "group", nil, "draw only the tasks of the groups with these `numbers`")
	flags.DurationVar(&s.from, "from", 0, "draw only tasks that start this long after recording began, or later")
	flags.DurationVar(&s.to, "to", 0, "draw only tasks that start before this time")
	flags.IntVar(&s.most, "max-tasks", 2000, "refuse to draw more tasks than this, since Graphviz is slow on large graphs")
	return command
}

func writeGraph(paths []string, s selection) error {
	t, err := tracefile.OpenRun(paths...)
	if err != nil {
		return err
	}
	for _, warning := range t.Warnings {
		fmt.Fprintln(os.Stderr, "starling: warning:", warning)
	}
	tasks, err := s.pick(t)
	if err != nil {
		return err
	}
	_, err = fmt.Print(taskGraph(t, tasks))
	return err
}

// pick returns the indices of the selected tasks, in ascending order.
func (s selection) pick(t *tracefile.Trace) (tasks []int32, err error) {
	for i := range t.Tasks {
		task := &t.Tasks[i]
		if start := max(0, task.Start); start >= s.from && (s.to == 0 || start < s.to) &&
			(s.groups == nil || slices.Contains(s.groups, uint(task.Group))) {
			tasks = append(tasks, int32(i))
		}
	}
	switch {
	case len(tasks) > s.most:
		return nil, fmt.Errorf("%s are more than the limit of %s: choose some with --group, --from and --to, or raise --max-tasks. %s",
			diagnose.Counted(len(tasks), "task"), commas(s.most), choices(t))
	case len(tasks) == 0 && len(t.Tasks) > 0:
		return nil, errors.New("no task matches. " + choices(t))
	}
	return tasks, nil
}

// choices says what there is to select from, in a trace that has tasks.
func choices(t *tracefile.Trace) string {
	const listed = 8
	var groups []string
	seen := map[uint64]bool{}
	for i := 0; i < len(t.Tasks) && len(groups) <= listed; i++ {
		if group := t.Tasks[i].Group; !seen[group] {
			seen[group] = true
			groups = append(groups, fmt.Sprint(group))
		}
	}
	if len(groups) > listed {
		groups[listed] = "…"
	}
	return fmt.Sprintf("Tasks start from %s to %s, in groups %s", t.Tasks[0].Start, t.Tasks[len(t.Tasks)-1].Start, strings.Join(groups, ", "))
}
