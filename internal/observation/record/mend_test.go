package record

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheManualsCommandMendsAnyCut(t *testing.T) {
	page, err := os.ReadFile("../../../docs/trace-format.md")
	if err != nil {
		t.Skip("the manual is not here:", err)
	}
	if _, err := exec.LookPath("gzip"); err != nil {
		t.Skip(err)
	}
	const whole = `{"traceEvents":[` + "\n" + `{"ph":"X"},` + "\n" + interimEnding
	dir := t.TempDir()
	for length := len(`{"traceEvents":[`) + 2; length <= len(whole); length++ {
		if err := os.WriteFile(filepath.Join(dir, "cut.json.gz"), []byte(whole[:length]), 0o600); err != nil {
			t.Fatal(err)
		}
		mend := exec.CommandContext(t.Context(), "sh", "-c", string(regexp.MustCompile(`(?m)^.*> mended.json$`).Find(page))+"; cat mended.json")
		mend.Dir = dir
		mended, err := mend.Output()
		if err != nil || !json.Valid(mended) || length == len(whole) && string(mended) != whole {
			t.Errorf("%q became %q: %v", whole[:length], mended, err)
		}
	}
}
