package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/shlex"
)

// task is a step of building, numbered as in cf4ocl's ccl_c.
type task int

const (
	buildTask task = iota
	compileTask
	linkTask
)

var taskNames = []string{"build", "compile", "link"}

func (t *task) String() string { return taskNames[*t] }

func (*task) Type() string { return "task" }

func (t *task) Set(text string) error {
	for i, name := range taskNames {
		if strings.EqualFold(text, name) || text == strconv.Itoa(i) {
			*t = task(i)
			return nil
		}
	}
	return errors.New("use build, compile or link, or 0, 1 or 2")
}

// request is build's command line.
type request struct {
	device, arch                            string
	task                                    task
	sources, headers, headerNames, binaries []string
	optionLines                             []string
	kernels                                 []string
	output, logFile                         string
	timeout                                 time.Duration

	// options are the words of optionLines.
	options []string
}

var (
	archName = regexp.MustCompile(`^(sm|compute)_\d+[a-z]?$`)
	// keepLiteral finds what a shell would drop, outside single quotes: a Windows path's backslashes, and a "comment".
	keepLiteral = regexp.MustCompile(`'[^']*'|\\["' \\]|[\\#]`)
)

func escapeLiteral(match string) string {
	if len(match) == 1 {
		return `\` + match
	}
	return match
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // with no current folder, nothing can be written either
	return whole
}

// check refuses a senseless combination with the rule that it breaks.
func (r *request) check() error {
	sources := len(r.sources)
	binaries := len(r.binaries)
	headers := len(r.headers)
	names := len(r.headerNames)
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{r.task == linkTask && (binaries == 0 || sources > 0), "the link task takes one or more binaries (-b), and no source"},
		{r.task == compileTask && (sources == 0 || binaries > 0), "the compile task takes one or more sources, and no binary"},
		{sources > 0 && binaries > 0, "the build task takes sources or a binary, not both: compile the sources (-t compile), and then link (-t link)"},
		{sources+binaries == 0, "there is nothing to build: name one or more sources, or a binary (-b)"},
		{r.task == buildTask && binaries > 1, "the build task takes one binary: link several with -t link"},
		{r.task != compileTask && headers+names > 0, "headers (-i, -n) are only for the compile task (-t compile): otherwise use -0 '-I FOLDER'"},
		{names > 0 && names != headers, fmt.Sprintf("give a name (-n) for each header (-i), or none: there are %d headers and %d names", headers, names)},
		{len(slices.Compact(slices.Sorted(slices.Values(r.headerNames)))) < names, "two headers have the same name (-n)"},
		{r.arch != "" && r.device != "", "--arch builds with no device, so it cannot go with --device"},
		{r.arch != "" && !archName.MatchString(r.arch), "--arch takes a target such as sm_90 or compute_80"},
		{r.output != "" && absolute(r.output) == absolute(r.logFile), errSameOutputs.Error()},
		{r.timeout < 0, "--timeout cannot be negative"},
	} {
		if rule.broken {
			return errors.New(rule.text)
		}
	}
	var err error
	if r.options, err = splitOptions(r.optionLines); err != nil {
		return err
	}
	return r.checkOutputs()
}

// splitOptions returns the words of lines that are quoted as for a shell.
func splitOptions(lines []string) (options []string, err error) {
	for _, line := range lines {
		words, err := shlex.Split(keepLiteral.ReplaceAllStringFunc(line, escapeLiteral))
		if err != nil {
			return nil, fmt.Errorf("the options %q: %w", line, err)
		}
		options = append(options, words...)
	}
	return options, nil
}
