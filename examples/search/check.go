package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
)

// randomNumbers returns small whole numbers. Their dot products are exact in any order, so answers can be compared with ==.
func randomNumbers(seed uint64, n int) []float32 {
	random := rand.New(rand.NewPCG(seed, 0))
	numbers := make([]float32, n)
	for i := range numbers {
		numbers[i] = float32(random.IntN(128) - 64)
	}
	return numbers
}

// plainSearch is index.search without Starling.
func plainSearch(vectors []float32, q question) []match {
	var all []match
	for vector := range slices.Chunk(vectors, len(q.Query)) {
		var score float32
		for i, number := range vector {
			score += number * q.Query[i]
		}
		all = append(all, match{len(all), score})
	}
	slices.SortFunc(all, func(a, b match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Row, b.Row)) })
	return slices.Clone(all[:min(q.K, len(all))])
}

// A probe is a question whose answer is known.
type probe struct {
	question
	want []match
}

func newProbes(vectors []float32, dimensions int) []probe {
	probes := make([]probe, 8)
	for i := range probes {
		q := question{Query: randomNumbers(uint64(1+i), dimensions), K: 10}
		probes[i] = probe{q, plainSearch(vectors, q)}
	}
	return probes
}

func (p probe) check(got []match) error {
	if !slices.Equal(got, p.want) {
		return fmt.Errorf("the answer is wrong: it is %v, and a plain loop gives %v", got, p.want)
	}
	return nil
}
