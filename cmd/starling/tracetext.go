package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Names, labels and errors in a trace are anyone's text. Whatever shows them goes through this file,
// so that they cannot command a terminal, reorder a line or forge one.

func escapeUnprintable(text string, escape func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(escape(r))
		}
	}
	return safe.String()
}

// printable spells out control characters as Go does.
func printable(text string) string {
	return escapeUnprintable(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

// printableJSON also escapes the controls that JSON allows in a string. It takes anything that json.Marshal does.
func printableJSON(report any) ([]byte, error) {
	encoded, err := json.Marshal(report)
	return []byte(escapeUnprintable(string(encoded), func(r rune) (escaped string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})), err
}

// page is a report for a terminal.
type page struct{ strings.Builder }

func (p *page) line(text string) { p.WriteString(printable(text) + "\n") }

func (p *page) warnings(list []string) {
	for _, warning := range list {
		p.line("Warning: " + warning)
	}
}

func (p *page) findings(list []string, none string) {
	p.line("")
	if len(list) == 0 {
		p.line(none)
	}
	for i, finding := range list {
		p.line(fmt.Sprintf("%d. %s", i+1, finding))
	}
}

// addTable adds a table with a row for each item, or nothing if there are none. The headings are separated by commas.
func addTable[T any](p *page, title, headings string, items []T, cells func(T) []string) {
	if len(items) == 0 {
		return
	}
	rows := [][]string{strings.Split(strings.ToUpper(headings), ",")}
	for _, item := range items {
		row := cells(item)
		for i, cell := range row {
			row[i] = printable(cell)
		}
		rows = append(rows, row)
	}
	p.line("")
	p.line(title)
	p.WriteString(table("  ", rows))
}
