package source

import (
	"regexp"
	"strings"
)

// header is a name in quotes or angle brackets.
type header struct {
	name   string
	quoted bool
}

// reference is a place where C text names a header.
type reference struct {
	// start and end span the directive up to the end of the name, or the whole test.
	start, end int
	// The name is empty if a macro gives it. operand is then the text in its place.
	header
	operand string
	// test marks __has_include, and next marks #include_next.
	test, next bool
}

const (
	// headerName ends at the next opening, so that a line of unclosed names is not searched once for each.
	headerName = `"[^"\n]+"|<[^<>\n]+>`
	hasInclude = "__has_include"
)

var (
	directive  = regexp.MustCompile(`^\s*((?:#|%:)\s*(include_next|include|import|embed)\b\s*(` + headerName + `|.*))`)
	definition = regexp.MustCompile(`^\s*(?:#|%:)\s*define\s+(\w+)(.*)`)
	hasHeader  = regexp.MustCompile(hasInclude + `\s*\(\s*(` + headerName + `|[^)]*)\s*\)`)
	literal    = regexp.MustCompile(`^(?:` + headerName + `)$`)
)

func parseHeader(text string) (h header) {
	text = strings.TrimSpace(text)
	if literal.MatchString(text) {
		// Windows compilers take either slash.
		h.name = strings.ReplaceAll(text[1:len(text)-1], `\`, "/")
		h.quoted = text[0] == '"'
	}
	return h
}

// scan lists the references in a file and calls define for its macros, whatever conditions they stand under.
func scan(file string, define func(macro, body string)) (refs []reference) {
	c, at := lex(file), 0
	for line := range strings.Lines(c.text) {
		refer := func(from, to int, operand string) *reference {
			refs = append(refs, reference{
				start: int(c.origin[at+from]), end: int(c.origin[at+to-1]) + 1, header: parseHeader(operand), operand: strings.TrimSpace(operand),
			})
			return &refs[len(refs)-1]
		}
		text, tests := strings.TrimSuffix(line, "\n"), 0
		if first := strings.TrimLeft(text, " \t\f\v"); strings.HasPrefix(first, "#") || strings.HasPrefix(first, "%:") {
			if m := directive.FindStringSubmatchIndex(text); m != nil {
				ref, keyword := refer(m[2], m[3], text[m[6]:m[7]]), text[m[4]:m[5]]
				ref.next, tests = keyword == "include_next", len(text)
				if !strings.HasPrefix(keyword, "include") {
					ref.name = "" // it stays as it is, and is found as a macro's would be
				}
			} else if m := definition.FindStringSubmatchIndex(text); m != nil {
				define(text[m[2]:m[3]], text[m[4]:m[5]])
				tests = m[3] // a stand-in for __has_include is no use of it
			}
			if strings.Contains(text[tests:], hasInclude) {
				for _, m := range hasHeader.FindAllStringSubmatchIndex(text[tests:], -1) {
					refer(tests+m[0], tests+m[1], text[tests+m[2]:tests+m[3]]).test = true
				}
			}
		}
		at += len(line)
	}
	return refs
}
