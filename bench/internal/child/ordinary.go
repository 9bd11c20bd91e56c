package child

import (
	"errors"

	"github.com/starling-go/starling/runtime"
)

// ordinaryPrograms runs the programs in turn. Each sample has one figure, which is named
// as its program is. A program that fails says so in a sample, and the others still run.
func ordinaryPrograms(b *bench) error {
	for i, p := range b.programs {
		values, err := p.Run(b.ctx, b.rt, b.on)
		var samples []Sample
		switch {
		case i == 0 && errors.Is(err, runtime.ErrNoDevice): // later, it is the program's own failure
			return err
		case err != nil:
			samples = []Sample{{Failures: map[string]string{p.Name: err.Error()}}}
		default:
			for _, value := range values {
				samples = append(samples, Sample{Figures: figures{p.Name: value}})
			}
		}
		for _, sample := range samples {
			if err := b.out.Encode(sample); err != nil {
				return err
			}
		}
	}
	return nil
}
