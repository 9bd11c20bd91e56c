package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/starling-go/starling/internal/observation/record"
	"github.com/starling-go/starling/internal/support/checksum"
)

// savedLine ends the PTX and the logs that build saves. Nothing else tells them from a source, which it must not replace.
const savedLine = "// Saved by starling build\n"

var (
	pageContent  = record.Content{Name: "a page from starling trace view", Matches: isPage}
	buildContent = record.Content{Name: "an output of starling build", Matches: isBuildOutput}
)

func isPage(r io.Reader) bool {
	head := record.Head(r)
	return bytes.HasPrefix(head, []byte("<!doctype html>")) && bytes.Contains(head, []byte("<title>Starling trace</title>"))
}

func isBuildOutput(r io.Reader) bool {
	const largest = 1 << 30
	content, err := io.ReadAll(io.LimitReader(r, largest))
	return err == nil && (bytes.HasSuffix(content, []byte(savedLine)) || checksum.Subject(content) != "")
}

func savePage(path string, page []byte) error {
	file, err := pageContent.CreatePrivate(path)
	if err != nil {
		return err
	}
	_, err = file.Write(page)
	return errors.Join(err, file.Close())
}

// checkOutputs refuses an -o or a -u that would replace an input, or anything that build did not write.
func (r *request) checkOutputs() error {
	if sameFile(r.output, r.logFile) {
		return errSameOutputs
	}
	for _, output := range []string{r.output, r.logFile} {
		for _, input := range slices.Concat(r.sources, r.headers, r.binaries) {
			if sameFile(output, input) {
				return fmt.Errorf("writing %s would destroy the input %s", output, input)
			}
		}
		if err := buildContent.CheckReplaces(output); err != nil {
			return err
		}
	}
	return nil
}

var errSameOutputs = errors.New("the binary (-o) and the log (-u) need different files")

// sameFile reports whether two paths name one regular file. It is false for a device, such as /dev/null, which can take any number of outputs.
func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

func (r *request) saveBinary(binary []byte) error {
	if len(binary) == 0 {
		return fmt.Errorf("these options make no binary to save in %s", r.output)
	}
	if checksum.Subject(binary) == "" { // it is PTX
		binary = withSavedLine(binary)
	}
	return os.WriteFile(r.output, binary, 0o666)
}

func (r *request) saveLog(log string) error {
	if sameFile(r.output, r.logFile) { // a link to the binary led nowhere until that was saved
		return errSameOutputs
	}
	return os.WriteFile(r.logFile, withSavedLine([]byte(log)), 0o666)
}

func withSavedLine(text []byte) []byte {
	if len(text) == 0 {
		return nil
	}
	return slices.Concat(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"+savedLine))
}
