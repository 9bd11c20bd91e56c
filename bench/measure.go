package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/starling-go/starling/bench/internal/child"
)

// A harness is what the suites of one invocation share.
type harness struct {
	settings
	programs map[string]program
	scratch  string
}

// An outcome is what all the runs of one job gave.
type outcome struct {
	samples []child.Sample
	absent  string
	err     error
}

func jobsOf(rows []row) (jobs []job) {
	for _, r := range rows {
		for _, s := range r.Sides {
			for _, j := range []job{s.job, s.oracle} {
				if j != (job{}) && !slices.Contains(jobs, j) {
					jobs = append(jobs, j)
				}
			}
		}
	}
	return jobs
}

// measure fills in the rows. The jobs take turns, in an order that is reversed
// at each pass, so that a machine that drifts favours no side.
func (h harness) measure(ctx context.Context, rows []row) {
	jobs := jobsOf(rows)
	outcomes := map[job]*outcome{}
	checksums := ledger{}
	for _, j := range jobs {
		outcomes[j] = &outcome{}
	}
	for pass := -1; pass < h.runs; pass++ { // the first only fills caches
		for _, j := range jobs {
			o := outcomes[j]
			if o.absent != "" || o.err != nil || pass < 0 && j.cache != warmCache || j.batch && pass%batchSize != 0 {
				continue
			}
			var samples []child.Sample
			limited, cancel := context.WithTimeoutCause(ctx, h.limit, fmt.Errorf("it ran past -limit, %v", h.limit))
			samples, o.absent, o.err = j.run(limited, h.programs[j.peer], cmp.Or(j.cores, h.cores), h.scratch)
			cancel()
			checksums.add(j, samples)
			if pass >= 0 {
				o.samples = append(o.samples, samples...)
			}
		}
		slices.Reverse(jobs)
	}
	for _, r := range rows {
		for i := range r.Sides {
			side := &r.Sides[i]
			o := outcomes[side.job]
			if oracle := outcomes[side.oracle]; oracle != nil {
				o.err = cmp.Or(o.err, oracle.err)
				if oracle.absent != "" {
					side.Note = "(not checked against the serial loop: " + oracle.absent + ")"
				}
			}
			side.fill(*o, checksums.disagreement(side.job))
		}
	}
}

func (s *side) fill(o outcome, wrong error) {
	s.Command, s.Skipped = s.job.String(), o.absent
	if err := cmp.Or(o.err, wrong); err != nil {
		s.Failed = err.Error()
		return
	}
	for _, sample := range o.samples {
		if failure, failed := sample.Failures[s.figure]; failed {
			s.Samples, s.Failed = nil, failure
			return
		}
		if value, found := sample.Figures[s.figure]; found {
			s.Samples, s.Version = append(s.Samples, value), sample.Version
		}
	}
	if len(o.samples) > 0 && !s.measured() {
		s.Failed = "it printed no " + s.figure
	}
}

// A ledger has, for each piece of work, the different checksums printed and who printed each first.
type ledger map[string][]entry

type entry struct {
	checksums []string
	by        job
}

func (j job) work() string { return j.benchmark + " " + j.args }

func (l ledger) add(j job, samples []child.Sample) {
	e := entry{by: j}
	for _, sample := range samples {
		if sample.Checksum != "" {
			e.checksums = append(e.checksums, sample.Checksum)
		}
	}
	seen := slices.ContainsFunc(l[j.work()], func(other entry) bool { return slices.Equal(other.checksums, e.checksums) })
	if len(samples) > 0 && !seen {
		l[j.work()] = append(l[j.work()], e)
	}
}

func (l ledger) disagreement(j job) error {
	if e := l[j.work()]; len(e) > 1 {
		return fmt.Errorf("the checksums differ: %v from %q, and %v from %q", e[0].checksums, e[0].by, e[1].checksums, e[1].by)
	}
	return nil
}
