package cluster_test

import (
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

// brokenLibraries returns a setting under which no MPI loads.
func brokenLibraries(t *testing.T) string {
	folder := t.TempDir()
	for _, name := range []string{"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte("not a library"), 0o600))
	}
	return "LD_LIBRARY_PATH=" + folder
}

func TestOneOfSeveralRanksNeverRunsAlone(t *testing.T) {
	const alone = ""
	for name, launch := range map[string]struct{ variables, want string }{
		"openmpi":          {"OMPI_COMM_WORLD_SIZE=3", "does not load"},
		"mpich":            {"PMI_RANK=0 PMI_SIZE=3", "does not load"},
		"mpich_port":       {"PMI_ID=0 PMI_PORT=unused", "does not load"},
		"pmix":             {"PMIX_RANK=0", "does not load"},
		"srun_first":       {"SLURM_PROCID=0 SLURM_NTASKS=3 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3", "--mpi=pmix"},
		"srun_later":       {"SLURM_PROCID=2 SLURM_NTASKS=3", "--mpi=pmix"},
		"openmpi_one":      {"OMPI_COMM_WORLD_SIZE=1", alone},
		"mpich_one":        {"PMI_RANK=0 PMI_SIZE=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3", alone},
		"srun_one":         {"SLURM_PROCID=0 SLURM_NTASKS=3 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1", alone},
		"srun_one_pmix":    {"PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1", alone},
		"batch_script":     {"SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=3", alone},
		"interactive_step": {"SLURM_PROCID=0 SLURM_NTASKS=3 SLURM_STEP_ID=4294967290", alone},
	} {
		t.Run(name, func(t *testing.T) {
			if inChild, _ := testenv.Child(t, append(strings.Fields(launch.variables), brokenLibraries(t))...); !inChild {
				return
			}
			if launch.want != alone {
				_, err := cluster.Join(t.Context(), runtime.Config{})
				wantText(t, err, launch.want)
			} else if size := join(t, runtime.Config{}).Size(); size != 1 {
				t.Errorf("there are %d ranks", size)
			}
		})
	}
}

func TestRanksJoinThroughMPICHsPort(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !strings.HasSuffix(t.Name(), "/mpich") {
			t.Skip("only MPICH's launcher has that option")
		}
		if !m.With("-pmi-port", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1").OnRanks(t, 2) {
			return
		}
		if size := join(t, runtime.Config{}).Size(); size != 2 {
			t.Errorf("there are %d ranks", size)
		}
	})
}

func TestAWorldSmallerThanSlurmsStepIsRefused(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, _ testenv.MPI) {
		if !strings.HasSuffix(t.Name(), "/mpich") {
			t.Skip("Open MPI itself ends a process that srun started with no PMI")
		}
		if inChild, _ := testenv.Child(t, "STARLING_MPI=libmpich.so.12", "UCX_TLS=self,posix", "SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=3"); inChild {
			_, err := cluster.Join(t.Context(), runtime.Config{})
			wantText(t, err, "3 ranks", "sees 1")
		}
	})
}

func TestTheLibraryIsTheLaunchersWhateverTheLoaderPrefers(t *testing.T) {
	if goruntime.GOOS != "linux" {
		t.Skip("only Linux tells a process who started it")
	}
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		// The shell stays between the launcher and the rank, as a user's script would.
		if m.Through("sh", "-c", `env "$@"; exit $?`, "sh", brokenLibraries(t)).OnRanks(t, 2) && join(t, runtime.Config{}).Size() != 2 {
			t.Error("the ranks have not met")
		}
	})
}
