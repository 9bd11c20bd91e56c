package randomkernel

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	countVariable    = "STARLING_KERNELS"
	seedVariable     = "STARLING_KERNELS_SEED"
	backendsVariable = "STARLING_KERNELS_ON"
	// packVariable names a folder to build the programs in, without running them.
	packVariable = "STARLING_KERNELS_PACK"
	// packed is where scripts/pack-gpu puts those. If it has any, they run and nothing is built.
	packed = "testdata/packed"

	batchSize = 200
)

func setting(t *testing.T, variable string, usual int) int {
	text := os.Getenv(variable)
	if text == "" {
		return usual
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		t.Fatalf("%s is %q: give a whole number", variable, text)
	}
	return n
}

func chosenBackends(t *testing.T) (chosen []backend) {
	names := os.Getenv(backendsVariable)
	if names == "" {
		return backends
	}
	for name := range strings.SplitSeq(names, ",") {
		at := slices.IndexFunc(backends, func(b backend) bool { return b.name == name })
		if at < 0 {
			t.Fatalf("%s names %q, which is not among the back ends in docs/reliability.md", backendsVariable, name)
		}
		chosen = append(chosen, backends[at])
	}
	return chosen
}

func chosenBatches(t *testing.T) []batch {
	first, count := setting(t, seedVariable, 1), setting(t, countVariable, usualKernels)
	batches := make([]batch, max(1, (count+batchSize-1)/batchSize))
	for i := range count {
		b := &batches[i/batchSize]
		b.seeds, b.quick = append(b.seeds, first+i), os.Getenv(countVariable) != ""
	}
	batches[0].cases = os.Getenv(seedVariable) == ""
	return batches
}

// tallies are those of all batches, by back end.
type tallies struct {
	mu   sync.Mutex
	sums map[string]tally
}

func (all *tallies) add(backend string, more tally) {
	all.mu.Lock()
	defer all.mu.Unlock()
	sum := all.sums[backend]
	all.sums[backend] = tally{sum.agreed + more.agreed, sum.panicked + more.panicked, sum.failed + more.failed}
}

// runEverywhere runs a program on each back end at once. Unless whole is set, each runs only its usual few kernels.
func (all *tallies) runEverywhere(t *testing.T, program string, whole bool) {
	for _, b := range chosenBackends(t) {
		most := b.usual
		if whole && b.sanitizer {
			most = batchSize / 10
		} else if whole {
			most = math.MaxInt
		}
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			all.add(b.name, b.run(t, program, most))
		})
	}
}

func TestKernelsAgreeWithGo(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("translations give the answers of Go on amd64, which does not fuse, and which has its own for conversions that are out of range")
	}
	all := &tallies{sums: map[string]tally{}}
	t.Cleanup(func() {
		for _, b := range backends {
			if sum, ran := all.sums[b.name]; ran {
				t.Logf("%s: %d kernels agreed, %d of them on a panic too, and %d failed", b.name, sum.agreed+sum.panicked, sum.panicked, sum.failed)
			}
		}
	})
	programs, err := filepath.Glob(filepath.Join(packed, "*"))
	must(t, err)
	for _, program := range programs {
		t.Run(filepath.Base(program), func(t *testing.T) {
			t.Parallel()
			all.runEverywhere(t, program, true)
		})
	}
	if programs != nil {
		return
	}
	for i, b := range chosenBatches(t) {
		name := fmt.Sprint("batch", i+1)
		t.Run(name, func(t *testing.T) {
			if folder := os.Getenv(packVariable); folder != "" {
				b.build(t, filepath.Join(folder, name))
				return
			}
			program := filepath.Join(t.TempDir(), name)
			b.build(t, program)
			all.runEverywhere(t, program, os.Getenv(countVariable) != "")
		})
	}
}
