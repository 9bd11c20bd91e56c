package refused

import (
	"fmt"
	"math"
	"runtime"
	"sort"
	"sync/atomic"
	"unsafe"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
	"gonum.org/v1/gonum/blas"
)

type args struct {
	N    int
	X    data.In[int]
	Y    data.InOut[int]
	List []data.In[int]
}

var global = 1

type node struct {
	next *node // refused: refers to itself: link its values
}

func factorial(n int) int {
	if n < 2 {
		return 1
	}
	return n * factorial(n-1) // refused: factorial calls itself, and a device has no stack for that: use a loop
}

func elsewhere()

type counter int

func (c counter) get() int { return int(c) }

func numbers(func(int) bool) {}

//starling:kernel
func k1(r par.Range, a args) {
	_ = global // refused: global is a package variable, which a device cannot see: make it a constant
}

//starling:kernel
func k2(r par.Range, a args) {
	_ = blas.Upper // refused: constant of another module
}

//starling:kernel
func k3(r par.Range, a args) {
	_ = undefined // refused: undefined: undefined
}

//starling:kernel
func k4(r par.Range, a args) {
	var m map[int]int // refused: cannot use a map, which needs a heap: use an array
	_ = m
}

//starling:kernel
func k5(r par.Range, a args) {
	var c chan int // refused: cannot use a channel
	_ = c
}

//starling:kernel
func k6(r par.Range, a args) {
	select {} // refused: cannot use a channel
}

//starling:kernel
func k7(r par.Range, a args) {
	var e error // refused: cannot use an interface, such as error: use a type parameter
	_ = e
}

//starling:kernel
func k8(r par.Range, a args) {
	s := "text" // refused: cannot use a string
	_ = s
}

//starling:kernel
func k9(r par.Range, a args) {
	var p unsafe.Pointer // refused: cannot use unsafe.Pointer
	_ = p
}

//starling:kernel
func k10(r par.Range, a args) {
	var f func() // refused: not known when generating: give it to a variable once
	_ = f
}

//starling:kernel
func k11(r par.Range, a args) {
	[]func(){}[0]() // refused: not known when generating: name it
}

//starling:kernel
func k12(r par.Range, a args) {
	var none [0]int // refused: takes no memory
	_ = none
}

//starling:kernel
func k13(r par.Range, a args) {
	var none []struct{} // refused: take no memory
	_ = none
}

//starling:kernel
func k14(r par.Range, a args) {
	var n node
	_ = n
}

//starling:kernel
func k15(r par.Range, a args) {
	_ = factorial(a.N)
}

//starling:kernel
func k16(r par.Range, a args) {
	elsewhere() // refused: elsewhere has no body in Go
}

//starling:kernel
func k17(r par.Range, a args) {
	_ = (*counter).get(nil) // refused: declared on another type than *refused.counter: call it in a function literal
}

//starling:kernel
func k18(r par.Range, a args) {
	go func() {}() // refused: cannot start a goroutine: use a loop over r.Each
}

//starling:kernel
func k19(r par.Range, a args) {
	defer func() {}() // refused: cannot defer a call: make it before each return
}

//starling:kernel
func k20(r par.Range, a args) {
	_ = append(a.Y.Slice(), 1) // refused: append needs a heap: store at an index
}

//starling:kernel
func k21(r par.Range, a args) {
	_ = make([]int, a.N) // refused: make needs a heap unless its size is a constant
}

//starling:kernel
func k22(r par.Range, a args) {
	println(a.N) // refused: cannot print: to debug it
}

//starling:kernel
func k23(r par.Range, a args) {
	_ = recover() // refused: cannot use recover
}

//starling:kernel
func k24(r par.Range, a args) {
	panic(a.N) // refused: only with a constant: write panic("text")
}

//starling:kernel
func k25(r par.Range, a args) {
	fmt.Println() // refused: cannot call fmt.Println: to debug it
}

//starling:kernel
func k26(r par.Range, a args) {
	atomic.AddInt64(nil, 1) // refused: use par.Add
}

//starling:kernel
func k27(r par.Range, a args) {
	sort.Ints(nil) // refused: sort.Ints, which is outside your module: write what you need of it there
}

//starling:kernel
func k28(r par.Range, a args) {
	_ = math.J0(1) // refused: devices have no math.J0
}

//starling:kernel
func k29(r par.Range, a args) {
	_ = a.X.Slice() == nil // refused: test its length
}

//starling:kernel
func k30(r par.Range, a args) {
	_ = a.X == a.X // refused: cannot compare accesses
}

//starling:kernel
func k31(r par.Range, a args) {
	_, _ = any(a.N).(int) // refused: use a type switch
}

//starling:kernel
func k32(r par.Range, a args) {
	_ = (any(a.N).(any)).(int) // refused: ask for a value's type as any(x).(type)
}

//starling:kernel
func k33(r par.Range, a args) {
	_ = a.X.Strided() // refused: Strided would let a kernel reach other tasks' elements
}

//starling:kernel
func k34(r par.Range, a args) {
	_ = a.X.Row([]int{1}...) // refused: pass each by itself
}

//starling:kernel
func k35(r par.Range, a args) {
	_ = a.X.Row(1, 2, 3) // refused: at most three dimensions
}

//starling:kernel
func k36(r par.Range, a args) {
	a.List[0] = a.X // refused: a slice of accesses cannot be changed
}

//starling:kernel
func k37(r par.Range, a args) {
	copy(a.List, a.List) // refused: a slice of accesses cannot be changed
}

//starling:kernel
func k38(r par.Range, a args) {
	_ = &a.List[0] // refused: has no address on a device: copy it
}

//starling:kernel
func k39(r par.Range, a args) {
	_ = [1]data.In[int](a.List) // refused: cannot become an array
}

//starling:kernel
func k40(r par.Range, a args) {
	_ = []data.In[int]{a.X} // refused: use an array of them
}

//starling:kernel
func k41(r par.Range, a args) {
	par.Add[int](nil, 1) // refused: give it the address of an element
}

//starling:kernel
func k42(r par.Range, a args) {
	_ = [...]byte{1 << 21: 1}[a.N] // refused: pass it as a data.In
}

//starling:kernel
func k43(r par.Range, a args) {
	for range numbers { // refused: range over an integer or a slice
	}
}

//starling:kernel
func k44(r par.Range, a args) {
	_ = r.Each(1) // refused: Each can only be the range of a loop
}

//starling:kernel
func machine(r par.Range, a args) {
	_ = runtime.GOARCH == "arm64" // refused: would be that of the machine that generates
}

//starling:kernel
func literalCase(r par.Range, a args) {
	switch any(a.N).(type) {
	case interface{ get() int }: // refused: declare it as a type
	}
}

//starling:kernel
func reductions(r par.Range, a struct{ Sums []data.Reduce[int] }) {} // refused: put each in a struct of its own

type named struct {
	Name string
	N    int
}

//starling:kernel
func opaqueField(r par.Range, a named) {
	_ = len(a.Name) // refused: cannot use a string
}

//starling:kernel
func opaqueEqual(r par.Range, a named) {
	_ = a == (named{}) // refused: compare the others one by one
}

//starling:kernel
func opaqueElements(r par.Range, a struct{ X data.In[named] }) {} // refused: hold pointers
