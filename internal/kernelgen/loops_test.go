package kernelgen

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A user's go test runs go vet on the generated file too.
func TestCopiesOfLoopsAreSmallAndPassVet(t *testing.T) {
	const folder, mostBytes = "./testdata/loops", 100_000
	files, err := Generate(".", folder)
	if err != nil {
		t.Fatal(err)
	}
	if size := len(files[0].Text); size > mostBytes {
		t.Fatalf("the generated file has %d bytes", size)
	}
	generated, overlay := filepath.Join(t.TempDir(), FileName), filepath.Join(t.TempDir(), "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {files[0].Path: generated}})
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string][]byte{generated: files[0].Text, overlay: replacements} {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if output, err := exec.CommandContext(t.Context(), "go", "vet", "-overlay="+overlay, folder).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// Only a GPU's compiler would make use of a wrong restrict.
func TestOnlyAnInIsRestrictedAndOnlyBesideAnAliasedProgram(t *testing.T) {
	files, err := Generate(".", "./testdata/loops")
	if err != nil {
		t.Fatal(err)
	}
	_, kernel, _ := strings.Cut(string(files[0].Text), "var columnSumsKernel")
	kernel, _, _ = strings.Cut(kernel, "Declarations:")
	usual, aliased, hasAliased := strings.Cut(kernel, "Aliased:")
	restricted := regexp.MustCompile(`\*RESTRICT \w+`).FindAllString(usual, -1)
	if len(restricted) != 1 || restricted[0] != "*RESTRICT dataM" || !hasAliased || strings.Contains(aliased, "RESTRICT") {
		t.Errorf("the programs are\n%s", kernel)
	}
}
