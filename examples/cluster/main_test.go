package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/cluster"
	"github.com/starling-go/starling/examples/cholesky/tiled"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func TestAlone(t *testing.T) {
	var report strings.Builder
	if err := run(t.Context(), settings{on: "cpu", n: 150, tile: 32}, &report); err != nil || !strings.Contains(report.String(), "ranks: 1") {
		t.Errorf("got %v and %q", err, &report)
	}
	if err := run(t.Context(), settings{n: 1 << 20, tile: 2}, io.Discard); err == nil || !strings.Contains(err.Error(), "-tile") {
		t.Errorf("too many tiles gave %v", err)
	}
}

func TestTheLayoutBalancesTheWork(t *testing.T) {
	for _, a := range []tiles{{wide: 1, tall: 2}, {wide: 2, tall: 2}, {wide: 2, tall: 4}, {wide: 4, tall: 4}} {
		work, total := make([]float64, a.wide*a.tall), 0.0
		for i := range 32 {
			for j := i; j < 32; j++ {
				flops := float64(2*i + 1) // in units of a tile's side cubed: a gemm for each row above, and a trsm
				if i == j {
					flops = float64(i) + 1.0/3
				}
				work[a.owner(i, j)] += flops
				total += flops
			}
		}
		if balance := total / float64(len(work)) / slices.Max(work); balance < 0.96 {
			t.Errorf("%d ranks have a balance of %.2f", len(work), balance)
		}
	}
}

// predicted counts the bytes between each two ranks. A finished tile goes once to each other rank that updates a tile with it.
func predicted(a *tiles) map[[2]int]int64 {
	bytes := map[[2]int]int64{}
	for k := range a.count {
		for j := k; j < a.count; j++ {
			readers := map[int]bool{}
			for other := k + 1; other < a.count; other++ {
				readers[a.owner(min(j, other), max(j, other))] = true
			}
			delete(readers, a.owner(k, j))
			for rank := range readers {
				bytes[[2]int{a.owner(k, j), rank}] += 8 * int64(a.at(k, j).Len())
			}
		}
	}
	return bytes
}

func TestOnFourRanks(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, 4) {
			return
		}
		c, err := cluster.Join(t.Context(), runtime.Config{Devices: []string{"cpu"}})
		if err != nil {
			t.Fatal(err)
		}
		defer func() {
			if err := c.Close(); err != nil {
				t.Error(err)
			}
		}()
		g := c.Group(t.Context())
		a := generate(c, g, 300, 32)
		tiled.SubmitTiles(g, a.count, a.at)
		a.dropCopies(g)
		if err := g.Wait(); err != nil {
			t.Fatal(err)
		}
		got := map[string]int64{}
		for _, link := range g.Stats().Links {
			got[link.From+link.To] = link.Bytes
		}
		for pair, want := range predicted(a) {
			if name := fmt.Sprint("rank", pair[0], "rank", pair[1]); pair[0] == c.Rank() || pair[1] == c.Rank() {
				if got[name] != want {
					t.Errorf("%v carried %d bytes, want %d", pair, got[name], want)
				}
				delete(got, name)
			}
		}
		if len(got) > 0 {
			t.Errorf("no bytes were predicted for %v", got)
		}
		if _, err := a.check(c, g); err != nil {
			t.Error(err)
		}
		runtime.Fill(g, a.at(3, 4), 0)
		if _, err := a.check(c, g); err == nil || !strings.Contains(err.Error(), "the factor is wrong") {
			t.Errorf("a wrong tile gave %v", err)
		}
	})
}
