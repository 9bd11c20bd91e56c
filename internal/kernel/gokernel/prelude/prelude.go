// Package prelude is the C that every translated Go kernel is compiled after. It is both OpenCL C and CUDA C++.
//
// All of Go's integers are unsigned in C, where only those wrap. An operation that cares about the sign casts its operands.
package prelude

import (
	_ "embed"
	"fmt"
	"strings"
)

var (
	//go:embed dialect.h
	dialect string
	//go:embed numbers.h
	numbers string
	//go:embed atomics.h
	atomics string
	//go:embed groups.h
	groups string
	//go:embed math.h
	maths string
	//go:embed bits.h
	bits string
	//go:embed division.h
	division string
)

// Text is the whole prelude.
var Text = dialect + numbers + atomics + groups + maths + bits + division

// LibraryName returns the C function for one of the results of a function such as "math.Modf".
func LibraryName(function string, result, results int) string {
	name := strings.Replace(function, ".", "_", 1)
	if results == 1 {
		return name
	}
	return fmt.Sprintf("%s_%d", name, result)
}

// Defines reports whether the prelude has a function.
func Defines(name string) bool { return strings.Contains(Text, " "+name+"(") }
