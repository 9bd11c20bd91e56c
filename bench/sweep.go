package main

import (
	"fmt"
	"math"
	"slices"
)

// sweepRows runs the stencil with ever longer tasks, and ever fewer. The serial loop comes last in each row.
func sweepRows(s settings) (rows []row) {
	for _, rounds := range []int{100, 300, 1000, 3000, 10_000, 30_000, 100_000} {
		j := s.graph("stencil", min(max(40_000_000/rounds, 640), 12_800), rounds)
		rows = append(rows, row{
			Title: fmt.Sprint(rounds, " rounds"), Unit: "ns a task", Sides: append(runtimes(j), runs(serial, j.by("serial"), nsPerTask)),
		})
	}
	return rows
}

// concludeSweep turns costs into efficiencies, and adds the task length at which each runtime reaches 50%.
func concludeSweep(rows []row, cores int) []row {
	last := len(rows[0].Sides) - 1
	if slices.ContainsFunc(rows, func(r row) bool { return !r.Sides[last].measured() }) {
		return rows
	}
	var lengths []float64
	for i, r := range rows {
		length := r.Sides[last].median()
		for _, s := range r.Sides[:last] {
			for run, cost := range s.Samples {
				s.Samples[run] = 100 * length / (cost * float64(cores))
			}
		}
		lengths = append(lengths, length/1e3)
		rows[i] = row{Title: fmt.Sprintf("%s, %s µs a task", r.Title, digits(length/1e3)), Unit: "% efficient", HigherIsBetter: true, Sides: r.Sides[:last]}
	}
	shortest := row{Title: "the shortest task at 50%", Unit: "µs", Targets: []target{leads(5, starPU, gnu, llvm).on(16)}}
	for i := range last {
		shortest.Sides = append(shortest.Sides, shortestTask(rows, i, lengths))
	}
	return append(rows, shortest)
}

// shortestTask has a sample for each pass over the rows.
func shortestTask(rows []row, column int, lengths []float64) side {
	for _, r := range rows {
		if !r.Sides[column].measured() {
			return r.Sides[column]
		}
	}
	s := side{Name: rows[0].Sides[column].Name}
	for run := range rows[0].Sides[column].Samples {
		var efficiencies []float64
		for _, r := range rows {
			efficiencies = append(efficiencies, r.Sides[column].Samples[run])
		}
		length, inside := crossing(lengths, efficiencies)
		s.Samples = append(s.Samples, length)
		if !inside {
			s.Note = "(a run crossed 50% outside the sweep, and counts as its end)"
		}
	}
	return s
}

// crossing interpolates, on logarithmic scales, the length at which efficiency first reaches 50%.
func crossing(lengths, efficiencies []float64) (length float64, inside bool) {
	i := slices.IndexFunc(efficiencies, func(e float64) bool { return e >= 50 })
	switch i {
	case -1:
		return lengths[len(lengths)-1], false
	case 0:
		return lengths[0], false
	}
	share := math.Log(50/efficiencies[i-1]) / math.Log(efficiencies[i]/efficiencies[i-1])
	return lengths[i-1] * math.Pow(lengths[i]/lengths[i-1], share), true
}
