// Package viewer turns a trace into one self-contained web page, and serves it. docs/viewer.md describes the page.
package viewer

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

//go:embed page
var files embed.FS

// Page returns the viewer with a trace inside it, under the given name.
func Page(name string, trace *tracefile.Trace) ([]byte, error) {
	payload, err := pack(name, trace)
	if err != nil {
		return nil, err
	}
	// Nothing here needs escaping: users' text is in the page only as part of the payload, in base64.
	layout, err := template.ParseFS(files, "page/index.html")
	if err != nil {
		return nil, err
	}
	style, err := join("page/*.css")
	if err != nil {
		return nil, err
	}
	script, err := join("page/*.js")
	if err != nil {
		return nil, err
	}
	script = "\"use strict\";\n" + script + "addEventListener(\"DOMContentLoaded\", start);\n"
	var page bytes.Buffer
	err = layout.Execute(&page, map[string]string{
		"Policy": fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'; "+
			"require-trusted-types-for 'script'", digest(script), digest(style)),
		"Style":   style,
		"Script":  script,
		"Payload": base64.StdEncoding.EncodeToString(payload),
	})
	return page.Bytes(), err
}

// join puts files together. The scripts share one scope, and use each other only inside functions, so their order does not matter.
func join(pattern string) (string, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for _, name := range names {
		content, err := files.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(content)
		all.WriteByte('\n')
	}
	// A browser drops the carriage returns of a Windows checkout before it checks the digest.
	return strings.ReplaceAll(all.String(), "\r\n", "\n"), nil
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
