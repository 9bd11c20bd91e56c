package compile

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/starling-go/starling/internal/kernel/source"
)

// Headers reach a driver through a private folder. Named headers would need
// clCompileProgram and a link, after which drivers tell less about kernels.
// Includes give whole paths, because PoCL 3 cannot take a space in -I.

// unitFile is a unit's own name in the folder. It lies there so that a header
// which a macro names is found beside it, and not in the current folder.
const unitFile = "starling_unit.cl"

// layout is a unit as a driver reads it.
type layout struct {
	// main is the program's source.
	main  string
	flags []string
	// folder has forward slashes, and is empty if there are no headers.
	folder string
	files  []source.File
}

func layOut(u *unit) (*layout, error) {
	if len(u.Headers) == 0 {
		return &layout{main: u.Text}, nil
	}
	l := &layout{files: append([]source.File{{Name: unitFile, Content: u.Text}}, u.Headers...)}
	if err := l.write(); err != nil {
		l.remove()
		return nil, fmt.Errorf("cannot write the headers to a temporary folder: %w", err)
	}
	l.main = `#include "` + path.Join(l.folder, unitFile) + "\"\n"
	switch {
	case !u.Computed:
	case strings.Contains(l.folder, " "):
		l.flags = []string{"-I", `"` + l.folder + `"`}
	default:
		l.flags = []string{"-I", l.folder}
	}
	return l, nil
}

func (l *layout) write() error {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(parent, "starling-")
	if err != nil {
		return err
	}
	l.folder = filepath.ToSlash(folder)
	if strings.ContainsAny(l.folder, "\"\r\n") {
		return errors.New("its path has a quote or a line end, so no #include can name it")
	}
	const include = `#include "`
	wholePaths := strings.NewReplacer(include+"starling_header_", include+l.folder+"/starling_header_")
	for _, f := range l.files {
		name := filepath.Join(folder, f.Name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(wholePaths.Replace(f.Content)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) remove() {
	if l.folder != "" {
		_ = os.RemoveAll(l.folder) // what stays is private, and in the temporary folder
	}
}
