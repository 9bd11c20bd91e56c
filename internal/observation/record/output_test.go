package record

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// eventsIn reads a file as strictly as any other program would.
func eventsIn(t *testing.T, path string) (names string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil && strings.HasSuffix(path, ".gz") {
		var unzipper *gzip.Reader
		if unzipper, err = gzip.NewReader(bytes.NewReader(text)); err == nil {
			text, err = io.ReadAll(unzipper)
		}
	}
	var file struct{ TraceEvents []struct{ Name string } }
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	for _, e := range file.TraceEvents {
		names += e.Name
	}
	return names
}

func TestAFileIsWholeAfterEveryWrite(t *testing.T) {
	for _, name := range []string{"run.json", "run.json.gz"} {
		path := filepath.Join(t.TempDir(), name)
		out, err := createOutput(path)
		if err != nil {
			t.Fatal(err)
		}
		opening, written := `{"traceEvents":[`, ""
		for _, event := range []string{"a", strings.Repeat("long", 100_000), "b"} {
			if err := out.write([]byte(opening + `{"name":"` + event + `"},`)); err != nil {
				t.Fatal(err)
			}
			opening = ""
			written += event
			if eventsIn(t, path) != written+"starling_unfinished" {
				t.Fatalf("%s does not have what was written", name)
			}
		}
		if err := out.finish([]byte(`{}]}`)); err != nil || eventsIn(t, path) != written {
			t.Errorf("%s was not finished: %v", name, err)
		}
		if err := out.file.Close(); err != nil {
			t.Error(err)
		}
	}
}
