package main

import (
	"bytes"
	"context"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/starling-go/starling/runtime"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRuntime(t *testing.T, config runtime.Config) *runtime.Runtime {
	t.Helper()
	rt, err := runtime.New(config)
	must(t, err)
	t.Cleanup(func() { must(t, rt.Close()) })
	return rt
}

// encoded uses the format that name's extension suggests, or else PNG.
func encoded(t *testing.T, name string, picture image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	switch strings.ToLower(filepath.Ext(name)) {
	case ".jpg", ".jpeg":
		must(t, jpeg.Encode(&file, picture, nil))
	case ".gif":
		must(t, gif.Encode(&file, picture, nil))
	case ".tif", ".tiff":
		must(t, tiff.Encode(&file, picture, nil))
	case ".bmp":
		must(t, bmp.Encode(&file, picture))
	default:
		must(t, png.Encode(&file, picture))
	}
	return file.Bytes()
}

func save(t *testing.T, path string, contents []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, contents, 0o666))
}

// saveScenes moves to a new folder and saves a different picture at each path.
func saveScenes(t *testing.T, paths ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i, path := range paths {
		save(t, path, encoded(t, path, scene(23, 17, uint64(i))))
	}
}

func load(t *testing.T, path string) image.Image {
	t.Helper()
	contents, err := os.ReadFile(path)
	must(t, err)
	picture, _, err := image.Decode(bytes.NewReader(contents))
	must(t, err)
	return picture
}

func wantEdgesOf(t *testing.T, input, output string) {
	t.Helper()
	wantSame(t, load(t, output).(*image.Gray), reference(load(t, input)))
}

// filesIn includes hidden files, and those in subfolders.
func filesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	if got := filesIn(t, dir); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("%s holds %q, want %q", dir, got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func runWith(ctx context.Context, t *testing.T, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if status := run(ctx, args, log.New(&out, "", 0), log.New(&errs, "", 0)); status != wantStatus {
		t.Fatalf("%q: exit status %d, want %d\n%s%s", args, status, wantStatus, &out, &errs)
	}
	return out.String(), errs.String()
}

// runOnCPU is for tests that should load no driver.
func runOnCPU(t *testing.T, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	return runWith(t.Context(), t, wantStatus, append([]string{"-on", "cpu"}, args...)...)
}
