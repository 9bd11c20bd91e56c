package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"

	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/suites/testenv"
)

const (
	// toolVariable makes the test binary the tool.
	toolVariable = "STARLING_TEST_TOOL"
	// crashVariable makes its isolated process end as it would inside a compiler.
	crashVariable = "STARLING_TEST_CRASH"
	// hangVariable makes it stay there.
	hangVariable = "STARLING_TEST_HANG"
)

// testenv has turned the cache off by now.
var cacheSetting = os.Getenv(toolVariable)

func TestMain(m *testing.M) {
	switch {
	case cacheSetting == "":
		m.Run()
	case isolated() && os.Getenv(crashVariable) != "":
		panic("the compiler's last words")
	case isolated() && os.Getenv(hangVariable) != "":
		time.Sleep(time.Minute)
	default:
		_ = os.Setenv(diskcache.Variable, cacheSetting) // fails only for a bad name
		main()
	}
}

// shell runs the tool in a folder of its own.
type shell struct {
	*testing.T
	dir      string
	settings []string
}

func newShell(t *testing.T, files map[string]string) *shell {
	sh := &shell{T: t, dir: filepath.Join(t.TempDir(), "a folder")}
	sh.settings = []string{"GORACE=atexit_sleep_ms=0", toolVariable + "=" + filepath.Join(sh.dir, "cache")}
	sh.write("empty", "")
	for name, content := range files {
		sh.write(name, content)
	}
	return sh
}

func (sh *shell) write(name, content string) {
	sh.Helper()
	path := filepath.Join(sh.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		sh.Fatal(err)
	}
}

func (sh *shell) read(name string) string {
	sh.Helper()
	content, err := os.ReadFile(filepath.Join(sh.dir, name))
	if err != nil {
		sh.Fatal(err)
	}
	return string(content)
}

// run checks a command's exit status and that it prints each phrase, and returns its standard output.
func (sh *shell) run(line string, status int, phrases ...string) string {
	sh.Helper()
	args, err1 := shlex.Split(line)
	self, err2 := os.Executable()
	if err := errors.Join(err1, err2); err != nil {
		sh.Fatal(err)
	}
	var stdout, stderr strings.Builder
	command := exec.CommandContext(sh.Context(), self, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = sh.dir, append(os.Environ(), sh.settings...), &stdout, &stderr
	err := command.Run()
	printed := stdout.String() + stderr.String()
	if command.ProcessState.ExitCode() != status {
		sh.Errorf("starling %s: got %v, want status %d\n%s", line, err, status, printed)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(printed), " "), phrase) {
			sh.Errorf("starling %s: %q is not in\n%s", line, phrase, printed)
		}
	}
	return stdout.String()
}

func runJSON[T any](sh *shell, line string, status int) (report T) {
	sh.Helper()
	printed := sh.run(line+" --json", status)
	if err := json.Unmarshal([]byte(printed), &report); err != nil {
		sh.Fatalf("starling %s: %v in\n%s", line, err, printed)
	}
	return report
}

// need skips the test if the tool lists a part as missing.
func (sh *shell) need(driver testenv.Driver, parts ...string) {
	sh.Helper()
	for _, missing := range runJSON[inventory](sh, "devices", 0).Missing {
		if slices.Contains(parts, missing.Name) {
			driver.Missing(sh, errors.New(missing.Reason))
		}
	}
}

func TestWrongUsageIsRefusedWithTheRule(t *testing.T) {
	sh := newShell(t, map[string]string{"a.cl": "x", "a.cu": "x", "a.txt": "x"})
	for line, rule := range map[string]string{
		"frobnicate":                              "unknown command",
		"cache purge":                             "unknown command",
		"devices --fast":                          "unknown flag",
		"build":                                   "nothing to build",
		"build -t 3 a.cl":                         "use build, compile or link",
		"build a.cl -b a.bin":                     "sources or a binary, not both",
		"build -b a -b b":                         "one binary",
		"build a.cl -i a.h":                       "only for the compile task",
		"build -t link -b a -n a.h":               "only for the compile task",
		"build -t 1 a.cl -i a.h -i b.h -n a.h":    "2 headers and 1 names",
		"build -t 1 a.cl -i a.h -i b.h -n a -n a": "same name",
		"build -t compile -b a.bin":               "no binary",
		"build -t 2":                              "one or more binaries",
		"build -t link a.cl -b a.bin":             "no source",
		"build a.cu --arch sm_90 -d 0":            "cannot go with --device",
		"build a.cl --arch sm_90":                 "a.cl is for opencl, but --arch is for cuda",
		"build a.cl a.cu":                         "a.cu is for cuda, but a.cl is for opencl",
		"build a.txt":                             "no known kind of source",
		"build a.cl -d gpu":                       "an index or a name",
		"build a.cl -d 999":                       "no device 999",
		`build a.cl -0 "-DA='b"`:                  "closing quote",
		"build a.cu -u a.cl":                      "would destroy",
		"build a.cl -u a.txt -o ./a.txt":          "different files",
		"build a.cu --arch 90":                    "such as sm_90",
		"build a.cl -o ./a.cl":                    "would destroy the input",
	} {
		sh.run(line, exitUsage, rule, "--help")
	}
}

func TestOptionsAreSplitWithNothingDropped(t *testing.T) {
	r := request{sources: []string{"a.cl"}, optionLines: []string{`-DA=1 #c -I C:\new\kernels "-DB=x y" -DC='#\' -DD=\"a\ b\"`}}
	want := []string{"-DA=1", "#c", "-I", `C:\new\kernels`, "-DB=x y", `-DC=#\`, `-DD="a b"`}
	if err := r.check(); err != nil || !slices.Equal(r.options, want) {
		t.Errorf("got %q, %v", r.options, err)
	}
}

func TestVersion(t *testing.T) { newShell(t, nil).run("--version", 0, "starling version ") }

func TestWhatIsMissingSaysWhatToInstall(t *testing.T) {
	sh := newShell(t, map[string]string{"a.cl": "x", "a.cu": "x"})
	sh.settings = append(append(sh.settings, "CUDA_VISIBLE_DEVICES="), testenv.OnlyICD(t, "")...)
	sh.run("devices", 0, "- cpu", "Missing: opencl: no OpenCL", "pocl-opencl-icd", "cuda: ", "NVRTC", "libNVVM", "nvJitLink")
	if found := runJSON[inventory](sh, "build --list", 0); len(found.Devices) != 0 || len(found.Missing) != 2 {
		t.Errorf("the list is %+v", found)
	}
	sh.run("build a.cl", exitFailed, "pocl-opencl-icd")
	sh.run("build a.cu", exitFailed, "--arch sm_90")
	sh.run("build absent.cl", exitFailed, "cannot read absent.cl")
	sh.run("build -b empty", exitFailed, "empty is empty")
}

func TestACompilersCrashIsAFailedBuild(t *testing.T) {
	sh := newShell(t, map[string]string{"a.cl": "x"})
	sh.settings = append(sh.settings, crashVariable+"=1")
	if got := runJSON[result](sh, "build a.cl", exitFailed); !strings.Contains(got.Error, "crashed") || !strings.Contains(got.Error, "last words") {
		t.Errorf("the result is %+v", got)
	}
}

func TestACompilersHangIsAFailedBuild(t *testing.T) {
	sh := newShell(t, map[string]string{"a.cl": "x"})
	sh.run("build absent.cl --timeout 0", exitFailed, "cannot read absent.cl")
	sh.run("build a.cl --timeout -1s", exitUsage, "negative")
	sh.settings = append(sh.settings, hangVariable+"=1")
	if got := runJSON[result](sh, "build a.cl --timeout 100ms", exitFailed); !strings.Contains(got.Error, "stopped after 100ms") {
		t.Errorf("the result is %+v", got)
	}
}

func TestCache(t *testing.T) {
	sh := newShell(t, map[string]string{"cache/kernels/notes.txt": "mine"})
	cache := diskcache.New(filepath.Join(sh.dir, "cache"), 0)
	if err := errors.Join(cache.Put("a", make([]byte, 1024)), cache.Put("b", make([]byte, 1024))); err != nil {
		t.Fatal(err)
	}
	sh.run("cache", 0, cache.Dir(), "Programs: 2", "2.1 KiB")
	sh.run("cache clear --dir elsewhere", 0, "Removed: 0")
	sh.run("cache --dir off", 0, "no kernel cache")
	sh.run("cache --dir empty", exitFailed, "empty")
	if after := runJSON[cacheUsage](sh, "cache clear", 0); *after.Removed != 2 || after.Bytes != 0 || sh.read("cache/kernels/notes.txt") != "mine" {
		t.Errorf("clearing gave %+v", after)
	}
}

func TestTheToolLeavesTheUsersTraceAlone(t *testing.T) {
	sh := newShell(t, map[string]string{"run.json": "an earlier run"})
	sh.settings = append(sh.settings, "STARLING_TRACE=run.json")
	if sh.run("devices", 0, "cpu"); sh.read("run.json") != "an earlier run" {
		t.Error("listing the devices replaced it")
	}
}
