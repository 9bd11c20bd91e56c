package main

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/starling-go/starling/internal/kernel/diskcache"
)

func newCache(out *printer) *cobra.Command {
	var dir string
	report := func(empty bool) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			usage, err := inspectCache(dir, empty)
			if err != nil {
				return failure{err}
			}
			return out.print(usage)
		}
	}
	command := &cobra.Command{
		Use:   "cache",
		Short: "Show where compiled kernels are kept, and their size",
		Args:  cobra.NoArgs,
		RunE:  report(false),
	}
	addDirFlag(command, &dir)
	command.AddCommand(&cobra.Command{Use: "clear", Short: "Remove every compiled kernel", Args: cobra.NoArgs, RunE: report(true)})
	return command
}

func addDirFlag(command *cobra.Command, dir *string) {
	command.PersistentFlags().StringVar(dir, "dir", "", "the `folder` that a program gives as Config.CacheDir (default: $"+diskcache.Variable+", or the user's)")
}

type cacheUsage struct {
	// Dir is empty if there is no cache.
	Dir     string `json:"dir"`
	Entries int    `json:"entries"`
	Bytes   int64  `json:"bytes"`
	Removed *int   `json:"removed,omitempty"`
}

func inspectCache(dir string, empty bool) (usage cacheUsage, err error) {
	cache := diskcache.New(dir, 0)
	if cache == nil {
		return usage, nil
	}
	usage.Dir = cache.Dir()
	if empty {
		before, _, err := cache.Usage()
		if err := errors.Join(err, cache.Clear()); err != nil {
			return usage, err
		}
		usage.Removed = &before
	}
	usage.Entries, usage.Bytes, err = cache.Usage()
	return usage, err
}

func (u cacheUsage) String() string {
	if u.Dir == "" {
		return "There is no kernel cache: it is turned off, or there is no home folder. Set " + diskcache.Variable + " to a folder.\n"
	}
	rows := [][]string{{"Folder:", u.Dir}, {"Programs:", fmt.Sprint(u.Entries)}, {"Size:", humanize.IBytes(uint64(u.Bytes))}}
	if u.Removed != nil {
		rows = append(rows, []string{"Removed:", fmt.Sprint(*u.Removed)})
	}
	return table("", rows)
}
