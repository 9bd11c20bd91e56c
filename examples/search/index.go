package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

const (
	maxDimensions = 4096
	maxMatches    = 1000
	// maxMagnitude keeps every score from overflowing.
	maxMagnitude = 1e15
)

var errRefused = errors.New("refused")

// A match is a row of the index, and its dot product with a query.
type match struct {
	Row   int     `json:"row"`
	Score float32 `json:"score"`
}

// An index is a matrix with a vector in each row. Its methods may be called concurrently, once replace has given it vectors.
type index struct {
	rt         *runtime.Runtime
	on         runtime.Option
	dimensions int
	// matrix is owned data, so it is copied to a device once and stays there.
	matrix atomic.Pointer[data.Handle[float32]]
}

// search returns the k best matches, or as many as there are rows. Of equal scores the earliest row comes first.
func (x *index) search(ctx context.Context, query []float32, k int) ([]match, error) {
	if len(query) != x.dimensions {
		return nil, fmt.Errorf("%w: the query has %d numbers, and must have %d", errRefused, len(query), x.dimensions)
	}
	if k < 1 || k > maxMatches {
		return nil, fmt.Errorf("%w: k is %d, and must be 1 to %d", errRefused, k, maxMatches)
	}
	if err := checkMagnitudes(query); err != nil {
		return nil, err
	}
	return x.best(ctx, *x.matrix.Load(), query, k)
}

// best has a group of its own, so a request that is cancelled or fails takes no other with it.
// Only the query goes to the device, and only the matches come back.
func (x *index) best(ctx context.Context, matrix data.Handle[float32], query []float32, k int) ([]match, error) {
	k = min(k, matrix.Size(0))
	scores, rows := make([]float32, k), make([]int, k)

	g := x.rt.Group(ctx)
	allScores := data.Temp[float32](matrix.Size(0))
	ops.MatVec(g, allScores, matrix, data.Wrap(query), x.on)
	ops.TopK(g, data.Wrap(scores), data.Wrap(rows), allScores, x.on)
	if err := g.Wait(); err != nil {
		return nil, err
	}

	matches := make([]match, k)
	for i := range matches {
		matches[i] = match{rows[i], scores[i]}
	}
	return matches, nil
}

// replace swaps in a copy of vectors. Searches that are under way keep the old matrix, which is collected after the last of them.
func (x *index) replace(ctx context.Context, vectors []float32) error {
	if len(vectors) == 0 || len(vectors)%x.dimensions != 0 {
		return fmt.Errorf("%w: there are %d numbers, and must be one or more vectors of %d", errRefused, len(vectors), x.dimensions)
	}
	if err := checkMagnitudes(vectors); err != nil {
		return err
	}
	matrix := data.Clone(vectors, data.Shape(len(vectors)/x.dimensions, x.dimensions), data.Name("vectors"))
	// A first search takes the matrix to the device, so that no request has to. If it fails, the old matrix stays.
	if _, err := x.best(ctx, matrix, vectors[:x.dimensions], 1); err != nil {
		return err
	}
	x.matrix.Store(&matrix)
	return nil
}

func checkMagnitudes(numbers []float32) error {
	for i, number := range numbers {
		if math.IsNaN(float64(number)) || number < -maxMagnitude || number > maxMagnitude {
			return fmt.Errorf("%w: number %d is %g, and must be within ±%g", errRefused, i, number, maxMagnitude)
		}
	}
	return nil
}
