package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	goruntime "runtime"

	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

// runBatch converts what it can, and returns an error unless that was everything.
func runBatch(ctx context.Context, opts options, stdout, stderr *log.Logger) error {
	rt, err := runtime.New(runtime.Config{MemoryLimits: budget(), Trace: trace.Options{File: opts.trace}})
	if err != nil {
		return err
	}
	defer func() {
		if err := rt.Close(); err != nil { // over the trace, which fails no picture
			stderr.Print(err)
		}
	}()

	// A missing device should be one error now, not one for each picture.
	if opts.on != "" {
		for _, stage := range computeStages(opts.denoise) {
			if err := rt.Prepare(ctx, stage, runtime.On(opts.on)); err != nil {
				return fmt.Errorf("cannot run on %s: %w", opts.on, err)
			}
		}
	}
	if err := os.MkdirAll(opts.outDir, 0o777); err != nil {
		return fmt.Errorf("cannot make the output folder: %w", err)
	}
	if len(opts.paths) == 0 {
		folder, err := drawSamples()
		if err != nil {
			return fmt.Errorf("cannot draw the samples: %w", err)
		}
		defer os.RemoveAll(folder) //nolint:errcheck // it is a temporary folder
		opts.paths = []string{folder}
	}

	inputs, leftOut := findInputs(opts.paths)
	for _, file := range leftOut {
		stderr.Printf("left out %s: %s", file.path, file.leftOut)
	}
	jobs := nameOutputs(inputs, opts.outDir)
	progress := newProgress(len(jobs), stdout, stderr)
	convertAll(ctx, rt, jobs, opts.denoise, runtime.On(opts.on), progress.record)
	written := progress.finish()

	stdout.Printf("wrote %d of %d edge maps to %s\n\n%v", written, len(jobs), opts.outDir, rt.Stats())
	if written < len(jobs) {
		return fmt.Errorf("skipped %d of %d inputs", len(jobs)-written, len(jobs))
	}
	return nil
}

// budget is the bytes that pictures may take at once: room for a phone's photograph on each of up to 16 cores, and one on a device.
func budget() map[string]int {
	return map[string]int{"cpu": (min(goruntime.GOMAXPROCS(0), 16) + 1) * 100_000_000}
}

// convertAll calls done, in order, for each job that ends without being cancelled.
func convertAll(ctx context.Context, rt *runtime.Runtime, jobs []job, denoising bool, on runtime.Option, done func(job, error)) {
	g := rt.Group(ctx, runtime.Name("pictures"))
	defer g.Wait() //nolint:errcheck // each picture's failure goes to done

	// Submit waits when the group's window is full, which must not hold up the reports.
	submitted := make(chan job, len(jobs))
	go func() {
		defer close(submitted)
		for i := 0; i < len(jobs) && ctx.Err() == nil; i++ {
			j := jobs[i]
			if j.err == nil {
				j.written, j.err = submitPicture(g, j, denoising, on)
			}
			submitted <- j
		}
	}()
	for j := range submitted {
		<-j.written.Done()
		if err := cmp.Or(j.err, j.written.Err()); err == nil || ctx.Err() == nil {
			done(j, err)
		}
	}
}
