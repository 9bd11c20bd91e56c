package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/starling-go/starling/bench/internal/output"
)

// results is all that is printed, saved and drawn. The unexported fields below say how to measure.
type results struct {
	Date, Hardware, Go string
	Cores              int
	// Size is 1 for the sizes that the targets are for.
	Size   float64
	Suites []suiteResult
}

type suiteResult struct {
	Name, About string
	Rows        []row
}

// A row is one figure, measured for each side. The first side is the one that is judged.
type row struct {
	Title, Unit    string
	HigherIsBetter bool
	Sides          []side
	Targets        []target
}

type side struct {
	Name             string
	Command, Version string    `json:",omitempty"`
	Samples          []float64 `json:",omitempty"`
	// Skipped and Failed say why there are no samples, and Note qualifies them.
	Skipped, Failed, Note string `json:",omitempty"`

	job job
	// oracle, if set, is run only for its checksum.
	oracle job
	figure string
}

func (s side) measured() bool { return len(s.Samples) > 0 }

func (s side) median() float64 {
	sorted := slices.Sorted(slices.Values(s.Samples))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (r row) failed() bool {
	return slices.ContainsFunc(r.Sides, func(s side) bool { return s.Failed != "" })
}

// lead is how many times better the first side is than another.
func (r row) lead(other side) float64 {
	if r.HigherIsBetter {
		return r.Sides[0].median() / other.median()
	}
	return other.median() / r.Sides[0].median()
}

func (r results) save(path string) error {
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	if err := output.Results.CheckReplaces(path); err != nil { // a side may have recorded a trace there since the run began
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}

func load(path string) (r results, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return r, fmt.Errorf("%s is not saved results: %w", path, err)
	}
	if len(r.Suites) == 0 {
		return r, fmt.Errorf("%s holds no results", path)
	}
	return r, nil
}
