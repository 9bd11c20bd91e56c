package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Brief writes a time with three significant digits.
func Brief(d time.Duration) string {
	unit := time.Duration(1)
	for d.Abs()/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// Percent writes a share of 1.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Counted writes "1 task" or "1,000 tasks".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Excerpt is the start of a user's text, which may be a compiler's whole log.
func Excerpt(text string) string {
	const most = 160
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if short := fmt.Sprintf("%.*s", most, line); short != line {
		return short + "…"
	}
	return line
}
