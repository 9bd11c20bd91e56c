package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A driver's compiler may crash or hang on a damaged file, and takes its process with it.
// So build runs itself again, and outlives the compiler to say what happened.
const (
	isolatedVariable = "STARLING_ISOLATED_BUILD"
	// isolatedOffset is added to the new process's own failures, because LLVM
	// exits with status 1 when it gives up, and Go with 2 after a crash.
	isolatedOffset = 100
)

func isolated() bool { return os.Getenv(isolatedVariable) != "" }

// isolate runs the command line in a new process, and calls crashed if that does not end normally. A limit of 0 is none.
func isolate(ctx context.Context, limit time.Duration, crashed func(error) error) error {
	self, err := os.Executable()
	if err != nil {
		return failure{err}
	}
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	var stderr strings.Builder
	child := exec.CommandContext(ctx, self, os.Args[1:]...)
	child.WaitDelay = time.Second // a linker that the driver started may keep the pipe open
	child.Env = append(os.Environ(), isolatedVariable+"=1")
	child.Stdin = os.Stdin
	child.Stdout = os.Stdout
	child.Stderr = &stderr
	err = child.Run()
	status := child.ProcessState.ExitCode()
	switch {
	case status == 0 || status == isolatedOffset+exitFailed || status == isolatedOffset+exitUsage:
	case ctx.Err() != nil:
		return crashed(fmt.Errorf("the build was stopped after %v: if it needs longer, raise --timeout", limit))
	case child.ProcessState == nil:
		return failure{err}
	default:
		firstLine, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return crashed(fmt.Errorf("the compiler crashed, perhaps on a damaged input (%w): %s", err, firstLine))
	}
	fmt.Fprint(os.Stderr, stderr.String())
	if status == 0 {
		return nil
	}
	return exitStatus(status - isolatedOffset)
}
