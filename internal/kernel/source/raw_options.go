package source

import (
	"fmt"
	"os"
	"regexp"
	"slices"
)

var (
	literalText = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	// bracketed matches innermost brackets.
	bracketed = regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}`)
	// laterOption is a dash and a word, after a space. After an operator, as in "2 * -x", the dash is a sign.
	laterOption = regexp.MustCompile(`[^\s+\-*%<>&|^!~?:,;]\s+(--?[A-Za-z]\S*)`)
	// certainOption is one that no operator can make a sign of, as in "-DOP=+ -DWIDE".
	certainOption = regexp.MustCompile(`\s(-[DUI]\S\S+|-[DUI]\s+\w+|--?[a-z]+-[a-z]+\S*)`)
)

// CheckRaw refuses raw options in which one string seems to hold two, because a compiler would take
// the second as part of the first one's value. A value may have spaces, as in "-DN=40 - n".
func CheckRaw(raw ...string) error {
	for _, option := range raw {
		bare := literalText.ReplaceAllString(option, "_")
		for bracketed.MatchString(bare) {
			bare = bracketed.ReplaceAllString(bare, "_")
		}
		for _, second := range []*regexp.Regexp{laterOption, certainOption} {
			if match := second.FindStringSubmatch(bare); match != nil && !namesFile(option) {
				return fmt.Errorf("the raw option %q holds a second one, %s: give each option a string of its own, "+
					"or, if that is part of a macro's value, use Defines", option, match[1])
			}
		}
	}
	return nil
}

// namesFile reports whether an option, or the operand of an include option, is a path that exists.
func namesFile(option string) bool {
	rest, folders, preIncludes, _ := LiftIncludes([]string{option}) // an option with no path names no file
	return slices.ContainsFunc(slices.Concat(rest, folders, preIncludes), func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}
