package main

import "slices"

const inGo = "in Go"

// A kernelPair is a row that runs one program with a Go kernel and with a hand-written one, both through Starling.
type kernelPair struct {
	title, program string
	size, tasks    int
	// times is the most that the Go kernel may cost, as a multiple.
	times float64
}

func (s settings) deviceKernelPairs() []kernelPair {
	const tasks = 20
	length := s.scaled(1<<26, 1)
	return []kernelPair{
		{"copy, 2²⁶ float32", "copy", length, tasks, 1.1},
		{"triad, 2²⁶ float32", "triad", length, tasks, 1.1},
		{"axpy, 2²⁶ float32", "axpy", length, tasks, 1.1},
		{"dot product, 2²⁶ float64", "dot", length, tasks, 1.1},
		{"stencil, 8,192²", "stencil", s.edge(8192, 2), tasks, 1.1},
		{"histogram, 2²⁸ bytes", "histogram", s.scaled(1<<28, 1), tasks, 1.1},
		{"tiled matrix product, 2,048²", "product", s.edge(2048, 3), 3, 1.25},
		{"n-body with fast maths, 131,072 bodies", "nbody", s.edge(1<<17, 2), 1, 1.25},
		{"untiled matrix product, 2,048²", "untiled", s.edge(2048, 3), 3, 1.25},
		{"blur of 7 × 7, 4,096²", "blur", s.edge(4096, 2), tasks, 1.25},
		{"sparse product, 2²⁰ rows", "sparse", s.scaled(1<<20, 1), tasks, 1.25},
	}
}

// coreKernelPairs are small enough for a core's caches, so that memory does not hide the instructions.
func (s settings) coreKernelPairs() []kernelPair {
	const tasks = 200
	length := s.scaled(1<<16, 1)
	return []kernelPair{
		{"one core: copy, 65,536 float32", "copy", length, tasks, 1.25},
		{"one core: triad, 65,536 float32", "triad", length, tasks, 1.25},
		{"one core: axpy, 65,536 float32", "axpy", length, tasks, 1.25},
		{"one core: dot product, 65,536 float64", "dot", length, tasks, 1.25},
		{"one core: stencil, 256²", "stencil", s.edge(256, 2), tasks, 1.25},
		{"one core: histogram, 2¹⁸ bytes", "histogram", s.scaled(1<<18, 1), tasks, 1.25},
		{"one core: matrix product, 256²", "product", s.edge(256, 3), 2, 1.25},
		{"one core: n-body, 2,048 bodies", "nbody", s.edge(2048, 2), 2, 1.25},
		{"one core: untiled matrix product, 250²", "untiled", s.edge(250, 3), 2, 1.25},
		{"one core: blur of 7 × 7, 256²", "blur", s.edge(256, 2), 10, 1.25},
		{"one core: sparse product, 4,096 rows", "sparse", s.scaled(4096, 1), tasks, 1.25},
	}
}

func (s settings) tinyKernelPairs() []kernelPair {
	return []kernelPair{
		{"a chain of tiny tasks, of 1 element", "axpy", 1, s.scaled(8192, 8), 1.1},
		{"a chain of tiny tasks, of 256 elements", "axpy", 256, s.scaled(8192, 8), 1.1},
		{"a tiny task and a Read", "read", 1, s.scaled(1000, 2), 1.1},
	}
}

// pairRows runs all the sides in one process, on so many cores, or on those of -cores if that is 0.
func (s settings) pairRows(pairs []kernelPair, on device, cores int) (rows []row) {
	for _, p := range pairs {
		running := func(name, prefix string) side {
			made := programSide(name, "", on, named(prefix+p.program, p.size, p.tasks))
			made.job.cores = cores
			return made
		}
		r := row{Title: p.title, Unit: "µs a task", Sides: []side{running(inGo, "go-"), running(byHand, "hand-")}}
		if on == gpu || on == host {
			r.Targets = []target{costsAtMost(p.times, byHand)}
		}
		rows = append(rows, r)
	}
	return s.gather(rows)
}

func deviceKernelRows(on device) func(settings) []row {
	return func(s settings) []row {
		return s.pairRows(slices.Concat(s.deviceKernelPairs(), s.tinyKernelPairs()), on, 0)
	}
}

func coreKernelRows(s settings) []row {
	const oneCore = "on one core"
	all := programSide(inGo, "", host, named("go-nbody", s.edge(16384, 2), 1))
	one := all
	one.Name = oneCore
	one.job.cores = 1
	scaling := row{
		Title: "every core: one task of n-body, 16,384 bodies", Unit: "µs a task",
		Sides: []side{all, one}, Targets: []target{leads(13, oneCore).on(16)},
	}
	return slices.Concat(s.pairRows(s.coreKernelPairs(), host, 1), s.gather([]row{scaling}), s.pairRows(s.tinyKernelPairs(), host, 0))
}
