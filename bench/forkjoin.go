package main

import "fmt"

func forkJoinRows(s settings) []row {
	sides := func(args ...any) []side {
		j := ours("forkjoin", host, fmt.Sprintln(args...))
		inGo := j
		inGo.benchmark = goroutines
		return []side{
			runs(starling, j, "ns"), runs(goroutines, inGo, "ns"), runs(gnu, j.by("gomp-forkjoin"), "ns"),
			runs(taskflow, j.by("taskflow"), "ns"), runs(tbb, j.by("tbb"), "ns"),
		}
	}
	rerun := ours("forkjoin", host, fmt.Sprint("rerun ", s.scaled(50_000, 64), " 10"))
	return []row{{
		Title: "fib(22), forking at every call", Unit: "ns a call", Sides: sides("fib", 22, s.scaled(5, 1)),
		Targets: []target{costsAtMost(3, goroutines)},
	}, {
		Title: "a loop of one short block for each core, and a wait", Unit: "ns a loop", Sides: sides("loop", s.cores, s.scaled(2000, 1)),
		Targets: []target{costsAtMost(1.5, gnu), leads(1, goroutines)},
	}, {
		Title: "a replayed chain", Unit: "ns a task", Sides: []side{runs(starling, rerun, "ns"), runs(taskflow, rerun.by("taskflow"), "ns")},
		Targets: []target{costsAtMost(1, taskflow)},
	}}
}

func variantRows(s settings) (rows []row) {
	const tasks, plain = 200_000, "a plain task"
	for _, pattern := range []string{"chain", "lanes"} {
		base := s.graph(pattern, tasks, 0)
		for _, variant := range []string{"priority", "nested", "stealing", "eager"} {
			j := base
			j.benchmark = variant
			rows = append(rows, row{
				Title: pattern + ", " + variant, Unit: "ns a task", Sides: []side{checked(variant, j, nsPerTask), checked(plain, base, nsPerTask)},
				Targets: []target{costsAtMost(1.3, plain)},
			})
		}
	}
	j := s.graph("cholesky", tasks, 0)
	j.benchmark = "wrapped"
	return append(rows, row{
		Title: "cholesky, on wrapped data", Unit: "ns a task", Sides: []side{runs(starling, j, nsPerTask), runs(starPU, j.by("starpu"), nsPerTask)},
		Targets: []target{leads(15, starPU).on(2)},
	})
}
