package main

import (
	"fmt"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starling-go/starling/runtime"
)

// outputSuffix tells edge maps from pictures, so that they can share a folder.
const outputSuffix = ".edges.png"

type job struct {
	input, output string
	// numbered says that the output's plain name was taken.
	numbered bool
	// err says why the input was given no output, or no tasks. written is the last of those.
	err     error
	written runtime.Task
}

// nameOutputs gives x.jpg the output x.edges.png. If that is an input, a file that is no PNG,
// or an earlier input's output in any letter case, it tries x-2.edges.png and so on.
func nameOutputs(inputs []input, outDir string) []job {
	// Grouping by size spares comparing each old output with each input.
	bySize := map[int64][]fs.FileInfo{}
	for _, in := range inputs {
		if in.err == nil {
			bySize[in.info.Size()] = append(bySize[in.info.Size()], in.info)
		}
	}
	isInput := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && slices.ContainsFunc(bySize[info.Size()], func(in fs.FileInfo) bool { return os.SameFile(in, info) })
	}

	jobs := make([]job, len(inputs))
	taken, clashes := map[string]bool{}, map[string]int{}
	for i, in := range inputs {
		j := &jobs[i]
		j.input, j.err = in.path, in.err
		if j.err != nil {
			continue
		}
		stem := strings.TrimSuffix(in.name, filepath.Ext(in.name))
		key := strings.ToLower(stem)
		j.output = filepath.Join(outDir, stem+outputSuffix)
		for taken[strings.ToLower(j.output)] || isInput(j.output) || isOtherFile(j.output) {
			clashes[key]++
			j.output, j.numbered = filepath.Join(outDir, fmt.Sprintf("%s-%d%s", stem, 1+clashes[key], outputSuffix)), true
		}
		taken[strings.ToLower(j.output)] = true
	}
	return jobs
}

// isOtherFile reports whether a path holds a file that cannot be an earlier run's edge map, such as a trace.
func isOtherFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }() // nothing was written
	_, err = png.DecodeConfig(file)
	return err != nil
}
