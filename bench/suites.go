package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/starling-go/starling/examples/cholesky/tiled"
)

// A suite is rows that are measured together, and chosen by one name.
type suite struct {
	name, about string
	rows        func(settings) []row
	// conclude, if set, turns the measured rows into those reported.
	conclude func(rows []row, cores int) []row
}

var suites = []suite{
	{"empty", "the cost of an empty task", emptyRows, nil},
	{"sweep", "the shortest stencil task that keeps the cores 50% efficient", sweepRows, concludeSweep},
	{"stencil", "small tasks against the serial loop", stencilRows, nil},
	{"allocs", "allocations in steady state", allocsRows, nil},
	{"scale", "ten times the tasks, and ten times the handles", scaleRows, nil},
	{"trace", "what recording a trace adds to an empty task", traceRows, concludeTrace},
	{"groups", "many small groups, and one task on an idle runtime", groupsRows, nil},
	{"forkjoin", "recursion, a parallel loop and a replayed chain", forkJoinRows, nil},
	{"variants", "an empty task with a priority, nested, under other policies and on wrapped data", variantRows, nil},
	{"cuda", "a chain of dependent tiny CUDA kernels", cudaRows, nil},
	{"opencl", "a chain of dependent tiny OpenCL kernels", openCLRows, nil},
	{"ordinary", "small untuned programs on CUDA", ordinaryRows(gpu), nil},
	{"ordinary-opencl", "the same on NVIDIA's OpenCL", ordinaryRows(nvidia), nil},
	{"go-cuda", "kernels written in Go, beside hand-written CUDA", deviceKernelRows(gpu), nil},
	{"go-opencl", "the same beside OpenCL C, on NVIDIA's OpenCL", deviceKernelRows(nvidia), nil},
	{"go-cpu", "the same beside plain Go loops, and on every core", coreKernelRows, nil},
	{"ops-cuda", "package ops on CUDA, beside CUB and cuBLAS", deviceOpsRows(gpu), nil},
	{"ops-opencl", "package ops on NVIDIA's OpenCL, beside the same", deviceOpsRows(nvidia), nil},
	{"ops-cpu", "package ops on the cores, beside plain Go", coreOpsRows, nil},
	{"views", "many overlapping views on the CPU, at two sizes", viewsRows, nil},
	{"transfer", "one slice to the GPU and back", transferRows, nil},
	{"cholesky-gpu", "Cholesky from page-locked host memory and back", gpuCholeskyRows, nil},
	{"cholesky-cpu", "Cholesky on the cores", cpuCholeskyRows, nil},
	{"start", "from runtime.New to the first kernel's result", startRows, nil},
}

const (
	starling, starPU, gnu, llvm, serial = "Starling", "StarPU", "GNU OpenMP", "LLVM OpenMP", "serial loop"
	taskflow, tbb, goroutines           = "Taskflow", "oneTBB", "goroutines"

	nsPerTask = "ns_per_task"
)

// scaled applies -size to an amount of work.
func (s settings) scaled(amount, least int) int { return max(int(float64(amount)*s.size), least) }

// rank applies -size to the work of factoring a matrix.
func (s settings) rank(n int) int { return max(int(float64(n)*math.Cbrt(s.size)), 1) }

func ours(benchmark string, on device, args string) job {
	return job{benchmark: benchmark, args: args, device: on}
}

func (s settings) graph(pattern string, tasks, rounds int) job {
	const widestStep = 64
	return ours("graphs", host, fmt.Sprint(pattern, " ", s.scaled(tasks, widestStep), " ", rounds))
}

func (s settings) chain(on device) job { return ours("chain", on, fmt.Sprint(s.scaled(30_000, 8))) }

func runs(name string, j job, figure string) side { return side{Name: name, job: j, figure: figure} }

// checked is Starling's side of a graph, whose checksum must be the serial loop's.
func checked(name string, graph job, figure string) side {
	return side{Name: name, job: graph, oracle: graph.by("serial"), figure: figure}
}

func runtimes(graph job) []side {
	return []side{
		checked(starling, graph, nsPerTask), runs(starPU, graph.by("starpu"), nsPerTask),
		runs(gnu, graph.by("gomp"), nsPerTask), runs(llvm, graph.by("llvm"), nsPerTask),
	}
}

var patterns = []string{"chain", "lanes", "stencil", "cholesky"}

func emptyRows(s settings) (rows []row) {
	tasks := 200_000
	if s.cores > 4 {
		tasks = 50_000 // the peers slow down with more cores
	}
	for _, pattern := range patterns {
		j := s.graph(pattern, tasks, 0)
		rows = append(rows, row{
			Title: pattern, Unit: "ns a task", Sides: append(runtimes(j), runs(taskflow, j.by("taskflow"), nsPerTask), runs(tbb, j.by("tbb"), nsPerTask)),
			Targets: []target{leads(15, starPU).on(2), leads(1, gnu, llvm).on(2), leads(25, starPU).on(16), leads(4, gnu, llvm).on(16)},
		})
	}
	return rows
}

func stencilRows(s settings) []row {
	j := s.graph("stencil", 50_000, 1500)
	return []row{{
		Title: "stencil, 1,500 rounds a task", Unit: "ns a task",
		Sides:   []side{runs(starling, j, nsPerTask), runs(serial, j.by("serial"), nsPerTask)},
		Targets: []target{leads(1.6, serial).on(2)},
	}}
}

func allocsRows(s settings) (rows []row) {
	const unit, figure = "allocations a task", "allocs_per_task"
	for _, pattern := range patterns {
		sides := []side{checked(starling, s.graph(pattern, 200_000, 0), figure)}
		rows = append(rows, row{Title: pattern + " on the CPU", Unit: unit, Sides: sides, Targets: []target{atMost(0)}})
	}
	for _, d := range []device{pocl, gpu} {
		sides := []side{runs(starling, s.chain(d), figure)}
		rows = append(rows, row{Title: "chain on " + d.name, Unit: unit, Sides: sides, Targets: []target{atMost(1)}})
	}
	return rows
}

func scaleRows(s settings) []row {
	const tasks, base = 200_000, "the base"
	tenfold := func(title, name string, large, small job) row {
		return row{
			Title: title, Unit: "ns a task", Sides: []side{checked(name, large, nsPerTask), checked(base, small, nsPerTask)},
			Targets: []target{costsAtMost(1.2, base)},
		}
	}
	return []row{
		tenfold("stencil", "10× the tasks", s.graph("stencil", 10*tasks, 0), s.graph("stencil", tasks, 0)),
		tenfold("10,240 lanes against 1,024", "10× the handles", s.graph("wide", tasks, 0), s.graph("lanes", tasks, 0)),
	}
}

func traceRows(s settings) (rows []row) {
	for _, pattern := range []string{"lanes", "stencil"} {
		plain := s.graph(pattern, 150_000, 0)
		traced := plain
		traced.benchmark = "traced"
		rows = append(rows, row{Title: pattern, Unit: "ns a task", Sides: []side{runs("recording", traced, nsPerTask), checked("not recording", plain, nsPerTask)}})
	}
	return rows
}

// concludeTrace adds the difference between each pair of runs.
func concludeTrace(rows []row, _ int) []row {
	for _, r := range slices.Clone(rows) {
		added := side{Name: "recording adds"}
		for run := range min(len(r.Sides[0].Samples), len(r.Sides[1].Samples)) {
			added.Samples = append(added.Samples, max(0, r.Sides[0].Samples[run]-r.Sides[1].Samples[run]))
		}
		rows = append(rows, row{Title: r.Title + ", the difference", Unit: r.Unit, Sides: []side{added}, Targets: []target{atMost(150)}})
	}
	return rows
}

func groupsRows(s settings) []row {
	all := ours("groups", host, fmt.Sprint(s.scaled(1500, 1), " 300"))
	one, idle := all, ours("latency", host, fmt.Sprint(s.scaled(50, 1)))
	one.cores = 1
	return []row{{
		Title: "64 goroutines, groups of 10 tasks of 300 rounds", Unit: "groups a ms", HigherIsBetter: true,
		Sides:   []side{runs("every core", all, "groups_per_ms"), runs("1 core", one, "groups_per_ms")},
		Targets: []target{leads(8, "1 core").on(16)},
	}, {
		Title: "idle, from submission to result", Unit: "µs",
		Sides: []side{runs(starling, idle, "task_us"), runs("a goroutine", idle, "goroutine_us")},
	}}
}

func chainRow(j job, name, peer string) row {
	return row{
		Title: j.device.name, Unit: "ns a kernel", Sides: []side{runs(starling, j, nsPerTask), runs(name, j.by(peer), nsPerTask)},
		Targets: []target{costsAtMost(1.25, name)},
	}
}

func cudaRows(s settings) []row {
	replayed := runs(starling, ours("replay", gpu, fmt.Sprint(s.scaled(200_000, 8))), nsPerTask)
	return []row{
		chainRow(s.chain(gpu), "hand-written CUDA", "cuda-chain"),
		{Title: gpu.name + ", replayed", Unit: "ns a kernel", Sides: []side{replayed}, Targets: []target{atMost(1000)}},
	}
}

func openCLRows(s settings) []row {
	return []row{chainRow(s.chain(pocl), "hand-written C", "opencl"), chainRow(s.chain(nvidia), "hand-written C", "opencl")}
}

func transferRows(s settings) []row {
	bytes := min(s.scaled(1<<30, 4), math.MaxInt32)
	trip := func(memory, title, name string, lead float64) row {
		j := ours("transfer", gpu, fmt.Sprint(memory, " ", bytes, " ", batchSize))
		j.batch = true
		return row{
			Title: fmt.Sprintf("%s MiB, %s", digits(float64(bytes)/(1<<20)), title), Unit: "GB/s", HigherIsBetter: true,
			Sides:   []side{runs(starling, j, "gb_per_s"), runs(name, j.by("cuda-transfer"), "gb_per_s")},
			Targets: []target{leads(lead, name)},
		}
	}
	return []row{trip("pageable", "ordinary", "pageable cudaMemcpy", 3), trip("locked", "page-locked", "pinned cudaMemcpy", 0.9)}
}

// factorings returns Starling's job and the peer's. They print no checksum: each checks its own residual.
func factorings(on device, precision, peer string, n, tile int) (tiles, whole job) {
	args := fmt.Sprint(n, " ", batchSize)
	return job{benchmark: "cholesky", args: fmt.Sprint(precision, " ", args, " ", tile), device: on, batch: true},
		job{peer: peer, benchmark: "cholesky", args: args, device: on, batch: true}
}

func gpuCholeskyRows(s settings) []row {
	const trip = "cuSOLVER, host to host"
	n := s.rank(32768)
	in := func(precision string, lead float64) row {
		tiles, whole := factorings(gpu, precision, "cusolver-"+precision, n, tiled.CUDATile)
		return row{
			Title: fmt.Sprintf("%s, n = %d", precision, n), Unit: "GFLOP/s", HigherIsBetter: true,
			Sides:   []side{runs(starling, tiles, "gflops"), runs(trip, whole, "gflops"), runs("cuSOLVER, resident", whole, "resident_gflops")},
			Targets: []target{leads(lead, trip)},
		}
	}
	return []row{in("float32", 1.3), in("float64", 1.6)}
}

func cpuCholeskyRows(s settings) []row {
	const threaded = "threaded OpenBLAS"
	n := s.rank(8000) // no power of two, at which rows would share cache sets
	tiles, whole := factorings(host, "float64", "openblas", n, min(max(n/16&^63, 192), 512))
	return []row{{
		Title: fmt.Sprintf("float64, n = %d", n), Unit: "GFLOP/s", HigherIsBetter: true,
		Sides: []side{runs(starling, tiles, "gflops"), runs(threaded, whole, "gflops")}, Targets: []target{leads(1, threaded).on(16)},
	}}
}

func startRows(settings) (rows []row) {
	for _, d := range []device{gpu, pocl} {
		warm, cold := job{benchmark: "start", device: d, cache: warmCache}, job{benchmark: "start", device: d, cache: coldCache}
		rows = append(rows, row{Title: d.name, Unit: "ms", Sides: []side{runs("warm cache", warm, "ms"), runs("cold cache", cold, "ms")}})
	}
	return rows
}
