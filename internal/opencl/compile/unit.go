package compile

import (
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/source"
)

// unit is a translation unit, with all that it needs in order to compile on any machine.
type unit struct {
	// Name is the name of the unit's first file.
	Name string
	// Text starts with the defines, and its includes name the Headers exactly.
	Text    string
	Headers []source.File
	// Computed says that a macro names some header.
	Computed bool
	// Options has no preprocessor options: those have been applied to Text and Headers.
	Options Options
}

func (p *Request) hasSource() bool { return p.Text != "" || len(p.Files.Names) > 0 }

func newUnit(p *Request) (*unit, error) {
	if err := source.CheckRaw(p.Options.Raw...); err != nil {
		return nil, err
	}
	macros, raw, err := liftMacros(p.Options.Defines, p.Options.Raw)
	if err != nil {
		return nil, err
	}
	u := &unit{Options: p.Options}
	request := source.Request{Files: p.Files, Joined: true}
	for line := range strings.Lines(macros) {
		if define, found := strings.CutPrefix(line, "#define "); found {
			request.Defines = append(request.Defines, strings.Replace(define, " ", "=", 1))
		}
	}
	u.Options.Defines = nil
	if u.Options.Raw, request.Folders, request.PreIncludes, err = source.LiftIncludes(raw); err != nil {
		return nil, err
	}
	if err := u.Options.check(); err != nil {
		return nil, err
	}
	files, err := source.Read(p.Files)
	if err != nil {
		return nil, err
	}
	if p.Text != "" {
		files = slices.Insert(files, 0, source.File{Name: "Source", Content: p.Text})
	}
	request.Units = files
	bundle, err := source.Gather(request)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if macros != "" {
		text.WriteString(lineMark("Defines") + macros)
	}
	for _, f := range bundle.Units {
		text.WriteString(f.Content + "\n") // in case it ends with a backslash
	}
	u.Name = files[0].Name
	u.Text = text.String()
	u.Headers = bundle.Headers
	u.Computed = bundle.Computed
	return u, nil
}

// lineMark makes a log give the text after it a name of its own.
func lineMark(name string) string { return "#line 1 \"" + name + "\"\n" }

func (u *unit) key() string {
	return source.Key([]string{u.Text}, source.Flatten(u.Headers), u.Options.flags())
}

// wrapped returns u with more text around it, and with warnings off.
func (u unit) wrapped(before, after string) *unit {
	u.Text = before + u.Text + after
	u.Options.NoWarnings = true
	u.Options.WarningsAsErrors = false
	u.Options.Raw = slices.DeleteFunc(slices.Clone(u.Options.Raw), func(word string) bool {
		return word == noWarningsFlag || strings.HasPrefix(word, warningsAsErrorsFlag)
	})
	return &u
}

// edited returns u with a prelude, and with each of its files replaced as texts says.
func (u unit) edited(prelude string, texts map[string]string) *unit {
	u.Text = prelude + texts[u.Text]
	u.Headers = slices.Clone(u.Headers)
	for i, header := range u.Headers {
		u.Headers[i].Content = texts[header.Content]
	}
	return &u
}
