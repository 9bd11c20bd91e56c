package main

import (
	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
)

func newTrace() *cobra.Command {
	command := &cobra.Command{
		Use:   "trace",
		Short: "Find out from a trace why a run was slow",
		Long:  "Find out from a trace why a run was slow. To record one, run the program with STARLING_TRACE=FILE.\nSeveral files are those of one run's ranks, and are merged.",
		// Without these, a mistyped command would print the help and succeed.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newTraceStats(), newTraceView(), newTraceDot(), newTraceDiff())
	return command
}

func analyseRun(paths ...string) (*diagnose.Report, error) {
	t, err := tracefile.OpenRun(paths...)
	if err != nil {
		return nil, failure{err}
	}
	return diagnose.Analyse(t), nil
}

// printerFor returns a printer that follows the root command's --json.
func printerFor(command *cobra.Command) *printer {
	asJSON, _ := command.Flags().GetBool("json") // false if there is no such flag
	return &printer{json: asJSON}
}
