// Package flags brings the options of CUDA's compilers into one spelling, so
// that typed and raw ones can be checked together and read by a build.
package flags

import (
	"fmt"
	"slices"
	"strings"
)

// Flag is an option under its long name, without dashes.
type Flag struct{ Name, Value string }

// List is the options of one tool, in the order that it gets them.
type List []Flag

// Get returns the value of a flag, and whether it is there.
func (l List) Get(name string) (value string, found bool) {
	at := slices.IndexFunc(l, func(f Flag) bool { return f.Name == name })
	if at < 0 {
		return "", false
	}
	return l[at].Value, true
}

// On reports whether any of the flags is there, and is not set to false.
func (l List) On(names ...string) bool {
	return slices.ContainsFunc(l, func(f Flag) bool { return slices.Contains(names, f.Name) && f.Value != "false" })
}

// Defines returns each macro as NAME=value, or as NAME.
func (l List) Defines() (defines []string) {
	for _, f := range l {
		if f.Name == defineMacro {
			defines = append(defines, f.Value)
		}
	}
	return defines
}

// Without returns a copy that lacks the named flags.
func (l List) Without(names ...string) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// Strings spells each flag after a prefix, such as "--".
func (l List) Strings(prefix string) []string {
	spelt := make([]string, len(l))
	for i, f := range l {
		spelt[i] = prefix + f.Name
		if f.Value != "" {
			spelt[i] += "=" + f.Value
		}
	}
	return spelt
}

// tool is how one compiler spells its options.
type tool struct {
	name, dashes string
	// long gives the long name for each short one.
	long map[string]string
	// joined lists the letters that their value may follow directly, as in -O3.
	joined string
	// repeatable flags may be given more than once.
	repeatable []string
	// refused gives the reason for each flag that cannot be used.
	refused map[string]string
}

// parse reads raw options, each of which has its value after "=", after a space, or in the next string.
func (t *tool) parse(raw []string) (List, error) {
	var list List
	for i := 0; i < len(raw); i++ {
		text := strings.TrimSpace(raw[i])
		body := strings.TrimLeft(text, "-")
		if body == text || body == "" {
			return nil, fmt.Errorf("%q is not an option of %s: each starts with a dash", raw[i], t.name)
		}
		f := t.split(body)
		if f.Value == "" && i+1 < len(raw) && (passesOn(f.Name) || !strings.HasPrefix(strings.TrimSpace(raw[i+1]), "-")) {
			i++
			f.Value = raw[i]
		}
		list = append(list, f)
	}
	return list, nil
}

func (t *tool) split(body string) Flag {
	f := Flag{Name: body}
	if at := strings.IndexAny(body, "= \t"); at >= 0 {
		f = Flag{body[:at], strings.TrimSpace(body[at+1:])}
	}
	if t.long[f.Name] == "" && strings.Contains(t.joined, body[:1]) && !strings.HasPrefix(body, fastCompile) {
		f = Flag{body[:1], body[1:]}
	}
	if long := t.long[f.Name]; long != "" {
		f.Name = long
	}
	return f
}

// check refuses what cannot work, and what is said twice.
func (t *tool) check(list List) error {
	seen := map[string]bool{}
	for _, f := range list {
		subject, reason := t.dashes+f.Name, t.refused[f.Name]
		isMacro := f.Name == defineMacro || f.Name == undefineMacro
		switch {
		case strings.ContainsAny(f.Name+f.Value, "\x00\r\n"):
			reason = "it must be one line of text"
		case isMacro:
			subject = "the macro " + f.Value[:strings.IndexAny(f.Value+"=", "=(")]
		case f.Name != Entry && strings.Contains(f.Name+f.Value, "restrict"): // also by way of another option
			reason = restrictReason
		}
		if reason != "" {
			return fmt.Errorf("%s's option %q cannot be used: %s", t.name, t.dashes+f.Name, reason)
		}
		if seen[subject] && !slices.Contains(t.repeatable, f.Name) {
			return fmt.Errorf("%s's options set %s twice: keep one, in its field or in Raw", t.name, subject)
		}
		seen[subject] = true
	}
	return nil
}
