package runtime_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

func TestAFullDiskFailsOnlyTheTrace(t *testing.T) {
	rt, x := start(t, runtime.Config{Trace: trace.Options{File: "/dev/full"}}), data.CloneValue(0)
	g := rt.Group(t.Context())
	for range 5000 {
		increment(g, x)
	}
	succeed(t, g.Wait())
	equal(t, "x", valueOf(t, g, x), 5000)
	failWith(t, rt.StopTrace(), syscall.ENOSPC, "incomplete")
	equal(t, "the warning", strings.Contains(fmt.Sprint(rt.Stats().Warnings), "no space left"), true)
}

func TestAStalledDiskHoldsUpNoTaskAndEveryDropIsCounted(t *testing.T) {
	const tasks = 300_000
	path := filepath.Join(t.TempDir(), "pipe")
	succeed(t, syscall.Mkfifo(path, 0o600))
	rt, x := start(t, runtime.Config{Trace: trace.Options{File: path}}), data.CloneValue(0)
	g := rt.Group(t.Context())
	for range tasks {
		increment(g, x)
	}
	succeed(t, g.Wait())
	pipe, err := os.Open(path)
	succeed(t, err)
	stopped := make(chan error)
	go func() { stopped <- rt.StopTrace() }()
	recorded, err := tracefile.Read(pipe)
	succeed(t, err)
	succeed(t, <-stopped)
	succeed(t, pipe.Close())
	equal(t, "the tasks kept and dropped", int64(len(recorded.Tasks))+recorded.Dropped, tasks)
	equal(t, "the warning", recorded.Dropped > 0 && strings.Contains(fmt.Sprint(rt.Stats().Warnings), fmt.Sprint("lacks ", recorded.Dropped)), true)
}
