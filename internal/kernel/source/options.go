package source

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)

// CheckMacro reports what cannot be the name of a macro, with any parameters.
func CheckMacro(name string) error {
	if !macroName.MatchString(name) {
		return fmt.Errorf("%q cannot be the name of a macro", name)
	}
	return nil
}

// Defines returns NAME=value for each macro in order of name, or NAME alone for an empty value.
func Defines(defines map[string]string) (list []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		value := defines[name]
		if err := CheckMacro(name); err != nil {
			return nil, err
		}
		if strings.ContainsAny(value, "\r\n\x00") || strings.HasSuffix(strings.TrimRight(value, " \t"), `\`) {
			return nil, fmt.Errorf("the value of the macro %s must be one line of text, with no backslash at its end", name)
		}
		if value != "" {
			name += "=" + value
		}
		list = append(list, name)
	}
	return list, nil
}

// LiftIncludes takes the options that name include folders and pre-included headers
// out of a compiler's raw options, so that Gather can find what they lead to.
func LiftIncludes(raw []string) (rest, folders, preIncludes []string, err error) {
	spellings := []struct {
		flag string
		list *[]string
	}{{"--include-path", &folders}, {"-isystem", &folders}, {"-I", &folders}, {"--pre-include", &preIncludes}, {"-include", &preIncludes}}
options:
	for i := 0; i < len(raw); i++ {
		for _, s := range spellings {
			value, found := strings.CutPrefix(raw[i], s.flag)
			if !found {
				continue
			}
			value = strings.TrimLeft(value, "= ")
			if value == "" && i+1 < len(raw) {
				i++
				value = raw[i]
			}
			value = unquotePath(value)
			if value == "" {
				return nil, nil, nil, fmt.Errorf("the option %s needs a path", s.flag)
			}
			*s.list = append(*s.list, value)
			continue options
		}
		rest = append(rest, raw[i])
	}
	return rest, folders, preIncludes, nil
}

// unquotePath removes the quotes that a command line, or clBuildProgram, needs around a path with spaces.
func unquotePath(value string) string {
	trimmed := strings.TrimSpace(value)
	last := len(trimmed) - 1
	if last > 0 && trimmed[0] == trimmed[last] && (trimmed[0] == '"' || trimmed[0] == '\'') {
		return trimmed[1:last]
	}
	return value
}
