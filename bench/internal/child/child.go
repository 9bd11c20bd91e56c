// Package child is Starling's side of each benchmark. It uses the public API and the default
// Config, takes the arguments that its peer takes, and prints a line of JSON for each sample.
package child

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	goruntime "runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/starling-go/starling/bench/internal/ordinary"
	"github.com/starling-go/starling/bench/internal/output"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
)

// Sample is one line of a child's output, or a peer's.
type Sample struct {
	Figures map[string]float64 `json:"figures"`
	// Checksum is the same for all programs given the same arguments. It is
	// empty where the program checks the result itself, and fails if it is wrong.
	Checksum string `json:"checksum,omitempty"`
	// Version describes the library or the device that did the work.
	Version string `json:"version,omitempty"`
	// Failures says why a figure is missing, where a process goes on to measure others.
	Failures map[string]string `json:"failures,omitempty"`
}

type figures = map[string]float64

// A bench is one run of a benchmark.
type bench struct {
	ctx      context.Context
	rt       *runtime.Runtime
	born     time.Time // just before rt
	on       string
	word     string
	numbers  []int
	programs []ordinary.Program
	out      *json.Encoder
}

const (
	programList     = "PROGRAM,..."
	graphParameters = "chain|lanes|wide|stencil|cholesky TASKS ROUNDS"
)

// A parameter in capitals is a number, except for programList. Any other lists the words allowed.
var benchmarks = map[string]struct {
	parameters string
	run        func(*bench) error
}{
	"graphs":     {graphParameters, graphs},
	"traced":     {graphParameters, traced},
	"wrapped":    {graphParameters, wrapped},
	"priority":   {graphParameters, prioritized},
	"nested":     {graphParameters, nested},
	"stealing":   {graphParameters, underPolicy(sched.WorkStealing())},
	"eager":      {graphParameters, underPolicy(sched.Eager())},
	"forkjoin":   {"fib|loop|rerun SIZE TIMES", forkJoin},
	"goroutines": {"fib|loop SIZE TIMES", forkJoinInGoroutines},
	"groups":     {"GROUPS ROUNDS", groups},
	"latency":    {"TRIALS", latency},
	"chain":      {"KERNELS", chain},
	"replay":     {"KERNELS", replay},
	"transfer":   {"pageable|locked BYTES SAMPLES", transfer},
	"cholesky":   {"float32|float64 N SAMPLES TILE", cholesky},
	"start":      {"", start},
	"ordinary":   {programList, ordinaryPrograms},
}

// Usage lists the benchmarks and their arguments.
func Usage() string {
	lines := []string{"bench run [-cpuprofile FILE] [-on DEVICE] BENCHMARK ARGUMENT...", "runs only Starling's side of one of these; kernels and cholesky run on cuda, or as -on says"}
	for _, name := range slices.Sorted(maps.Keys(benchmarks)) {
		lines = append(lines, strings.TrimRight("  "+name+" "+benchmarks[name].parameters, " "))
	}
	lines = append(lines, "where a PROGRAM is one of these")
	for _, program := range ordinary.Usage() {
		lines = append(lines, "  "+program)
	}
	return strings.Join(lines, "\n    ")
}

// Run runs the benchmark that the arguments name.
func Run(ctx context.Context, args []string, out io.Writer) (err error) {
	b := &bench{ctx: ctx, out: json.NewEncoder(out)}
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&b.on, "on", "cuda", "")
	profile := flags.String("cpuprofile", "", "")
	if err := cmp.Or(flags.Parse(args), b.parse(flags.Args())); err != nil {
		return fmt.Errorf("%w\nusage: %s", err, Usage())
	}
	if *profile != "" {
		if err := output.Profile.CheckReplaces(*profile); err != nil {
			return err
		}
		file, failed := os.Create(*profile)
		if failed != nil {
			return failed
		}
		defer func() { err = cmp.Or(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	b.born = time.Now()
	if b.rt, err = runtime.New(runtime.Config{}); err != nil {
		return err
	}
	defer b.rt.Close()
	return benchmarks[flags.Arg(0)].run(b)
}

func (b *bench) parse(args []string) error {
	if len(args) == 0 || benchmarks[args[0]].run == nil {
		return errors.New("name one of the benchmarks")
	}
	parameters := strings.Fields(benchmarks[args[0]].parameters)
	if len(args)-1 != len(parameters) {
		return fmt.Errorf("%s takes %d arguments", args[0], len(parameters))
	}
	for i, name := range parameters {
		arg, least := args[i+1], 1
		if name == "ROUNDS" {
			least = 0
		}
		n, err := strconv.ParseInt(arg, 10, 32)
		switch {
		case name == programList:
			if b.programs, err = ordinary.Parse(arg); err != nil {
				return err
			}
		case strings.Contains(name, "|"):
			b.word = arg
			if !slices.Contains(strings.Split(name, "|"), arg) {
				return fmt.Errorf("%q is not one of %s", arg, name)
			}
		case err != nil || int(n) < least:
			return fmt.Errorf("%s is %q: give a number from %d to %d", name, arg, least, math.MaxInt32)
		default:
			b.numbers = append(b.numbers, int(n))
		}
	}
	return nil
}

// perTask times submit and the Wait after it. Allocations are the whole
// process's, and rounded so that the few that Wait makes once do not show.
func perTask(g *runtime.Group, submit func() (tasks int)) (figures, error) {
	var before, after goruntime.MemStats
	goruntime.GC() // of what the set-up left
	goruntime.ReadMemStats(&before)
	began := time.Now()
	tasks := float64(submit())
	err := g.Wait()
	took := time.Since(began)
	goruntime.ReadMemStats(&after)
	return figures{
		"ns_per_task":     float64(took) / tasks,
		"allocs_per_task": math.Round(float64(after.Mallocs-before.Mallocs)/tasks*100) / 100,
	}, err
}

func checksum(sum uint64) string { return fmt.Sprintf("%016x", sum) }

// warmThenSample calls measure once to warm up, and then prints what each further call returns.
func (b *bench) warmThenSample(samples int, measure func() (Sample, error)) error {
	for i := range 1 + samples {
		sample, err := measure()
		if err == nil && i > 0 {
			err = b.out.Encode(sample)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
