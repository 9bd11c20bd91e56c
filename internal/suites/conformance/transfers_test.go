package conformance

import (
	"flag"
	"fmt"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

var (
	transferOn   = flag.String("transfer.on", "cuda0", "the device of BenchmarkTransfer")
	transferSide = flag.Int("transfer.side", 16384, "the side of its matrix of 4-byte elements")
	transferTile = flag.Int("transfer.tile", 2048, "the side of a tile")
	copierPiece  = flag.Int("transfer.piece", runner.Copiers.Piece, "the bytes staged at once")
	copierDepth  = flag.Int("transfer.depth", runner.Copiers.Depth, "the pieces under way")
	copierShared = flag.Int("transfer.shared", runner.Copiers.Shared, "the bytes from which other cores stage a piece")
)

// BenchmarkTransfer times the copies around kernels of one work-item, from Submit to Wait.
// The bytes of a round trip count twice.
func BenchmarkTransfer(b *testing.B) {
	useCopiers(b, runner.CopierSizes{Piece: *copierPiece, Depth: *copierDepth, Shared: *copierShared, Small: runner.Copiers.Small})
	check := func(b *testing.B, err error) {
		if b.Helper(); err != nil {
			b.Fatal(err)
		}
	}
	rt, err := runtime.New(runtime.Config{Devices: []string{*transferOn}})
	check(b, err)
	defer rt.Close()
	fill := define(withPTX, "fill", nil, func(_ fillArgs, l *codelet.Launch) { l.Range(1) })
	update := define(withPTX, "update", nil, func(_ updateArgs, l *codelet.Launch) { l.Range(1) })
	if err := rt.Prepare(b.Context(), fill); err != nil {
		testenv.CUDA.Missing(b, err)
	}
	check(b, rt.Prepare(b.Context(), update))

	side, g, sink := *transferSide, rt.Group(b.Context()), data.Clone([]uint32{0})
	locked, _, err := runtime.PageLocked[uint32](rt, side*side)
	check(b, err)
	ordinary := counting(1, side*side)
	copy(locked, ordinary)
	directions := []struct {
		name      string
		crossings int
		submit    func(data.Handle[uint32])
	}{
		{"up", 1, func(x data.Handle[uint32]) { runtime.Submit(g, update, updateArgs{0, x.In(), sink.InOut()}) }},
		{"down", 1, func(x data.Handle[uint32]) { runtime.Submit(g, fill, fillArgs{0, x.Out()}) }},
		{"round-trip", 2, func(x data.Handle[uint32]) { runtime.Submit(g, update, updateArgs{0, x.In(), x.InOut()}) }},
	}
	for i, memory := range [][]uint32{ordinary, locked} {
		for _, cut := range []struct {
			name       string
			side, tile int
		}{{"whole", side, side}, {"tiles", side, *transferTile}, {"4KiB", 32, 32}} {
			for _, d := range directions {
				b.Run(fmt.Sprint([]string{"ordinary", "page-locked"}[i], "/", cut.name, "/", d.name), func(b *testing.B) {
					tiles := data.Wrap(memory[:cut.side*cut.side], data.Shape(cut.side, cut.side)).Tiles(cut.tile, cut.tile)
					pass := func() {
						for at := range tiles.Count(0) * tiles.Count(1) {
							d.submit(tiles.At(at/tiles.Count(1), at%tiles.Count(1)))
						}
						check(b, g.Wait())
					}
					pass() // which allocates the device's and the staging memory
					b.SetBytes(int64(d.crossings * 4 * cut.side * cut.side))
					for b.Loop() {
						pass()
					}
				})
			}
		}
	}
	if warnings := rt.Stats().Warnings; len(warnings) > 0 {
		b.Errorf("the figures may mislead: %q", warnings)
	}
}
