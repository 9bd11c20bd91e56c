package mpi

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

var (
	openMPIFiles = []string{"libmpi.so.40", "libmpi.40.dylib"}
	mpichFiles   = []string{"libmpich.so.12", "libmpi.so.12", "libmpi.12.dylib"}
	allFiles     = slices.Concat(openMPIFiles, mpichFiles)
)

// standardFile is the library with the standard ABI, which an application may have loaded.
const standardFile = "libmpi_abi.so.1"

// launch is what a launcher has told the process through its variables.
type launch struct {
	// files are the libraries that suit the launcher. There are none if it offers no way to reach the other ranks.
	files []string
	// ranks is the size of the job if exact is set, and otherwise the least that it can be.
	ranks int
	exact bool
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }

// envInt returns a variable's value, or 0 if it has none.
func envInt(variable string) int {
	n, err := strconv.ParseInt(os.Getenv(variable), 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// launched reads the variables. MPI's own launchers come before Slurm, whose variables their ranks inherit.
func launched() launch {
	switch {
	case isSet("OMPI_COMM_WORLD_SIZE"):
		return launch{files: openMPIFiles, ranks: envInt("OMPI_COMM_WORLD_SIZE"), exact: true}
	case isSet("PMI_SIZE"):
		return launch{files: mpichFiles, ranks: envInt("PMI_SIZE"), exact: true}
	case isSet("PMI_RANK") || isSet("PMI_PORT") || isSet("PMI_FD"):
		return launch{files: mpichFiles, ranks: max(envInt("PMI_RANK")+1, envInt("PMI_ID")+1, envInt("MPI_LOCALNRANKS"))}
	case isSet("PMIX_RANK"):
		ranks := max(envInt("PMIX_RANK")+1, slurmTasks())
		return launch{files: allFiles, ranks: ranks, exact: ranks == 1 && strings.HasPrefix(os.Getenv("PMIX_NAMESPACE"), "slurm")}
	case slurmTasks() > 1:
		return launch{ranks: slurmTasks()}
	}
	return launch{}
}

// slurmTasks returns how many copies of the process srun started. A batch script and an
// interactive shell have the allocation's SLURM_NTASKS too, but what they start runs once.
func slurmTasks() int {
	task := envInt("SLURM_PROCID")
	if task == 0 && isSet("SLURM_PTY_PORT") && hasTerminal() {
		return 1
	}
	step := cmp.Or(os.Getenv("SLURM_STEP_ID"), os.Getenv("SLURM_STEPID"))
	id, err := strconv.ParseInt(step, 10, 32)
	ordinaryStep := err == nil && id >= 0 // Slurm numbers its batch and interactive steps down from 2³²
	switch {
	case ordinaryStep || task > 0:
		return max(task+1, cmp.Or(envInt("SLURM_STEP_NUM_TASKS"), envInt("SLURM_NTASKS")))
	case step == "":
		return envInt("SLURM_STEP_NUM_TASKS")
	}
	return 1
}

// hasTerminal tells the shell of srun --pty from the tasks of an srun typed there, which inherit its variables.
func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}

// alone reports whether the process is known to be the only rank.
func (l launch) alone() bool { return l.ranks == 0 || l.exact && l.ranks == 1 }

// allows reports whether the job can have a size.
func (l launch) allows(size int) bool { return size == l.ranks || size > l.ranks && !l.exact }

func (l launch) String() string {
	switch {
	case l.exact:
		return fmt.Sprintf("the launcher started %d ranks", l.ranks)
	case l.ranks > 1:
		return fmt.Sprintf("the launcher started %d ranks or more", l.ranks)
	}
	return "the launcher may have started other ranks"
}
