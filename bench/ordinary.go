package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const byHand, cudaSTF = "by hand", "CUDASTF"

// A comparison is a row of the ordinary suites. Its programs are named as for "bench run ordinary".
type comparison struct {
	title, unit string
	// ours is Starling's program, hand the driver's, and stf CUDASTF's. The last two may be empty.
	ours, hand, stf string
	// targets hold on CUDA.
	targets []target
}

func named(program string, numbers ...int) string {
	for _, n := range numbers {
		program += fmt.Sprint(":", n)
	}
	return program
}

// alike compares a program with the same one by hand. It may cost at most so many times that, unless this is 0.
func alike(title, unit, program string, times float64) comparison {
	c := comparison{title: title, unit: unit, ours: program, hand: program}
	if times > 0 {
		c.targets = []target{costsAtMost(times, byHand)}
	}
	return c
}

func (c comparison) withSTF() comparison {
	c.stf = c.hand
	return c
}

func (c comparison) against(hand string) comparison {
	c.hand = hand
	return c
}

// edge applies -size to one side of data that has so many dimensions.
func (s settings) edge(n int, dimensions float64) int {
	return max(int(float64(n)*math.Pow(s.size, 1/dimensions)), 2)
}

func (s settings) lengthComparisons() []comparison {
	const unit = "µs a kernel"
	axpy := func(title string, length, kernels int) comparison {
		return alike("axpy, "+title, unit, named("axpy", s.scaled(length, 1), kernels), 1.1)
	}
	blocks := func(title string, length, blocks int) comparison {
		return alike(title, "µs a turn", named("blocks", s.scaled(length, blocks), blocks), 1.1)
	}
	return []comparison{
		axpy("33,554,432 elements", 1<<25, 10).withSTF(),
		axpy("33,554,390, with small divisors", 33554390, 10),
		axpy("33,554,393, a prime", 33554393, 10),
		axpy("1,000,003, a prime", 1000003, s.scaled(500, 10)).withSTF(),
		axpy("1,009, a prime", 1009, s.scaled(2000, 10)).withSTF(),
		alike("a range of 4,093 × 4,099, both prime", unit, named("box", 1, s.edge(4093, 2), s.edge(4099, 2)), 1.1),
		alike("a range of 251 × 257 × 263, all prime", unit, named("box", s.edge(251, 3), s.edge(257, 3), s.edge(263, 3)), 1.1),
		blocks("8 blocks, then the whole", 1<<25, 8),
		blocks("7 blocks of a prime length, then the whole", 16777213, 7),
	}
}

const stepUnit = "µs a step"

// plate names a stencil program on 8,192² points, in so many tiles along each side.
func (s settings) plate(program string, tiles int) string {
	side := s.edge(8192, 2)
	return named(program, side, side, (side+tiles-1)/tiles)
}

// oddPlate names one whose sides are prime, so that its last tiles are smaller and its rows are not aligned.
func (s settings) oddPlate(program string) string {
	return named(program, s.edge(3001, 2), s.edge(5003, 2), s.edge(700, 2))
}

func (s settings) stridedComparisons() []comparison {
	whole := s.plate("heat", 1)
	return []comparison{
		alike("stencil with strides, 1 tile", stepUnit, s.plate("heat-strided", 1), 1.1).against(whole),
		alike("stencil with strides, 16 tiles, against one kernel", stepUnit, s.plate("heat-strided", 4), 1.3).against(whole),
		alike("stencil with strides, 256 tiles, against the same launches", stepUnit, s.plate("heat-strided", 16), 1.2).against(s.plate("heat", 16)),
		alike("stencil with strides, 3,001 × 5,003 in tiles of 700, against the same launches", stepUnit, s.oddPlate("heat-strided"), 1.2).against(s.oddPlate("heat")),
	}
}

func (s settings) packedComparisons() []comparison {
	whole := s.plate("heat", 1)
	return []comparison{
		alike("packed stencil, 1 tile", stepUnit, whole, 0),
		alike("packed stencil, 16 tiles, against one kernel", stepUnit, s.plate("heat", 4), 0).against(whole),
		alike("packed stencil, 256 tiles, against one kernel", stepUnit, s.plate("heat", 16), 10).against(whole),
		alike("packed stencil, 256 tiles, against the same launches", stepUnit, s.plate("heat", 16), 0),
		alike("packed stencil, 256 tiles, replayed, against one kernel", stepUnit, s.plate("heat-replayed", 16), 10).against(whole),
		alike("packed stencil, 3,001 × 5,003 in tiles of 700, against the same launches", stepUnit, s.oddPlate("heat"), 0),
	}
}

func (s settings) tripComparisons() []comparison {
	requests := func(title string, length, clients, all int, times float64) comparison {
		return alike(title, "µs a request", named("requests", length, clients, s.scaled(all/clients, 1)), times)
	}
	many := requests("requests of 4 KiB, 64 clients", 1024, 64, 2048, 0)
	many.targets = []target{atMost(6.67)} // 150,000 a second
	return []comparison{
		alike("a launch and a Read of 4 bytes", "µs a trip", named("read", 1, s.scaled(1000, 2)), 1.5),
		alike("a launch and a Read of 40 kB", "µs a trip", named("read", 10007, s.scaled(200, 2)), 1.5),
		requests("requests of 4 KiB, 1 client", 1024, 1, 1024, 2),
		requests("requests of 400 kB, 1 client", 100003, 1, 100, 2),
		requests("requests of 4 KiB, 8 clients", 1024, 8, 1024, 0),
		many,
		requests("requests of 1 kB, 200 clients", 251, 200, 2000, 0),
	}
}

func (s settings) chainComparisons() []comparison {
	const unit, never = "µs a kernel", math.MaxInt32
	kernels := s.scaled(8192, 64)
	narrow := func(program string, chains, kernels int) string { return named(program, chains, s.scaled(kernels, 8)) }
	loop := alike("a loop on the device, with one tiny kernel", "µs a turn", named("loop", s.scaled(2000, 3)), 0)
	loop.targets = []target{atMost(8)}
	wide, few := narrow("narrow", 64, 1024), narrow("narrow", 5, 320)
	return []comparison{
		alike("a chain of one tiny kernel, with no Record", unit, named("tiny", 1, kernels), 0.6).withSTF(),
		alike("a chain that repeats every 37 kernels, with no Record", unit, named("mixed", 37, kernels), 0.6).withSTF(),
		alike("a chain that never repeats", unit, named("mixed", never, kernels), 1.2).withSTF(),
		alike("64 chains of tiny kernels", unit, named("tiny", 64, kernels), 0).withSTF(),
		alike("64 chains of one-block kernels", unit, wide, 1.3).withSTF(),
		alike("64 chains of one-block kernels, replayed", unit, narrow("narrow-replayed", 64, 1024), 0.5).against(wide),
		alike("5 chains of one-block kernels", unit, few, 1.3).withSTF(),
		alike("5 chains of one-block kernels, replayed", unit, narrow("narrow-replayed", 5, 320), 0).against(few),
		loop,
	}
}

func (s settings) memoryComparisons() []comparison {
	return []comparison{{
		title: "device memory of a pivoted LU, 32 MiB in tiles of 64", unit: "times the matrix",
		ours: named("lu", s.edge(32, 3), 64), targets: []target{atMost(2)},
	}}
}

// programSide is a side whose job is yet to be given its programs, by gather.
func programSide(name, peer string, on device, program string) side {
	return runs(name, job{peer: peer, benchmark: "ordinary", device: on, batch: true}, program)
}

// ordinaryRows compares Starling with calls to the device's driver, and on CUDA with CUDASTF too.
func ordinaryRows(on device) func(settings) []row {
	return func(s settings) (rows []row) {
		all := slices.Concat(
			s.lengthComparisons(), s.stridedComparisons(), s.packedComparisons(),
			s.tripComparisons(), s.chainComparisons(), s.memoryComparisons(),
		)
		for _, c := range all {
			r := row{Title: c.title, Unit: c.unit, Sides: []side{programSide(starling, "", on, c.ours)}}
			if c.hand != "" {
				r.Sides = append(r.Sides, programSide(byHand, "ordinary-"+on.on, on, c.hand))
			}
			if on == gpu {
				r.Targets = c.targets
			}
			if on == gpu && c.stf != "" {
				r.Sides = append(r.Sides, programSide(cudaSTF, "ordinary-stf", on, c.stf))
			}
			rows = append(rows, r)
		}
		return s.gather(rows)
	}
}

// viewsRows compares each program with a smaller one. If a task costs the same in both, the whole cost is linear.
func viewsRows(s settings) []row {
	const smaller = "smaller"
	pair := func(title, program string, large, small int, others ...int) row {
		at := func(name string, size int) side {
			return programSide(name, "", host, named(program, append([]int{s.scaled(size, 2)}, others...)...))
		}
		return row{
			Title: title, Unit: "µs a task", Sides: []side{at("larger", large), at(smaller, small)},
			Targets: []target{costsAtMost(2, smaller)},
		}
	}
	return s.gather([]row{
		pair("a sliding window, 4,000 steps against 400", "sliding", 4000, 400),
		pair("first parts of one buffer, 5,000 requests against 500", "growing", 5000, 500),
		pair("every row and then every column, 2,000² against 200²", "crossing", 2000, 200),
		pair("reading a whole vector and writing a tile, 2,048 tiles against 16", "readwhole", 2048, 16, s.scaled(24000, 8)),
	})
}

// gather keeps the rows that -rows chooses, and gives each peer one job with all its programs,
// because opening a GPU takes longer than most of them do.
func (s settings) gather(rows []row) []row {
	rows = slices.DeleteFunc(rows, func(r row) bool {
		return !s.rows.MatchString(r.Title) && !s.rows.MatchString(r.Sides[0].figure)
	})
	programs := map[string][]string{}
	for _, r := range rows {
		for _, side := range r.Sides {
			if !slices.Contains(programs[side.job.peer], side.figure) {
				programs[side.job.peer] = append(programs[side.job.peer], side.figure)
			}
		}
	}
	for _, r := range rows {
		for i := range r.Sides {
			j := &r.Sides[i].job
			j.args = strings.Join(programs[j.peer], ",")
		}
	}
	return rows
}
