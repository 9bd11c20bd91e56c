package compile

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// mainNames are what NVIDIA, Oclgrind and PoCL call a program's source.
	mainNames   = `^<kernel>|^input\.cl|\S*tempfile\S*\.cl`
	lineControl = regexp.MustCompile(`^\s*#\s*line\s+(\d+)(?:\s+(".*"))?`)
	// noise matches a warning that NVIDIA gives for every kernel, and Intel's account of every build.
	noise = regexp.MustCompile(`^\(\): Warning: Function \S+ is a kernel, so overriding noinline attribute|` +
		`^((Compilation|Linking|Device build) (started|done|failed)|Options used by backend compiler: .*|remark: <unknown>:0:0: .*|Kernel ".*" was .*vectorized.*|Done\.)$`)
)

const includedFrom = "In file included from "

// tidy rewrites a log with the user's file names and lines. Oclgrind and NVIDIA ignore #line in their logs.
func (l *layout) tidy(log string) string {
	names := mainNames
	if l.folder != "" {
		names += "|" + regexp.QuoteMeta(l.folder+"/") + `[^:\n]+`
	}
	position := regexp.MustCompile(`(` + names + `):(\d+)`)
	var lines []string
	for line := range strings.Lines(log) {
		line, isInclude := strings.CutPrefix(strings.TrimRight(line, "\r\n"), includedFrom)
		if at := position.FindStringSubmatchIndex(line); at != nil {
			number, _ := strconv.Atoi(line[at[4]:at[5]]) // it is digits
			own, found := origin(l.text(line[at[2]:at[3]]), number)
			switch {
			case found:
				line = line[:at[0]] + own + line[at[1]:]
			case isInclude: // a file of Starling's making
				continue
			}
		}
		if isInclude {
			line = includedFrom + line
		}
		// PoCL repeats its preprocessor's warnings.
		repeated := strings.HasPrefix(line, "warning: ") && slices.Contains(lines, line)
		if !repeated && !noise.MatchString(line) {
			lines = append(lines, l.hideHeaders(line))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// text returns the contents of a file that a log names.
func (l *layout) text(name string) string {
	for _, f := range l.files {
		if path.Join(l.folder, f.Name) == path.Clean(name) {
			return f.Content
		}
	}
	return l.main
}

// hideHeaders restores the names of headers in a line of quoted source.
func (l *layout) hideHeaders(line string) string {
	if l.folder == "" || !strings.Contains(line, l.folder) {
		return line
	}
	for _, f := range l.files {
		if _, name, found := control(f.Content); found {
			line = strings.ReplaceAll(line, path.Join(l.folder, f.Name), name)
		}
	}
	return strings.ReplaceAll(line, l.folder+"/", "")
}

// origin returns name:line for a line of text, by the #line directives above it.
func origin(text string, physical int) (string, bool) {
	var name string
	number := 1
	for line := range strings.Lines(text) {
		physical--
		if physical <= 0 {
			break
		}
		number++
		if next, file, found := control(line); found {
			number = next
			if file != "" {
				name = file
			}
		}
	}
	return name + ":" + strconv.Itoa(number), name != ""
}

// control reads a #line directive at the start of text.
func control(text string) (number int, name string, found bool) {
	match := lineControl.FindStringSubmatch(text)
	if match == nil {
		return 0, "", false
	}
	name, _ = strconv.Unquote(match[2]) // it may have none
	number, err := strconv.Atoi(match[1])
	return number, name, err == nil
}
