// Package seeded runs property tests that draw the same values every time.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Flags are parsed later, so -rapid.seed still chooses another seed, as RAPID_SEED has by now.
func init() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // it is a number
	}
	_ = flag.Set("rapid.nofailfile", "true") // the seed repeats a failure
}

// Check is rapid.Check with a fixed seed.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
