package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	goruntime "runtime"
	"slices"
	"time"
)

// compare prints and saves each suite as it ends, so that a run that is cut short is not lost.
func compare(ctx context.Context, s settings, self string, chosen []suite, out *log.Logger) (err error) {
	var needed []string
	for _, suite := range chosen {
		for _, j := range jobsOf(suite.rows(s)) {
			if j.peer != "" {
				needed = append(needed, j.peer)
			}
		}
	}
	h := harness{settings: s}
	if h.programs, err = buildPeers(ctx, s.peers, needed); err != nil {
		return err
	}
	h.programs[""] = program{path: self}
	if h.scratch, err = os.MkdirTemp("", "starling-bench"); err != nil {
		return err
	}
	defer removeAll(h.scratch)

	all := results{
		Date: time.Now().UTC().Format(time.DateOnly), Hardware: fmt.Sprintf("%s, %d cores", processor(), goruntime.NumCPU()),
		Go: goruntime.Version(), Cores: s.cores, Size: s.size,
	}
	out.Print(all.heading())
	var failures []error
	for _, suite := range chosen {
		began, rows := time.Now(), suite.rows(s)
		if len(rows) == 0 {
			out.Printf("\nNo row of %s matches -rows.", suite.name)
			continue
		}
		h.measure(ctx, rows)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if slices.ContainsFunc(rows, row.failed) {
			failures = append(failures, fmt.Errorf("the suite %s failed", suite.name))
		}
		if suite.conclude != nil {
			rows = suite.conclude(rows, s.cores)
		}
		result := suiteResult{suite.name, suite.about, rows}
		report := result.report
		if s.markdown {
			report = result.table
		}
		out.Printf("%s\n[took %.1f s]", report(s.cores), time.Since(began).Seconds())
		all.Suites = append(all.Suites, result)
		if s.json != "" {
			if err := all.save(s.json); err != nil {
				return err
			}
		}
	}
	return errors.Join(failures...)
}
