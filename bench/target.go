package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A target bounds a row's first side.
type target struct {
	// Against names other sides, of which the best counts. With none, Bound is the most that the figure may be.
	Against []string `json:",omitempty"`
	// Bound is the least lead or, with Cost, the most that its inverse may be.
	Bound float64
	Cost  bool `json:",omitempty"`
	// Cores is the only count that the target holds for, or 0.
	Cores int `json:",omitempty"`
}

func leads(times float64, sides ...string) target { return target{Against: sides, Bound: times} }

func costsAtMost(times float64, side string) target {
	return target{Against: []string{side}, Bound: times, Cost: true}
}

func atMost(figure float64) target { return target{Bound: figure} }

func (t target) on(cores int) target {
	t.Cores = cores
	return t
}

func (t target) describe(unit string) string {
	others := strings.Join(t.Against, ", ")
	if len(t.Against) > 1 {
		others = "the best of " + others
	}
	switch {
	case len(t.Against) == 0:
		return fmt.Sprintf("at most %g %s", t.Bound, unit)
	case t.Cost:
		return fmt.Sprintf("at most %g× the cost of %s", t.Bound, others)
	}
	return fmt.Sprintf("at least %g× as good as %s", t.Bound, others)
}

// brief is describe for a table, whose columns give the unit and the sides.
func (t target) brief() string {
	switch {
	case len(t.Against) == 0:
		return fmt.Sprintf("at most %g", t.Bound)
	case t.Cost:
		return fmt.Sprintf("at most %g×", t.Bound)
	}
	return t.describe("")
}

// verdict says whether r meets the target, and with what figure.
func (t target) verdict(r row) string {
	lead, compared := math.Inf(1), 0
	for _, s := range r.Sides {
		if slices.Contains(t.Against, s.Name) && s.measured() && r.Sides[0].measured() {
			lead, compared = min(lead, r.lead(s)), compared+1
		}
	}
	got, met := digits(lead)+"×", lead >= t.Bound
	switch {
	case !r.Sides[0].measured() || compared < len(t.Against):
		return "not judged, for a side is missing"
	case len(t.Against) == 0:
		got, met = digits(r.Sides[0].median()), r.Sides[0].median() <= t.Bound
	case t.Cost:
		got, met = digits(1/lead)+"×", 1/lead <= t.Bound
	}
	if met {
		return "met (" + got + ")"
	}
	return "MISSED (" + got + ")"
}
