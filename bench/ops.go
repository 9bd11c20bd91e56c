package main

import "slices"

// An operation is one of package ops, with the most that it may cost on CUDA as a multiple of NVIDIA's library.
type operation struct {
	title, program string
	times          float64
}

var operations = []operation{
	{"sum", "sum", 1.15},
	{"histogram of 256 bins", "histogram", 1.15},
	{"scan", "scan", 1.6},
	{"filter that keeps half", "filter", 1.6},
	{"sort", "sort", 2.5},
}

const callUnit = "µs a call"

// call names one side's program for the operation. A sort changes its data, so a round has only one.
func (o operation) call(prefix string, length, calls int) string {
	if o.program == "sort" {
		return named(prefix+o.program, length)
	}
	return named(prefix+o.program, length, calls)
}

// deviceOpsRows compares package ops with CUB and cuBLAS. Those run on CUDA, whichever device ops has.
func deviceOpsRows(on device) func(settings) []row {
	return func(s settings) (rows []row) {
		add := func(title, program, library, peer string, times float64) {
			r := row{Title: title, Unit: callUnit, Sides: []side{programSide(starling, "", on, program), programSide(library, peer, gpu, program)}}
			if on == gpu {
				r.Targets = []target{costsAtMost(times, library)}
			}
			rows = append(rows, r)
		}
		for _, o := range operations {
			add(o.title+", 2²⁶ uint32", o.call("ops-", s.scaled(1<<26, 1), s.scaled(20, 2)), "CUB", "ops-cub", o.times)
		}
		add("matrix product, 8,192² float32", named("ops-product", s.edge(8192, 2), 2), "cuBLAS", "ops-cublas", 1.03)
		return s.gather(rows)
	}
}

func coreOpsRows(s settings) []row {
	const plainGo, slicesSort = "plain Go", "slices.Sort"
	var oneCore []row
	for _, o := range operations {
		sides := []side{
			programSide(starling, "", host, o.call("ops-", s.scaled(1<<22, 1), 5)),
			programSide(plainGo, "", host, o.call("plain-", s.scaled(1<<22, 1), 5)),
		}
		for i := range sides {
			sides[i].job.cores = 1
		}
		oneCore = append(oneCore, row{Title: "one core: " + o.title + ", 2²² uint32", Unit: callUnit, Sides: sides})
	}
	length := s.scaled(1<<26, 1)
	everyCore := row{
		Title: "every core: sort, 2²⁶ uint32", Unit: callUnit,
		Sides:   []side{programSide(starling, "", host, named("ops-sort", length)), programSide(slicesSort, "", host, named("plain-sort", length))},
		Targets: []target{leads(10, slicesSort).on(16)},
	}
	return slices.Concat(s.gather(oneCore), s.gather([]row{everyCore}))
}
