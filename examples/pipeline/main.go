// Pipeline turns JPEG, PNG, GIF, WebP, TIFF and BMP pictures into edge maps, on
// the CPU, OpenCL or CUDA, with the same bytes from each.
//
//	go run ./examples/pipeline [-on cpu|opencl|cuda] [-denoise] [-o DIR] [-trace FILE] [FILE or FOLDER...]
//
// Start reading at flow.go, which submits the tasks for one picture, and then
// stages.go, which defines them. denoise.go has a kernel that is written in Go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

const usage = `usage: pipeline [-on cpu|opencl|cuda] [-denoise] [-o DIR] [-trace FILE] [FILE or FOLDER...]

Turns each ` + formatNames + ` picture into an edge map, DIR/NAME` + outputSuffix + `.
With no input it draws its own sample pictures.
`

type options struct {
	on, outDir, trace string
	denoise           bool
	paths             []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], log.New(os.Stdout, "", 0), log.New(os.Stderr, "", 0))
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr *log.Logger) (status int) {
	opts, err := parseArgs(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}

	switch err := runBatch(ctx, opts, stdout, stderr); {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		stderr.Print("interrupted")
		return exitInterrupted
	default:
		stderr.Print(err)
		return exitFailed
	}
}

// parseArgs prints any error that it returns.
func parseArgs(args []string, stderr *log.Logger) (options, error) {
	var opts options
	flags := flag.NewFlagSet("pipeline", flag.ContinueOnError)
	flags.SetOutput(stderr.Writer())
	flags.Usage = func() {
		stderr.Print(usage, "\n")
		flags.PrintDefaults()
	}
	flags.StringVar(&opts.on, "on", "", "run the compute stages on one `back end` (default: whatever the machine has)")
	flags.BoolVar(&opts.denoise, "denoise", false, "remove noise first, by non-local means, which is much work without a GPU")
	flags.StringVar(&opts.outDir, "o", "edges", "the output `folder`")
	flags.StringVar(&opts.trace, "trace", "", "record a trace to this `file`")
	err := flags.Parse(args)
	if err != nil {
		return opts, err
	}
	opts.paths = flags.Args()
	if err = opts.check(); err != nil {
		stderr.Print(err)
		flags.Usage()
	}
	return opts, err
}

func (o options) check() error {
	if !slices.Contains([]string{"", "cpu", "opencl", "cuda"}, o.on) {
		return fmt.Errorf("-on is %q: use cpu, opencl or cuda", o.on)
	}
	if o.outDir == "" {
		return errors.New("-o needs a folder")
	}
	for _, path := range o.paths {
		if strings.HasPrefix(path, "-") {
			return fmt.Errorf("%s: options go before the files, and a file of that name is ./%[1]s", path)
		}
	}
	return nil
}
