package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/observation/diagnose"
)

func newTraceDiff() *cobra.Command {
	return &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Say what got slower from one run to another",
		Args:  cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			var reports [2]*diagnose.Report
			warnings := []string{}
			for i, path := range args {
				var err error
				reports[i], err = analyseRun(path)
				if err != nil {
					return err
				}
				for _, warning := range reports[i].Warnings {
					warnings = append(warnings, path+": "+warning)
				}
			}
			return printerFor(command).print(traceDiff{warnings, diagnose.Compare(reports[0], reports[1])})
		},
	}
}

type traceDiff struct {
	Warnings []string `json:"warnings"`
	*diagnose.Diff
}

func (d traceDiff) MarshalJSON() ([]byte, error) {
	type fields traceDiff // without this method
	return printableJSON(fields(d))
}

func (d traceDiff) String() string {
	var p page
	p.line(fmt.Sprintf("Before: %s in %s. After: %s in %s.", diagnose.Counted(d.Run.Before.Count, "task"), diagnose.Brief(d.Run.Before.Time),
		diagnose.Counted(d.Run.After.Count, "task"), diagnose.Brief(d.Run.After.Time)))
	p.warnings(d.Warnings)
	p.findings(d.Findings, "Nothing got much slower.")
	counted := func(c diagnose.Change) []string {
		return append(changeCells(c), commas(c.Before.Count)+" → "+commas(c.After.Count))
	}
	addTable(&p, "Codelets", "codelet,device,before,after,change,count", d.Codelets, counted)
	addTable(&p, "Links", "from,to,before,after,change,count,bytes", d.Links, func(c diagnose.Change) []string {
		return append(counted(c), inBytes(c.Before.Bytes)+" → "+inBytes(c.After.Bytes))
	})
	addTable(&p, "Builds", "codelet,device,before,after,change,count", d.Builds, counted)
	addTable(&p, "Idle", "reason,device,before,after,change", d.Idle, changeCells)
	addTable(&p, "Run time on the critical path", "before,after,change,count", []diagnose.Change{d.Path}, func(c diagnose.Change) []string {
		return counted(c)[2:]
	})
	return p.String()
}

func changeCells(c diagnose.Change) []string {
	growth := diagnose.Brief(c.Growth())
	if c.Growth() > 0 {
		growth = "+" + growth
	}
	if c.Before.Time > 0 {
		growth += fmt.Sprintf(" (%+.0f%%)", 100*float64(c.Growth())/float64(c.Before.Time))
	}
	return []string{c.Name, c.Device, diagnose.Brief(c.Before.Time), diagnose.Brief(c.After.Time), growth}
}
