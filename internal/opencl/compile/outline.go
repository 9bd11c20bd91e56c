package compile

import (
	"maps"
	"slices"
	"strings"
	"text/scanner"
)

// outline is a program's tokens and functions, as they look before preprocessing. It is only a guess,
// good for choosing where to edit. The compiler then judges the result.
type outline struct {
	files     []string
	tokens    []token
	functions map[string][]outlinedFunction
	// mentions counts the tokens with each text.
	mentions map[string]int
}

type token struct {
	text         string
	isName       bool
	file, offset int
	// partner is the index of the matching bracket. For any other token it is the token's own index.
	partner int
}

// span is a half-open range of token indices.
type span struct{ from, to int }

// outlinedFunction is a definition, or a prototype if its body is empty.
type outlinedFunction struct {
	params []span
	body   span
}

func newOutline(units []*unit) *outline {
	o := &outline{functions: map[string][]outlinedFunction{}, mentions: map[string]int{}}
	seen := map[string]bool{}
	for _, u := range units {
		seen[u.Text] = true
		for _, header := range u.Headers {
			seen[header.Content] = true
		}
	}
	o.files = slices.Sorted(maps.Keys(seen))
	for file := range o.files {
		o.scan(file)
	}
	o.tokens = append(o.tokens, token{text: ";", partner: len(o.tokens)})
	for i := 0; i < len(o.tokens); i = max(i, o.tokens[i].partner) + 1 {
		if o.tokens[i].isName && o.text(i+1) == "(" && o.text(i-1) != "define" {
			o.addFunction(i)
		}
	}
	return o
}

// text returns a token's text, or a semicolon for an index out of range.
func (o *outline) text(index int) string {
	if index < 0 || index >= len(o.tokens) {
		return ";"
	}
	return o.tokens[index].text
}

func (o *outline) scan(file int) {
	var s scanner.Scanner
	s.Init(strings.NewReader(o.files[file]))
	s.Mode &^= scanner.ScanRawStrings
	s.Error = func(*scanner.Scanner, string) {} // C's literals are not all Go's
	var open []int
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		at := len(o.tokens)
		o.tokens = append(o.tokens, token{text: s.TokenText(), isName: kind == scanner.Ident, file: file, offset: s.Offset, partner: at})
		o.mentions[s.TokenText()]++
		switch {
		case kind == '(' || kind == '[' || kind == '{':
			open = append(open, at)
		case (kind == ')' || kind == ']' || kind == '}') && len(open) > 0:
			first := open[len(open)-1]
			open = open[:len(open)-1]
			o.tokens[first].partner = at
			o.tokens[at].partner = first
		}
	}
}

func (o *outline) addFunction(name int) {
	var f outlinedFunction
	end, from := o.tokens[name+1].partner, name+2
	for i := from; i <= end; i = max(i, o.tokens[i].partner) + 1 {
		if i == end || o.text(i) == "," {
			f.params = append(f.params, span{from, i})
			from = i + 1
		}
	}
	if len(f.params) == 0 { // the bracket is never closed
		return
	}
	if o.text(end+1) == "{" {
		f.body = span{end + 1, o.tokens[end+1].partner}
	} else if o.text(end+1) != ";" {
		return
	}
	o.functions[o.text(name)] = append(o.functions[o.text(name)], f)
}

// rewrite replaces some tokens. It maps each file's old text to its new text.
func (o *outline) rewrite(edits map[int]string) map[string]string {
	rewritten := make([]strings.Builder, len(o.files))
	copied := make([]int, len(o.files))
	for _, index := range slices.Sorted(maps.Keys(edits)) {
		t := o.tokens[index]
		rewritten[t.file].WriteString(o.files[t.file][copied[t.file]:t.offset] + edits[index])
		copied[t.file] = t.offset + len(t.text)
	}
	texts := map[string]string{}
	for file, old := range o.files {
		texts[old] = rewritten[file].String() + old[copied[file]:]
	}
	return texts
}
