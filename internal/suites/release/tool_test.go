package release

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	helpSection = regexp.MustCompile(`(?m)^(Available Commands|Flags):\n((?: .*\n)+)`)
	helpCommand = regexp.MustCompile(`(?m)^  (\S+)`)
	helpFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
)

// toolLines lists the tool's commands and flags. It reads their help, because a main package cannot be imported.
func toolLines(t *testing.T) []string {
	t.Helper()
	tool := filepath.Join(t.TempDir(), "starling.exe")
	output(t, exec.Command("go", "build", "-ldflags=-s -w", "-o", tool, root+"/cmd/starling"))
	return commandLines(t, tool)
}

func commandLines(t *testing.T, tool string, path ...string) []string {
	t.Helper()
	name := strings.Join(append([]string{"cmd/starling"}, path...), " ")
	lines := []string{name + " command"}
	help := output(t, exec.Command(tool, append(path, "--help")...))
	for _, section := range helpSection.FindAllStringSubmatch(string(help), -1) {
		if section[1] == "Flags" {
			lines = append(lines, flagLines(name, section[2])...)
			continue
		}
		for _, command := range helpCommand.FindAllStringSubmatch(section[2], -1) {
			if command[1] != "help" && command[1] != "completion" { // cobra's own
				lines = append(lines, commandLines(t, tool, append(path, command[1])...)...)
			}
		}
	}
	return lines
}

func flagLines(command, section string) (lines []string) {
	for _, flag := range helpFlag.FindAllStringSubmatch(section, -1) {
		short, long, kind := flag[1], flag[2], "switch"
		if long == "--help" {
			continue
		}
		if flag[3] != "" {
			kind = "flag with a value"
		}
		lines = append(lines, command+" "+long+" "+kind)
		if short != "" {
			lines = append(lines, command+" "+short+" short for "+long)
		}
	}
	return lines
}
