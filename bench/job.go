package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starling-go/starling/bench/internal/child"
)

// absentStatus is how a child or a peer exits when it lacks a device, or enough workers.
const absentStatus = 77

// A device is where a job runs. An OpenCL job sees only one driver, so that both sides take the same device.
type device struct{ name, on, driver, install string }

var (
	host   = device{name: "CPU", on: "cpu"}
	gpu    = device{"CUDA", "cuda", "", "an NVIDIA GPU, its driver and the CUDA toolkit"}
	pocl   = device{"PoCL", "opencl", "libpocl.so.2", "Debian's pocl-opencl-icd"}
	nvidia = device{"NVIDIA OpenCL", "opencl", "libnvidia-opencl.so.1", "an NVIDIA GPU and its driver, with its OpenCL library"}
)

// cacheState is what a job needs of the disk caches, Starling's and the drivers'.
type cacheState int

const (
	anyCache  cacheState = iota // the job warms up by itself
	warmCache                   // filled by a run that is not counted
	coldCache                   // empty at every run
)

// A job is a command line. Rows that have equal jobs share their runs.
type job struct {
	// peer is empty for Starling.
	peer string
	// benchmark is as for "bench run". All jobs with the same one and the same args must print the same checksums.
	benchmark, args string
	device          device
	// cores is 0 for as many as -cores says.
	cores int
	cache cacheState
	// batch is set if a process is slow to set up, and so prints several samples and runs at one pass in batchSize.
	batch bool
}

const batchSize = 3

func (j job) String() string {
	name := j.peer
	if name == "" {
		name = "bench run -on " + j.device.on + " " + j.benchmark
	}
	return strings.TrimSpace(name + " " + j.args)
}

// by is the same work, done by a peer.
func (j job) by(peer string) job {
	j.peer = peer
	return j
}

// environment gives every runtime the same cores and leaves their threads unpinned, as Go's are.
func (j job) environment(cores int, scratch string) ([]string, error) {
	env := append(os.Environ(), "STARPU_SILENT=1", "STARPU_WORKERS_NOBIND=1", "STARPU_NCUDA=0", "STARPU_NOPENCL=0")
	for _, name := range []string{"GOMAXPROCS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "STARPU_NCPU", "POCL_MAX_PTHREAD_COUNT"} {
		env = append(env, fmt.Sprint(name, "=", cores))
	}
	own, err := os.MkdirTemp(scratch, "job")
	if err != nil {
		return nil, err
	}
	caches := scratch
	if j.cache == coldCache {
		caches = own
	}
	for _, name := range []string{"STARLING_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "STARPU_HOME"} {
		env = append(env, name+"="+filepath.Join(caches, name))
	}
	// Other jobs see no OpenCL driver, or StarPU would load them all.
	driver := j.device.driver
	env = append(env, "OCL_ICD_VENDORS="+own+string(filepath.Separator), "OCL_ICD_FILENAMES="+driver)
	env = append(env, "HWLOC_PLUGINS_PATH="+own) // nor should its hwloc probe the GPUs
	if driver != "" {
		err = os.WriteFile(filepath.Join(own, "only.icd"), []byte(driver+"\n"), 0o600)
	}
	return env, err
}

// run starts one process, and returns its samples or the reason that it was skipped.
func (j job) run(ctx context.Context, p program, cores int, scratch string) (samples []child.Sample, absent string, err error) {
	if p.absent != "" {
		return nil, p.absent, nil
	}
	args := strings.Fields(j.args)
	if j.peer == "" {
		args = slices.Concat([]string{"run", "-on", j.device.on, j.benchmark}, args)
	}
	var printed, complaint bytes.Buffer
	command := exec.CommandContext(ctx, p.path, args...)
	command.Stdout, command.Stderr = &printed, &complaint
	if command.Env, err = j.environment(cores, scratch); err != nil {
		return nil, "", err
	}
	err = runOn(cores, command)
	if exit, is := errors.AsType[*exec.ExitError](err); is && exit.ExitCode() == absentStatus {
		absent = strings.Join(strings.Fields(complaint.String()), " ")
		if j.device.install != "" {
			absent = fmt.Sprintf("install %s (%s)", j.device.install, absent)
		}
		return nil, absent, nil
	} else if err != nil {
		return nil, "", fmt.Errorf("%w: %s", cmp.Or(context.Cause(ctx), err), bytes.TrimSpace(complaint.Bytes()))
	}
	for line := range bytes.Lines(printed.Bytes()) {
		var sample child.Sample
		if err := json.Unmarshal(line, &sample); err != nil {
			return nil, "", fmt.Errorf("it printed %q: %w", line, err)
		}
		samples = append(samples, sample)
	}
	if samples == nil {
		return nil, "", errors.New("it printed no sample")
	}
	return samples, "", nil
}
