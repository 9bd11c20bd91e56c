package compile

import (
	"github.com/starling-go/starling/internal/kernel/bitcode"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// definedTwice returns a symbol that two of Oclgrind's objects or libraries define, or "".
// Its linker would end the process over one.
func definedTwice(inputs []driver.Program) (string, error) {
	seen := map[string]bool{}
	for _, input := range inputs {
		code, err := input.Binary()
		if err != nil {
			return "", err
		}
		if !bitcode.Is(code) {
			continue
		}
		symbols, err := bitcode.Definitions(code)
		if err != nil {
			return "", err
		}
		for _, symbol := range symbols {
			if seen[symbol] {
				return symbol, nil
			}
			seen[symbol] = true
		}
	}
	return "", nil
}
