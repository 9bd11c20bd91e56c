package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The cases import little, because go vet runs the tool on every package that they need.
func TestGoVet(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	vet := func(args ...string) (string, error) {
		command := exec.CommandContext(t.Context(), "go", append([]string{"vet", "-vettool=" + self}, args...)...)
		command.Env = append(os.Environ(), toolVariable+"=off")
		out, err := command.CombinedOutput()
		return string(out), err
	}
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	out, err := vet("./testdata/vet/refused", "./testdata/vet/ungenerated")
	want := []string{
		`refused.go:12:2: .*defer`,
		`helper.go:5:27: .*calls`,
		`refused.go:20:1: the directive has a space`,
		`ungenerated.go:7:1: ungenerated.starling_gen.go is missing or out of date: run go generate`,
	}
	if err == nil || strings.Count(out, ".go:") != len(want) {
		t.Errorf("got %v, and not %d reports:\n%s", err, len(want), out)
	}
	for _, pattern := range want {
		if !regexp.MustCompile(pattern).MatchString(out) {
			t.Errorf("no report matches %q:\n%s", pattern, out)
		}
	}
}
