package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// cacheUserVariable makes the test binary a cacheUser instead.
const cacheUserVariable = "STARLING_TEST_CACHE_USER"

// cacheUser is a process that runs one kernel, whose result is a header's number plus a define's.
type cacheUser struct {
	Device, Sources, Cache, Define string
	// Hog makes it write entries until it is killed.
	Hog bool
}

type cacheOutcome struct {
	Result  uint32
	Stats   trace.Stats
	Reports []kernel.Report
	// Refusal is what a wrong argument gives, which takes the parameters' types.
	Refusal string
}

var cachedSources = map[string]string{
	"inc/number.h": "#define NUMBER 10\n",
	"common.h":     "#include <number.h>\n#warning kept with the code\ntypedef unsigned int word;\n",
	"sum.cl":       "#include \"common.h\"\nkernel void sum(word k, global word *out) { *out = k + NUMBER + DEFINE; }\n",
	"sum.cu":       "#include \"common.h\"\n__global__ void sum(word k, word *out) { *out = k + NUMBER + DEFINE; }\n",
}

func cachedSum[A any](u cacheUser) *codelet.Codelet[A] {
	files := func(name string) kernel.Files {
		return kernel.Files{Names: []string{filepath.Join(u.Sources, name)}, Include: []string{filepath.Join(u.Sources, "inc")}}
	}
	defines := map[string]string{"DEFINE": u.Define}
	return codelet.New("sum",
		opencl.Kernel[A]{Name: "sum", Program: &opencl.Program{Files: files("sum.cl"), Options: opencl.Options{Defines: defines}}},
		cuda.Kernel[A]{Name: "sum", Program: &cuda.Program{Files: files("sum.cu"), Options: cuda.Options{CXX: cuda.CXXOptions{Defines: defines}}}})
}

func serveAsCacheUser(request string) error {
	var u cacheUser
	if err := json.Unmarshal([]byte(request), &u); err != nil {
		return err
	}
	for entry := make([]byte, 16<<20); u.Hog; {
		if err := diskcache.New(u.Cache, 0).Put("hog", entry); err != nil {
			return err
		}
	}
	rt, err := runtime.New(runtime.Config{Devices: []string{u.Device}, CacheDir: u.Cache})
	if err != nil {
		return err
	}
	defer rt.Close()
	ctx, sum, got := context.Background(), cachedSum[fillArgs](u), []uint32{0}
	g := rt.Group(ctx)
	runtime.Submit(g, sum, fillArgs{0, data.Wrap(got).Out()})
	ran := g.Wait()
	reports, err := rt.Inspect(ctx, sum)
	refusal := fmt.Sprint(rt.Prepare(ctx, cachedSum[pair[float32, data.Out[uint32]]](u)))
	return errors.Join(ran, err, json.NewEncoder(os.Stdout).Encode(cacheOutcome{got[0], rt.Stats(), reports, refusal}))
}

func (u cacheUser) command(t *testing.T) *exec.Cmd {
	self, _ := os.Executable() // or else the command does not start
	request, _ := json.Marshal(u)
	command := exec.CommandContext(t.Context(), self)
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", cacheUserVariable+"="+string(request))
	return command
}

// expect runs the process, which must get a result in one of the ways listed: "built" or "loaded".
func (u cacheUser) expect(t *testing.T, what string, result uint32, ways ...string) (outcome cacheOutcome) {
	t.Helper()
	var stderr strings.Builder
	command := u.command(t)
	command.Stderr = &stderr
	printed, err := command.Output()
	if err = errors.Join(err, json.Unmarshal(printed, &outcome)); err != nil {
		t.Errorf("%s: %v\n%s", what, err, &stderr)
		return outcome
	}
	counts := outcome.Stats.Builds[0]
	way := map[[2]int64]string{{1, 0}: "built", {0, 1}: "loaded"}[[2]int64{counts.Builds, counts.Loads}]
	if outcome.Result != result || !slices.Contains(ways, way) {
		t.Errorf("%s: got %d, want %d and a program that was %s\n%v", what, outcome.Result, result, ways, outcome.Stats)
	}
	if !strings.Contains(outcome.Refusal, "word (uint32), but field K is float32") {
		t.Errorf("%s: a float for a typedef of unsigned gave %s", what, outcome.Refusal)
	}
	return outcome
}

func (u cacheUser) files(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(u.Cache, "kernels", pattern)) // the pattern is valid
	return paths
}

func (u cacheUser) write(t *testing.T, name, content string) {
	t.Helper()
	path := filepath.Join(u.Sources, name)
	succeed(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

func onCachingMachines(t *testing.T, machines []machine, test func(*testing.T, cacheUser)) {
	for _, m := range machines {
		m.run(t, func(t *testing.T, r rig) {
			u := cacheUser{Device: r.devices[0], Sources: t.TempDir(), Cache: t.TempDir(), Define: "1"}
			for name, content := range cachedSources {
				u.write(t, name, content)
			}
			test(t, u)
		})
	}
}

func TestTheDiskCacheHitsAndIsNeverStale(t *testing.T) {
	onCachingMachines(t, []machine{onePoCL, oclgrind, nvidiaOpenCL, cudaCXX}, func(t *testing.T, u cacheUser) {
		cold := u.expect(t, "the first run", 11, "built")
		entries := u.files("*")
		warm := u.expect(t, "the second run", 11, "loaded")
		same(t, "the cache's files", u.files("*"), entries)
		if before, after := fmt.Sprint(cold.Reports), fmt.Sprint(warm.Reports); before != after || !strings.Contains(after, "kept with the code") {
			t.Errorf("the warning and the metadata should survive:\ncold %s\nwarm %s", before, after)
		}

		succeed(t, os.Truncate(entries[0], 200))
		u.expect(t, "after a truncation", 11, "built")
		u.expect(t, "after the repair", 11, "loaded")
		u.write(t, "inc/number.h", "#define NUMBER 20\n")
		u.expect(t, "after a change of header", 21, "built")
		u.Define = "2"
		u.expect(t, "after a change of define", 22, "built")
	})
}

// killAWriter leaves half an entry in the cache, and the others that the writer finished.
func killAWriter(t *testing.T, u cacheUser) {
	t.Helper()
	u.Hog = true
	for known := len(u.files(".tmp-*")); len(u.files(".tmp-*")) <= known; {
		hog, ended := u.command(t), make(chan error, 1)
		succeed(t, hog.Start())
		go func() { ended <- hog.Wait() }()
		for len(u.files(".tmp-*")) <= known && len(ended) == 0 {
			time.Sleep(100 * time.Microsecond)
		}
		if hog.Process.Kill() != nil {
			t.Fatalf("the writer ended by itself: %v", <-ended)
		}
		<-ended
	}
}

func TestASharedOrUnwritableCacheFailsNoRun(t *testing.T) {
	onCachingMachines(t, []machine{onePoCL, cudaCXX}, func(t *testing.T, u cacheUser) {
		killAWriter(t, u)
		var others sync.WaitGroup
		for range 7 {
			others.Go(func() {
				if outcome := u.expect(t, "one of many", 11, "built", "loaded"); len(outcome.Stats.Warnings) > 0 {
					t.Errorf("one of many warns: %v", outcome.Stats)
				}
			})
		}
		others.Wait()

		folder := filepath.Join(u.Cache, "kernels")
		succeed(t, os.Chmod(folder, 0o500))
		defer func() { succeed(t, os.Chmod(folder, 0o700)) }()
		u.expect(t, "in a read-only folder", 11, "loaded")
		if os.Geteuid() == 0 { // who may write anywhere but under a file
			u.Cache = filepath.Join(u.Sources, "sum.cl")
		}
		u.Define = "2"
		if stats := u.expect(t, "with nowhere to write", 12, "built").Stats; !strings.Contains(stats.String(), "cannot be written") {
			t.Errorf("there is no warning in\n%v", stats)
		}
	})
}

func TestANewDriverOrARefusedEntryMeansANewBuild(t *testing.T) {
	var refuse bool
	r, driver := fakeRig(t, func(op fakedevice.Op, _ int) error {
		if op == fakedevice.Restore && refuse {
			return errBroken
		}
		return nil
	}, roomy)
	config := runtime.Config{CacheDir: t.TempDir()}
	for i, run := range []struct {
		version string
		refuse  bool
		builds  int64
	}{{"1.0", false, 1}, {"1.0", false, 0}, {"1.1", false, 1}, {"1.1", true, 1}} {
		driver.Version, refuse = run.version, run.refuse
		rt := r.restart(t, config).rt
		succeed(t, rt.Prepare(t.Context(), r.fill))
		if counts := rt.Stats().Builds[0]; counts.Builds != run.builds || counts.Loads != 1-run.builds {
			t.Errorf("run %d gave\n%v", i, rt.Stats())
		}
	}
}
