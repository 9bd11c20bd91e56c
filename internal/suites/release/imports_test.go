package release

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// rows gives the row of each folder that the table names, counting from the top.
type rows map[string]int

var quoted = regexp.MustCompile("`([^`]+)`")

func readRows(design string) (table rows, faults []string) {
	_, section, _ := strings.Cut(design, "## Layout\n")
	section, _, _ = strings.Cut(section, "\n## ")
	table = rows{}
	for row, line := range strings.Split(section, "\n") {
		if !strings.HasPrefix(line, "|") {
			continue
		}
		for _, name := range quoted.FindAllStringSubmatch(strings.Split(line, "|")[1], -1) {
			folder := name[1]
			if !strings.Contains(folder, "/") {
				folder = "internal/" + folder
			}
			folder = strings.TrimSuffix(folder, "/")
			if _, twice := table[folder]; twice {
				faults = append(faults, "the table names "+folder+" twice")
			}
			table[folder] = row
		}
	}
	return table, faults
}

// place returns the nearest folder that the table names, or "".
func (r rows) place(folder string) (nearest string) {
	for named := range r {
		if within(folder, named) && len(named) > len(nearest) {
			nearest = named
		}
	}
	return nearest
}

// backEnd returns the back end that a folder is part of, its binding included, or "".
func backEnd(folder string) string {
	switch {
	case within(folder, "worker"):
		return strings.Split(folder+"/", "/")[1]
	case within(folder, "internal/cuda"):
		return "cuda"
	case within(folder, "internal/opencl"):
		return "opencl"
	}
	return ""
}

func (r rows) objection(from, to string) string {
	switch {
	case r.place(to) != "" && r[r.place(to)] < r[r.place(from)]:
		return "which is above it"
	case backEnd(from) != "" && backEnd(to) != "" && backEnd(from) != backEnd(to):
		return "which is another back end"
	case (within(from, "examples") || within(from, "bench")) && within(to, "internal"):
		return "which is not public"
	}
	return ""
}

func disorder(design string, modules ...*module) []string {
	table, faults := readRows(design)
	var used []string
	for _, m := range modules {
		for _, p := range m.packages {
			if used = append(used, table.place(p.folder)); table.place(p.folder) == "" {
				faults = append(faults, "the table does not place "+p.folder)
			}
			for _, path := range p.Imports {
				if to, ours := m.folder(path); ours && table.objection(p.folder, to) != "" {
					faults = append(faults, fmt.Sprintf("%s imports %s, %s", p.folder, to, table.objection(p.folder, to)))
				}
			}
		}
	}
	for folder := range table {
		if !slices.Contains(used, folder) {
			faults = append(faults, "the table names "+folder+", which has no package")
		}
	}
	return faults
}

func TestImportsFollowTheDesign(t *testing.T) {
	var modules []*module
	for _, on := range platforms {
		modules = append(modules, load(t, root, on))
	}
	if faults := disorder(read(t, root+"/docs/design.md"), modules...); len(faults) > 0 {
		t.Errorf("the code and the Layout table of docs/design.md disagree:%s", indented(sorted(faults)))
	}
}

func TestDisorderIsFound(t *testing.T) {
	design := strings.ReplaceAll(`## Layout
| 'examples/', 'low/high' | Not 'stray' |
| 'worker/' | |
| 'engine', 'gone', 'gone' | |
| 'low/', 'internal/cuda/' | |
## Next
| 'stray' | |`, "'", "`")
	m := sources{
		"examples/bad/a.go":       `import _ "m/internal/engine"`,
		"examples/good/a.go":      `import _ "m/worker/cuda"`,
		"examples/good/a_test.go": `import _ "m/internal/engine"`,
		"worker/cuda/a.go":        `import _ "m/internal/cuda/driver"`,
		"worker/opencl/a.go":      `import (_ "m/worker/cuda"; _ "m/internal/cuda/driver")`,
		"low/a.go":                `import _ "m/internal/engine"`,
		"low/high/a.go":           `import _ "m/internal/engine"`,
		"internal/engine/a.go":    "", "internal/cuda/driver/a.go": "", "internal/stray/a.go": "",
	}.load(t)
	expect(t, disorder(design, m),
		"examples/bad imports internal/engine, which is not public",
		"worker/opencl imports worker/cuda, which is another back end",
		"worker/opencl imports internal/cuda/driver, which is another back end",
		"low imports internal/engine, which is above it",
		"the table does not place internal/stray",
		"the table names internal/gone twice",
		"the table names internal/gone, which has no package",
	)
}
