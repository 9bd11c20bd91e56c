package cuda

import "github.com/starling-go/starling/internal/device"

// translatedSource silences warnings, because nobody could act on one in generated code.
func translatedSource(text string, fastMath bool) (device.Source, error) {
	options := CXXOptions{NoWarnings: true, FMA: Off, FlushToZero: Off, PreciseDiv: On, PreciseSqrt: On}
	if fastMath {
		options = CXXOptions{NoWarnings: true, FastMath: true}
	}
	program := Program{Source: text, Options: Options{CXX: options}}
	return program.read()
}
