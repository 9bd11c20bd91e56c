package refused

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

//starling:kernel
func noRange(a args) {} // refused: must have the form func noRange(r par.Range, a Args)

//starling:kernel
func (counter) method(r par.Range, a args) {} // refused: no method

//starling:kernel
func number(r par.Range, a int) {} // refused: make them a struct

//starling:kernel
func plainSlice(r par.Range, a struct{ X []int }) {} // refused: field X refers to the host's memory, which a device cannot see: wrap that with data.Wrap

type withHandle struct {
	X data.Handle[int] // refused: is a bare handle: declare it as data.In
}

//starling:kernel
func handle(r par.Range, a withHandle) {}

//starling:kernel
func pointers(r par.Range, a struct{ X data.In[*int] }) {} // refused: hold pointers, which mean nothing on a device: store indices

//starling:kernel
func nested(r par.Range, a struct{ X [][]data.In[int] }) {} // refused: join them into one

//starling:kernel
func large(r par.Range, a struct{ X [1000]int }) {} // refused: the arguments take 8000 bytes, and a device takes 4000: pass the large ones as data.In

//starling:kernel quick // refused: the directive has "quick": a kernel that is not generic takes only fastmath
func unknownWord(r par.Range, a args) {}

//starling:kernel cores devices // refused: the directive has both cores and devices: leave them out
func nowhere(r par.Range, a args) {}

//starling:kernels // refused: there is no directive //starling:kernels
func misspelt(r par.Range, a args) {}

// starling:kernel // refused: has a space after its slashes
func spaced(r par.Range, a args) {}

//starling:kernel // refused: belongs to no function

var _ = 1

//starling:kernel
func usesTagged(r par.Range, a args) {
	_ = tagged // refused: which has a build constraint, so another build could mean something else by it
}

//starling:kernel // refused: must list the types to generate it for
func noTypes[T int](r par.Range, a args) {}

//starling:kernel whole // refused: "whole", which is neither a type nor fastmath
func noType[T int](r par.Range, a args) {}

//starling:kernel int // refused: give a type for each
func oneType[T, U int](r par.Range, a args) {}

//starling:kernel float32 // refused: float32 does not satisfy int
func wrongType[T int](r par.Range, a args) {}
