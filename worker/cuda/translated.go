package cuda

import (
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/source"
)

// translatedSource silences warnings, because nobody could act on one in generated code.
func translatedSource(text string, fastMath bool) (device.Source, error) {
	options := Options{CXX: CXXOptions{NoWarnings: true, FMA: Off, FlushToZero: Off, PreciseDiv: On, PreciseSqrt: On}}
	if fastMath {
		options.CXX = CXXOptions{NoWarnings: true, FastMath: true}
	}
	r := compile.Request{Generated: true}
	r.Units = []source.File{{Name: "kernel.cu", Content: text}}
	if err := options.apply(&r); err != nil {
		return nil, err
	}
	return compile.NewSource(r)
}
