package testenv

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// ModulePath is that of the modules which NewModule makes.
const ModulePath = "example.com/user"

// NewModule makes dir a module that uses this checkout of Starling, with some files. It needs no network.
func NewModule(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	const starling = "github.com/starling-go/starling"
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("it needs the go command, which the host of a packed test may lack")
	}
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", starling).Output()
	if err != nil {
		t.Fatal(err)
	}
	checkout := strings.TrimSpace(string(listed))
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		WriteFile(t, filepath.Join(dir, name), string(text))
	}
	edit := exec.CommandContext(t.Context(), "go", "mod", "edit", "-module", ModulePath, "-require", starling+"@v0.0.0", "-replace", starling+"="+checkout)
	edit.Dir = dir
	if printed, err := edit.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	for name, text := range files {
		WriteFile(t, filepath.Join(dir, name), text)
	}
}

// WriteFile writes a file, and makes its folder if need be.
func WriteFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}
