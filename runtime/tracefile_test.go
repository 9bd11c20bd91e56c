package runtime_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

func TestATraceReplacesNoOtherFile(t *testing.T) {
	var zipped bytes.Buffer
	packer := gzip.NewWriter(&zipped)
	_, err := packer.Write([]byte("a day's results"))
	succeed(t, err)
	succeed(t, packer.Close())
	for name, content := range map[string]string{"main.go": "package main", "other.json": `{"traceEvents":[]}`, "results.gz": zipped.String()} {
		path := filepath.Join(t.TempDir(), name)
		succeed(t, os.WriteFile(path, []byte(content), 0o600))
		rt, err := runtime.New(runtime.Config{Trace: trace.Options{File: path}})
		if err == nil {
			succeed(t, rt.Close())
		}
		equal(t, name+" is refused", err != nil && strings.Contains(err.Error(), "not a Starling trace"), true)
		equal(t, name+" is refused later", start(t, runtime.Config{}).StartTrace(trace.Options{File: path}) != nil, true)
		left, err := os.ReadFile(path)
		succeed(t, err)
		equal(t, name, string(left), content)
	}
}

func TestATraceReplacesATraceAndIsPrivate(t *testing.T) {
	reformat := func(text []byte) []byte {
		var indented bytes.Buffer
		succeed(t, json.Indent(&indented, text, "", "  "))
		return indented.Bytes()
	}
	for name, alter := range map[string]func([]byte) []byte{
		"reformatted.json": reformat,
		"cut.json":         func(text []byte) []byte { return text[:100] },
		"cut.json.gz":      func(zipped []byte) []byte { return zipped[:len(zipped)-20] },
		"empty.json":       func([]byte) []byte { return nil },
	} {
		path := filepath.Join(t.TempDir(), name)
		for range 2 {
			rt := start(t, runtime.Config{Trace: trace.Options{File: path}})
			succeed(t, rt.Close())
			equal(t, "the run in "+name, openTrace(t, path).Run, rt.ID())
			info, err := os.Stat(path)
			succeed(t, err)
			equal(t, name+" is private", goruntime.GOOS == "windows" || info.Mode().Perm() == 0o600, true)
			written, err := os.ReadFile(path)
			succeed(t, err)
			succeed(t, os.WriteFile(path, alter(written), 0o600))
			succeed(t, os.Chmod(path, 0o644))
		}
	}
}
