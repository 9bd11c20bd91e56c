// Starling translates kernels written in Go, lists a machine's devices, builds and analyses kernels ahead of time,
// explains traces, and looks after the kernel cache and the cost models. Run it with --help for the commands.
//
// It exits with status 1 if a command fails, and 2 if it is used wrongly.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// failure is an error of a command that was used correctly. Any other is wrong usage.
type failure struct{ error }

// exitStatus ends a command that has already said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() {
	serveVet(os.Args[1:])
	status := run()
	if status != 0 && isolated() {
		status += isolatedOffset
	}
	os.Exit(status)
}

func run() int {
	root := newRoot()
	root.SetArgs(withLongCheck(os.Args[1:]))
	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "starling:", err)
	if _, ok := errors.AsType[failure](err); ok {
		return exitFailed
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	return exitUsage
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "starling",
		Short:         "Starling's tool for devices, kernels, traces, the kernel cache and cost models",
		Version:       "unknown",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		root.Version = info.Main.Version
	}
	out := new(printer)
	root.PersistentFlags().BoolVar(&out.json, "json", false, "report in JSON")
	root.AddCommand(newDevices(out), newGen(), newBuild(out), newCache(out), newModels(out), newTrace())
	return root
}

// printer writes a command's report to standard output.
type printer struct{ json bool }

// print writes a report as text or JSON. The report's exported fields are its JSON form.
func (p *printer) print(report fmt.Stringer) error {
	var err error
	if p.json {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(report)
	} else {
		_, err = fmt.Print(report)
	}
	if err != nil {
		return failure{err}
	}
	return nil
}
