package placement

import (
	"cmp"
	"context"
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/observation/tally"
)

// inService returns the candidates that are neither broken nor standing by for one that works.
func (p *Plan) inService() []*Target {
	var targets []*Target
	hasFirstChoice := false
	works := func(t *Target) bool { return t.broken() == nil }
	for _, c := range p.candidates {
		if works(c.Target) && !slices.ContainsFunc(c.preferred, works) && (!c.lastResort || !hasFirstChoice) {
			targets = append(targets, c.Target)
			hasFirstChoice = !c.lastResort
		}
	}
	return targets
}

// Prepare builds for every device that would get tasks, and calls failed for
// each on which they could not run. It describes the kernels that did build.
func (p *Plan) Prepare(ctx context.Context, book *tally.Book, failed func(device string, err error)) (built []kernel.Report, err error) {
	for _, t := range p.inService() {
		p.placer.build(t, buildRequest{book: book})
	}
	for _, c := range p.candidates {
		a := c.attempt.Load()
		if a == nil {
			continue
		}
		select {
		case <-a.ended:
		case <-ctx.Done():
			return built, ctx.Err()
		}
		if a.kernel != nil {
			built = append(built, a.kernel.Report())
		}
		if err := cmp.Or(a.err, c.broken()); err != nil {
			failed(c.Name(), err)
		} else if a.kernel != nil && a.kernel.Err() != nil {
			failed(c.Name(), a.kernel.Err())
		}
	}
	return built, nil
}
