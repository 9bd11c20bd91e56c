package opencl

import "github.com/starling-go/starling/internal/opencl/cl"

// oclgrindRefusesFuncs is why a Func cannot run there. Starling's own calls take turns under a lock.
const oclgrindRefusesFuncs = "Oclgrind is not thread-safe, so it cannot run an opencl.Func: give the codelet a Kernel or a cpu.Func as well"

// definedTwice returns a symbol that two of Oclgrind's objects or libraries define, or "".
// Its linker would end the process over one.
func definedTwice(inputs []cl.Program) (string, error) {
	seen := map[string]bool{}
	for _, input := range inputs {
		symbols, err := input.Definitions()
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
