package main

import (
	"errors"
	"io"
	"io/fs"
	"log"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/starling-go/starling/runtime"
)

// progress tells the user how each job ended, under a bar if stderr is a terminal.
type progress struct {
	stdout, stderr *log.Logger
	bar            *progressbar.ProgressBar // its errors are ignored, for it is only decoration
	written        int
}

func newProgress(jobs int, stdout, stderr *log.Logger) *progress {
	screen := io.Discard
	if file, ok := stderr.Writer().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		screen = file
	}
	return &progress{stdout: stdout, stderr: stderr, bar: progressbar.NewOptions(jobs,
		progressbar.OptionSetWriter(screen),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

func (p *progress) record(j job, err error) {
	switch {
	case err != nil:
		_ = p.bar.Clear()
		p.stderr.Printf("skipped %s: %v", j.input, plainCause(j, err))
	case j.numbered:
		_ = p.bar.Clear()
		p.stdout.Printf("%s -> %s", j.input, j.output)
		fallthrough
	default:
		p.written++
	}
	_ = p.bar.Add(1)
}

// finish removes the bar, and returns the number of edge maps written.
func (p *progress) finish() int {
	_ = p.bar.Finish()
	return p.written
}

// plainCause leaves out what the user of a bad file does not need: the codelet, and the path again.
func plainCause(j job, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == j.input {
		return failure.Err
	}
	if failure, ok := errors.AsType[*runtime.TaskError](err); ok && failure.Device == "cpu" && failure.Stack == "" {
		return failure.Err
	}
	return err
}
