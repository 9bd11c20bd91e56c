package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/scheduling/cost"
)

func newModels(out *printer) *cobra.Command {
	var dir string
	report := func(inspect func(*cost.File) (modelList, error)) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			file := cost.Beside(diskcache.New(dir, 0))
			if file == nil {
				return out.print(modelList{Models: []model{}})
			}
			list, err := inspect(file)
			if err != nil {
				return failure{fmt.Errorf("%s: %w", file.Path(), err)}
			}
			return out.print(list)
		}
	}
	command := &cobra.Command{
		Use:   "models",
		Short: "Show the run times and link speeds that programs have learned",
		Args:  cobra.NoArgs,
		RunE:  report(listModels),
	}
	addDirFlag(command, &dir)
	command.AddCommand(&cobra.Command{Use: "clear", Short: "Forget every model", Args: cobra.NoArgs, RunE: report(clearModels)})
	return command
}

type modelList struct {
	// File is empty if there is no cache.
	File    string  `json:"file"`
	Models  []model `json:"models"`
	Removed *int    `json:"removed,omitempty"`
}

type model struct {
	cost.Key
	Updated   time.Time     `json:"updated"`
	Estimates []cost.Sample `json:"estimates"`
}

func listModels(file *cost.File) (modelList, error) {
	records, err := file.Read()
	if err != nil {
		return modelList{}, fmt.Errorf("%w ('starling models clear' removes it)", err)
	}
	list := modelList{File: file.Path(), Models: []model{}}
	for _, r := range records {
		m := model{Key: r.Key, Updated: r.Updated}
		for _, class := range r.Classes {
			if fastest, known := class.Fastest(); known {
				m.Estimates = append(m.Estimates, fastest)
			}
		}
		if len(m.Estimates) > 0 {
			list.Models = append(list.Models, m)
		}
	}
	slices.SortFunc(list.Models, func(a, b model) int {
		return cmp.Or(cmp.Compare(a.Codelet, b.Codelet), cmp.Compare(a.Device, b.Device),
			cmp.Compare(a.Implementation, b.Implementation), cmp.Compare(a.Unit, b.Unit))
	})
	return list, nil
}

func clearModels(file *cost.File) (modelList, error) {
	before, _ := listModels(file) // a file that cannot be read goes too
	return modelList{File: file.Path(), Models: []model{}, Removed: new(len(before.Models))}, file.Clear()
}

func (l modelList) String() string {
	if l.File == "" {
		return "No models are saved: the cache is turned off, or there is no home folder. Set " + diskcache.Variable + " to a folder.\n"
	}
	summary := [][]string{{"File:", l.File}, {"Models:", fmt.Sprint(len(l.Models))}}
	if l.Removed != nil {
		summary = append(summary, []string{"Removed:", fmt.Sprint(*l.Removed)})
	}
	if len(l.Models) == 0 {
		return table("", summary)
	}
	rows := [][]string{{"CODELET", "IMPLEMENTATION", "DEVICE", "SIZE", "TIME", "RATE"}}
	for _, m := range l.Models {
		unit := "B"
		if m.Unit == cost.Flops {
			unit = "flop"
		}
		for _, e := range m.Estimates {
			size := float64(e.Size)
			rows = append(rows, []string{
				cmp.Or(m.Codelet, "-"), m.Implementation, m.Device,
				humanize.SIWithDigits(size, 1, unit), e.Took.String(), humanize.SIWithDigits(size/e.Took.Seconds(), 1, unit+"/s"),
			})
		}
	}
	return table("", summary) + "\n" + table("", rows)
}
