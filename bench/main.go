// Bench measures Starling beside StarPU, OpenMP, CUDASTF, and hand-written CUDA, OpenCL and BLAS calls.
//
//	go run ./bench [flags] [SUITE...]
//
// It builds the peers, runs each side in turn as a process of its own, compares their checksums,
// and prints the figures with their targets. It fails for a wrong result, and not for a missed
// target. Run it with -h for the suites and its other commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	goruntime "runtime"
	"slices"
	"strings"
	"time"

	"github.com/starling-go/starling/bench/internal/child"
	"github.com/starling-go/starling/bench/internal/output"
	"github.com/starling-go/starling/runtime"
)

type settings struct {
	cores, runs int
	size        float64
	limit       time.Duration
	peers, json string
	rows        *regexp.Regexp
	markdown    bool
}

func (s settings) check() error {
	if s.cores < 1 || s.cores > goruntime.NumCPU() || s.runs < 1 || s.limit <= 0 || !(s.size > 0 && s.size <= 100) {
		return fmt.Errorf("-cores must be 1 to %d, -runs and -limit positive, and -size above 0 and at most 100", goruntime.NumCPU())
	}
	return nil
}

// defaultPeers is the folder that scripts/pack-bench puts beside the program, or else one in the user's cache.
func defaultPeers(self string) string {
	packed := filepath.Join(filepath.Dir(self), "built-peers")
	cache, noCache := os.UserCacheDir()
	if _, err := os.Stat(packed); err == nil || noCache != nil {
		return packed
	}
	return filepath.Join(cache, "starling-bench")
}

func usage(flags *flag.FlagSet) string {
	var text strings.Builder
	fmt.Fprintf(&text, `bench [flags] [SUITE...]
    measures the suites, or all of them
bench chart FILE FOLDER
    draws the results that -json saved, as FOLDER/SUITE.svg
bench [-peers FOLDER] build PEER...
    only builds peers, and prints their paths
%s

Suites:
`, child.Usage())
	for _, s := range suites {
		fmt.Fprintf(&text, "  %-15s %s\n", s.name, s.about)
	}
	text.WriteString("\nFlags:\n")
	flags.SetOutput(&text)
	flags.PrintDefaults()
	return text.String()
}

func choose(names []string) (chosen []suite, err error) {
	for _, name := range names {
		i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no suite %q: -h lists them, and flags go first", name)
		}
		chosen = append(chosen, suites[i])
	}
	if chosen == nil {
		return suites, nil
	}
	return chosen, nil
}

func chartCommand(args []string, out *log.Logger) error {
	if len(args) != 2 {
		return errors.New("usage: bench chart FILE FOLDER")
	}
	saved, err := load(args[0])
	if err != nil {
		return err
	}
	paths, err := drawCharts(saved, args[1])
	for _, path := range paths {
		out.Print(path)
	}
	return err
}

func buildCommand(ctx context.Context, dir string, names []string, out *log.Logger) error {
	programs, err := buildPeers(ctx, dir, names)
	if err != nil {
		return err
	}
	for _, name := range names {
		if programs[name].absent != "" {
			return fmt.Errorf("%s: %s", name, programs[name].absent)
		}
		out.Print(programs[name].path)
	}
	return nil
}

func run(ctx context.Context, args []string, stdout io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	s := settings{rows: regexp.MustCompile("")}
	flags, out := flag.NewFlagSet("bench", flag.ContinueOnError), log.New(stdout, "", 0)
	flags.SetOutput(io.Discard)
	flags.IntVar(&s.cores, "cores", goruntime.GOMAXPROCS(0), "confine every side to this `number` of cores")
	flags.IntVar(&s.runs, "runs", 3, "the `number` of samples of each side; a process of transfer or cholesky-* gives three, and one of ordinary*, go-*, ops-* or views stands for three")
	flags.Float64Var(&s.size, "size", 1, "scale the work by this `factor`")
	flags.DurationVar(&s.limit, "limit", 2*time.Minute, "fail a process that runs for longer than this `time`")
	flags.StringVar(&s.peers, "peers", defaultPeers(self), "keep the built peers in this `folder`")
	flags.StringVar(&s.json, "json", "", "save the results in this `file`")
	flags.TextVar(s.rows, "rows", regexp.MustCompile(""), "in ordinary*, go-*, ops-* and views, measure only the rows whose title or program matches this `regexp`")
	flags.BoolVar(&s.markdown, "markdown", false, "print each suite as a Markdown table of medians and ratios")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		out.Print(usage(flags))
		return nil
	} else if err != nil {
		return fmt.Errorf("%w: -h lists the flags", err)
	}
	switch flags.Arg(0) {
	case "run":
		return child.Run(ctx, flags.Args()[1:], stdout)
	case "chart":
		return chartCommand(flags.Args()[1:], out)
	case "build":
		return buildCommand(ctx, s.peers, flags.Args()[1:], out)
	}
	chosen, err := choose(flags.Args())
	if err := errors.Join(err, s.check(), output.Results.CheckReplaces(s.json)); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return compare(ctx, s, self, chosen, out)
}

func main() {
	log.SetFlags(0)
	err := run(context.Background(), os.Args[1:], os.Stdout)
	if errors.Is(err, runtime.ErrNoDevice) {
		log.Print(err)
		os.Exit(absentStatus)
	} else if err != nil {
		log.Fatal(err)
	}
}
