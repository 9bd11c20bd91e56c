package main

import (
	"fmt"
	"slices"
	"strings"
)

// table is the report in Markdown. It has a column for each side's median, and one for
// the first side's ratio to each other side. What kept a side from being measured follows it.
func (s suiteResult) table(cores int) string {
	var names, remarks []string
	for _, r := range s.Rows {
		for i, side := range r.Sides {
			if !slices.Contains(names, side.Name) {
				names = append(names, side.Name)
			}
			if remark := "- " + side.Name + ": " + r.figures(i); !side.measured() && !slices.Contains(remarks, remark) {
				remarks = append(remarks, remark)
			}
		}
	}
	heading := []string{"`" + s.Name + "`", "Unit"}
	for i, name := range names {
		heading = append(heading, name)
		if i > 0 {
			heading = append(heading, "Ratio")
		}
	}
	heading = append(heading, "Aim")
	lines := []string{"", tableLine(heading), strings.Repeat("|---", len(heading)) + "|"}
	for _, r := range s.Rows {
		lines = append(lines, tableLine(r.cells(names, cores)))
	}
	return strings.Join(slices.Concat(lines, []string{""}, remarks), "\n")
}

func tableLine(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func (r row) cells(names []string, cores int) []string {
	cells := []string{r.Title, r.Unit}
	for column, name := range names {
		median, ratio := r.medianAndRatio(name)
		cells = append(cells, median)
		if column > 0 {
			cells = append(cells, ratio)
		}
	}
	var aims []string
	for _, t := range r.Targets {
		if t.Cores == 0 || t.Cores == cores {
			aims = append(aims, fmt.Sprintf("%s: %s", t.brief(), t.verdict(r)))
		}
	}
	return append(cells, strings.Join(aims, "; "))
}

// medianAndRatio returns the named side's median, and the first side's divided by it.
func (r row) medianAndRatio(name string) (median, ratio string) {
	i := slices.IndexFunc(r.Sides, func(s side) bool { return s.Name == name })
	switch {
	case i < 0:
		return "", ""
	case r.Sides[i].Failed != "":
		return "FAILED", ""
	case !r.Sides[i].measured():
		return "skipped", ""
	case i > 0 && r.Sides[0].measured():
		ratio = digits(r.Sides[0].median()/r.Sides[i].median()) + "×"
	}
	return digits(r.Sides[i].median()), ratio
}
