// Package mutation shows that the model test and the random kernels find faults, by planting some in the source of the runtime and of the compiler.
package mutation
