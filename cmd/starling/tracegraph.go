package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
)

// taskGraph returns DOT for some tasks, given in ascending order, and the dependencies among them.
func taskGraph(t *tracefile.Trace, tasks []int32) string {
	const (
		colours = 12 // in the scheme
		bold    = ", penwidth=3"
	)
	path, conflicts := diagnose.CriticalPath(t), tracefile.NewConflicts(t)
	skips := diagnose.FindSkips(t)
	var dot strings.Builder
	dot.WriteString("digraph tasks {\n  node [shape=box, style=filled, colorscheme=set312];\n")
	for _, i := range tasks {
		task := &t.Tasks[i]
		place, critical := slices.BinarySearch(path, i)
		fmt.Fprintf(&dot, "  t%d [label=%s, fillcolor=%d", i, dotText(taskLines(t, task)), 1+task.Codelet%colours)
		if critical {
			dot.WriteString(bold)
		}
		if _, skipped := skips[i]; skipped {
			dot.WriteString(`, style="filled,dashed"`)
		} else if task.Details != nil && task.Error != "" {
			dot.WriteString(`, color="#cc0000"`)
		}
		dot.WriteString("];\n")
		for _, pred := range task.After {
			if _, drawn := slices.BinarySearch(tasks, pred); !drawn {
				continue
			}
			names := dataLines(t, conflicts.Behind(pred, i))
			fmt.Fprintf(&dot, "  t%d -> t%d [label=%s", pred, i, dotText(names))
			if len(names) == 0 {
				dot.WriteString(", style=dashed")
			}
			if critical && place > 0 && path[place-1] == pred {
				dot.WriteString(bold)
			}
			dot.WriteString("];\n")
		}
	}
	return dot.String() + "}\n"
}

func taskLines(t *tracefile.Trace, task *tracefile.Task) []string {
	lines := []string{t.Codelets[task.Codelet], diagnose.DeviceOf(t, task) + ", " + diagnose.Brief(task.Work())}
	if task.Details != nil {
		lines = append(lines, task.Label, task.Error)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func dataLines(t *tracefile.Trace, data []int32) (lines []string) {
	const listed = 4
	for _, d := range data[:min(len(data), listed)] {
		lines = append(lines, t.Data[d].Name)
	}
	if len(data) > listed {
		lines = append(lines, fmt.Sprintf("and %d more", len(data)-listed))
	}
	return lines
}

// Graphviz expands escapes such as \N, and HTML entities, even in a quoted string.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotText(lines []string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = dotEscaper.Replace(printable(diagnose.Excerpt(line)))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}
