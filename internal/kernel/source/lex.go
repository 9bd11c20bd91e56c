package source

import (
	"regexp"
	"strings"
)

// code is C text as the preprocessor sees it: with continued lines joined, and
// a space for each comment and raw string.
type code struct {
	text string
	// origin has the place in the file of each byte.
	origin []int32
}

var (
	// verbatim starts the directives in which /* and // begin no comment.
	verbatim  = regexp.MustCompile(`^#[ \t]*(?:(?:warning|error)\b.*|include(?:_next)?[ \t]*<[^>\n]*>)`)
	rawString = regexp.MustCompile(`^R"([^ ()\\\t\n]{0,16})\(`)
)

// WithoutComments returns C text with a space for each comment.
func WithoutComments(text string) string { return lex(text).text }

func lex(file string) code {
	var joined strings.Builder
	origin := make([]int32, 0, len(file))
	for at := 0; at < len(file); at++ {
		if file[at] == '\\' {
			if rest := strings.TrimLeft(file[at+1:], " \t"); strings.HasPrefix(rest, "\n") {
				at = len(file) - len(rest)
				continue
			}
		}
		joined.WriteByte(file[at])
		origin = append(origin, int32(at))
	}
	var (
		out strings.Builder
		l   lexer
	)
	for text, at := joined.String(), 0; at < len(text); {
		length, blank := l.token(text[at:])
		kept := text[at : at+length]
		if blank {
			kept = " "
		}
		l.midLine = kept != "\n" && (l.midLine || strings.TrimSpace(kept) != "")
		copy(origin[out.Len():], origin[at:at+len(kept)])
		out.WriteString(kept)
		at += length
	}
	return code{out.String(), origin[:out.Len()]}
}

// lexer is what decides a token, besides its text.
type lexer struct {
	// midLine says that no directive can start here.
	midLine bool
	// unclosed counts what began like a raw string, and was none.
	unclosed int
}

// maxUnclosed is where a file is taken to have no raw strings. Each costs a search to its end.
const maxUnclosed = 64

// token returns the length of what text starts with, and whether it counts as a space.
func (l *lexer) token(text string) (length int, blank bool) {
	switch {
	case text[0] == '"' || text[0] == '\'':
		return literalLength(text), false
	case text[0] == '#' && !l.midLine:
		return max(1, len(verbatim.FindString(text))), false
	case strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return len(line), true
	case strings.HasPrefix(text, "/*"):
		return 2 + lengthThrough(text[2:], "*/"), true
	case strings.HasPrefix(text, `R"`) && l.unclosed < maxUnclosed:
		if open := rawString.FindStringSubmatch(text); open != nil {
			if end := ")" + open[1] + `"`; strings.Contains(text, end) {
				return lengthThrough(text, end), true
			}
			l.unclosed++
		}
	}
	return 1, false
}

// literalLength stops at the line's end if there is no closing quote.
func literalLength(text string) int {
	for at := 1; at < len(text); at++ {
		switch text[at] {
		case text[0]:
			return at + 1
		case '\n':
			return at
		case '\\':
			at++
		}
	}
	return len(text)
}

func lengthThrough(text, end string) int {
	if at := strings.Index(text, end); at >= 0 {
		return at + len(end)
	}
	return len(text)
}
