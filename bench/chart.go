package main

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"

	"github.com/starling-go/starling/bench/internal/output"
)

// The chart's geometry, in pixels. Its colours are mid-tones on no background, to suit light and dark pages.
const (
	chartWidth, barLeft, barRoom, lineHeight = 720, 170, 470, 20

	inkColour, firstColour, otherColour = "#767d87", "#2f81f7", "#9aa3ae"
)

// drawCharts writes SUITE.svg for each suite that measured anything, and returns the paths.
func drawCharts(r results, dir string) (paths []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, s := range r.Suites {
		if svg := s.chart(r.heading()); svg != nil {
			path := filepath.Join(dir, filepath.Base(s.Name)+".svg")
			if err := output.Chart.CheckReplaces(path); err != nil {
				return nil, err
			}
			if err := os.WriteFile(path, svg, 0o666); err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// chart has a bar for each median and a line for each range. Rows with one unit share a scale.
func (s suiteResult) chart(caption string) []byte {
	longest := map[string]float64{}
	for _, r := range s.Rows {
		for _, side := range r.Sides {
			for _, sample := range side.Samples {
				longest[r.Unit] = max(longest[r.Unit], sample, 1)
			}
		}
	}
	if len(longest) == 0 {
		return nil
	}
	var body []byte
	y := lineHeight
	text := func(x float64, attributes, words string) {
		body = fmt.Appendf(body, `<text x="%.1f" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(words))
	}
	text(4, `font-size="15" font-weight="bold"`, s.Name+": "+s.About)
	for _, r := range s.Rows {
		if !slices.ContainsFunc(r.Sides, side.measured) {
			continue
		}
		better := "lower"
		if r.HigherIsBetter {
			better = "higher"
		}
		y += lineHeight * 3 / 2
		text(4, `font-weight="bold"`, fmt.Sprintf("%s (%s, %s is better)", r.Title, r.Unit, better))
		scale, colour := barRoom/longest[r.Unit], firstColour
		for _, side := range r.Sides {
			if side.measured() {
				y += lineHeight
				low, high := barLeft+scale*slices.Min(side.Samples), barLeft+scale*slices.Max(side.Samples)
				text(barLeft-8, `text-anchor="end"`, side.Name)
				body = fmt.Appendf(body, `<rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/>`, barLeft, y-12, scale*side.median(), colour)
				body = fmt.Appendf(body, `<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="2"/>`, low, y-5, high, inkColour)
				text(high+6, "", digits(side.median()))
			}
			colour = otherColour
		}
	}
	y += lineHeight * 3 / 2
	text(4, `font-size="10"`, caption)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="13" fill="%s">`+"\n%s</svg>\n", chartWidth, y+lineHeight/2, inkColour, body)
}
