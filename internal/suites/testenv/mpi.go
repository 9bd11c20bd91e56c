package testenv

import (
	"context"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// MPI is one family, with the settings that keep its ranks to this host's shared memory.
type MPI struct {
	Driver
	launcher, settings []string
	// wrapper is the command that each rank is started through.
	wrapper []string
}

var families = []MPI{
	{Driver{"openmpi", "Debian's openmpi-bin"}, []string{"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"}, []string{"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader"}, nil},
	{Driver{"mpich", "Debian's mpich"}, []string{"mpirun.mpich"}, []string{"UCX_TLS=self,posix"}, nil},
}

// EachMPI runs a subtest for each family.
func EachMPI(t *testing.T, test func(*testing.T, MPI)) {
	t.Helper()
	for _, m := range families {
		t.Run(m.name, func(t *testing.T) {
			if _, err := exec.LookPath(m.launcher[0]); err != nil {
				m.Missing(t, err)
			}
			test(t, m)
		})
	}
}

// Launch runs the test again on some ranks, and returns what they printed and how the job ended. A hang fails the test.
func (m MPI) Launch(t *testing.T, ranks int, settings ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	job := again(ctx, t, slices.Concat(m.launcher, []string{"-n", strconv.Itoa(ranks)}, m.wrapper), append(settings, m.settings...))
	job.Cancel, job.WaitDelay = func() error { return job.Process.Signal(syscall.SIGTERM) }, 10*time.Second // so that the launcher ends its ranks
	printed, err := job.CombinedOutput()
	if ctx.Err() != nil {
		t.Fatalf("the job hung:\n%s", printed)
	}
	return string(printed), err
}

// OnRanks is Child for a job, whose ranks must all pass.
func (m MPI) OnRanks(t *testing.T, ranks int, settings ...string) (inChild bool) {
	t.Helper()
	if InChild(t) {
		return true
	}
	if printed, err := m.Launch(t, ranks, settings...); err != nil || strings.Count(printed, "--- PASS: "+t.Name()+" (") != ranks {
		t.Fatalf("on %d ranks: %v\n%s", ranks, err, printed)
	}
	return false
}

// Through returns the family with a command that starts each rank.
func (m MPI) Through(wrapper ...string) MPI {
	m.wrapper = wrapper
	return m
}

// With returns the family with more options for its launcher.
func (m MPI) With(options ...string) MPI {
	m.launcher = slices.Concat(m.launcher, options)
	return m
}
