package cluster_test

import (
	"context"
	"errors"
	"os"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe" // C takes an address

	"go.uber.org/goleak"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/internal/cluster/mpi"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/internal/support/clib"
	"github.com/starling-go/starling/runtime"
)

// withOwnMPI runs a test as an application that initialises MPI, and so can join many times.
func withOwnMPI(t *testing.T, ranks int, test func(*testing.T)) {
	t.Helper()
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, ranks) {
			return
		}
		library, err := mpi.Find()
		must(t, err)
		loaded, err := clib.OpenGlobal(library.Path)
		must(t, err)
		goruntime.LockOSThread()
		var provided int32
		threadMultiple := map[bool]uintptr{false: 3, true: 4096}[strings.Contains(library.Path, "libmpi_abi")]
		loaded.Lookup("MPI_Init_thread").Call(0, 0, threadMultiple, uintptr(unsafe.Pointer(&provided)))
		test(t)
		loaded.Lookup("MPI_Finalize").Call()
		clib.RunExitHandlers(loaded.Lookup("MPI_Finalize")) // as C's exit would
		_, err = cluster.Join(t.Context(), runtime.Config{})
		wantText(t, err, "has been finalised")
	})
}

func TestAnApplicationKeepsItsMPI(t *testing.T) {
	withOwnMPI(t, 2, func(t *testing.T) {
		for seed := range uint64(2) { // the second would find MPI finalised
			c := join(t, runtime.Config{})
			randomFlow(t, c, seed, "cpu")
			must(t, c.Close())
		}
	})
}

func TestJoinStopsWaitingForALateRank(t *testing.T) {
	const folderVariable = "STARLING_TEST_FOLDER"
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, 2, folderVariable+"="+t.TempDir()) {
			return
		}
		t.Chdir(os.Getenv(folderVariable))
		if os.Mkdir("early", 0o700) == nil {
			running := goleak.IgnoreCurrent()
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			if _, err := cluster.Join(ctx, runtime.Config{}); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("Join gave %v", err)
			}
			must(t, os.Mkdir("gave up", 0o700))
			for goleak.Find(running) != nil { // until MPI has been finalised
				continue
			}
			return
		}
		for os.Remove("gave up") != nil {
			time.Sleep(time.Millisecond)
		}
		c := join(t, runtime.Config{})
		g := c.Group(t.Context())
		oneEach(c, g)
		wantText(t, g.Wait(), "stopped waiting to join")
	})
}

func TestGivingUpDoesNotUndoAnEarlierWait(t *testing.T) {
	withOwnMPI(t, 3, func(t *testing.T) {
		for try := range 36 {
			c := join(t, runtime.Config{})
			g := c.Group(t.Context())
			h := oneEach(c, g)
			if err := g.Wait(); err != nil {
				t.Errorf("rank %d's first Wait gave %v", c.Rank(), err)
			}
			if runtime.Fill(g, h[0], 0); c.Rank() == try%3 {
				g.Close()
			}
			if err := g.Wait(); !errors.Is(err, cluster.ErrAbandoned) {
				t.Errorf("rank %d's second Wait gave %v", c.Rank(), err)
			}
			must(t, c.Close())
		}
	})
}

func TestClosing(t *testing.T) {
	onRanks(t, 2, runtime.Config{}, func(t *testing.T, c *cluster.Cluster) {
		// Neither Close may cut off a rank that is slow to read a result.
		for _, last := range []bool{false, true} {
			g := c.Group(t.Context())
			h, got := oneEach(c, g), make([]uint32, 50_000)
			must(t, g.Wait())
			time.Sleep(time.Duration(c.Rank()) * 20 * time.Millisecond)
			if must(t, runtime.Read(g, h[0], got)); slices.Contains(got, 0) {
				t.Errorf("rank %d did not get the data", c.Rank())
			}
			if runtime.Free(g, h[0]); last {
				must(t, c.Close())
			}
			g.Close()
		}
		late := c.Group(t.Context())
		oneEach(c, late)
		wantText(t, late.Wait(), "the cluster is closed")
		oneEach(c, late)
		late.Close()
	})
}
