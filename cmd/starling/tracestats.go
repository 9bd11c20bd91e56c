package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/observation/diagnose"
)

func newTraceStats() *cobra.Command {
	return &cobra.Command{
		Use:   "stats FILE...",
		Short: "Say where a run's time went",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			report, err := analyseRun(args...)
			if err != nil {
				return err
			}
			return printerFor(command).print(traceStats{report})
		},
	}
}

type traceStats struct{ *diagnose.Report }

func (s traceStats) MarshalJSON() ([]byte, error) { return printableJSON(s.Report) }

func (s traceStats) String() string {
	var p page
	p.line(fmt.Sprintf("%s in %s, run %s", diagnose.Counted(s.Tasks, "task"), diagnose.Brief(s.Span()), s.Run))
	p.warnings(s.Warnings)
	p.findings(s.Findings, "Nothing stands out.")
	s.addDevices(&p)
	addTable(&p, "Codelets", "codelet,device,count,total,p50,p99,max,actual/predicted,failed,skipped,sampled", s.Codelets, func(c diagnose.Codelet) []string {
		accuracy := "-"
		if c.Predicted > 0 {
			accuracy = fmt.Sprintf("%.2f", float64(c.Actual)/float64(c.Predicted))
		}
		return []string{
			c.Name, c.Device, commas(c.Count), diagnose.Brief(c.Total), diagnose.Brief(c.P50), diagnose.Brief(c.P99), diagnose.Brief(c.Max),
			accuracy, commas(c.Failed), commas(c.Skipped), commas(c.Sampled),
		}
	})
	s.addData(&p)
	addTable(&p, "Builds", "codelet,device,count,total,compiled,failed", s.Builds, func(b diagnose.Build) []string {
		return []string{b.Codelet, b.Device, commas(b.Count), diagnose.Brief(b.Total), commas(b.Compiled), commas(b.Failed)}
	})
	s.addPath(&p)
	return p.String()
}

func (s traceStats) addDevices(p *page) {
	devices := s.Devices
	if s.NoDevice > 0 {
		devices = append(slices.Clip(devices), diagnose.Device{Name: "no device", Tasks: s.NoDevice})
	}
	addTable(p, "Devices", "device,lanes,tasks,busy,idle", devices, func(d diagnose.Device) []string {
		tasks := commas(d.Tasks)
		if d.Lanes == 0 {
			return []string{d.Name, "-", tasks, "-", "-"}
		}
		if d.OffWorkers > 0 {
			tasks += fmt.Sprintf(" (%s off the workers)", commas(d.OffWorkers))
		}
		return []string{d.Name, commas(d.Lanes), tasks, diagnose.Percent(d.Utilisation), strings.Join(shares(d.Idle, s.Span()), ", ")}
	})
}

func (s traceStats) addData(p *page) {
	addTable(p, "Links", "from,to,count,bytes,busy,rate", s.Links, func(l diagnose.Link) []string {
		rate := "-"
		if l.Busy > 0 {
			rate = humanize.SIWithDigits(float64(l.Bytes)/l.Busy.Seconds(), 1, "B/s")
		}
		return []string{l.From, l.To, commas(l.Count), inBytes(l.Bytes), diagnose.Brief(l.Busy), rate}
	})
	const listed = 10
	copied := slices.DeleteFunc(slices.Clone(s.Data[:min(len(s.Data), listed)]), func(d diagnose.Datum) bool { return d.Copies+d.Packed == 0 })
	addTable(p, "Data that is copied most", "data,handles,size,copies,bytes,total,waited,packed", copied, func(d diagnose.Datum) []string {
		return []string{
			d.Name, commas(d.Handles), inBytes(d.Size), commas(d.Copies), inBytes(d.Bytes),
			diagnose.Brief(d.Total), diagnose.Brief(d.Waited), commas(d.Packed),
		}
	})
	addTable(p, "Data that bounces most", "data,returns,transfers,bytes,total,waited,between", s.Bouncing, func(b diagnose.Bounce) []string {
		return []string{
			b.Name, commas(b.Returns), commas(b.Transfers), inBytes(b.Bytes),
			diagnose.Brief(b.Total), diagnose.Brief(b.Waited), strings.Join(b.Between, ", "),
		}
	})
	holding := slices.DeleteFunc(slices.Clone(s.Devices), func(d diagnose.Device) bool { return d.PeakBytes == 0 && d.Evictions == 0 })
	addTable(p, "Device memory", "device,peak,evictions,evicted", holding, func(d diagnose.Device) []string {
		return []string{d.Name, inBytes(d.PeakBytes), commas(d.Evictions), inBytes(d.EvictedBytes)}
	})
}

func (s traceStats) addPath(p *page) {
	path := s.Path
	if path.Length == 0 {
		return
	}
	parts := append([]string{"running " + diagnose.Percent(float64(path.Running)/float64(path.Length))}, shares(path.Waiting, path.Length)...)
	title := fmt.Sprintf("Critical path: %s over %s (%s), parallelism %.1f",
		diagnose.Counted(path.Tasks, "task"), diagnose.Brief(path.Length), strings.Join(parts, ", "), path.Parallelism)
	addTable(p, title, "codelet,device,count,total", path.Codelets, func(c diagnose.PathPart) []string {
		return []string{c.Name, c.Device, commas(c.Count), diagnose.Brief(c.Total)}
	})
}

// shares lists the reasons that round to 1% or more.
func shares(times diagnose.Times, whole time.Duration) (parts []string) {
	for reason := range diagnose.Reasons {
		if times[reason] > whole/200 {
			parts = append(parts, reason.String()+" "+diagnose.Percent(float64(times[reason])/float64(whole)))
		}
	}
	return parts
}

func commas(n int) string { return humanize.Comma(int64(n)) }

func inBytes(n int64) string { return humanize.IBytes(uint64(n)) }
