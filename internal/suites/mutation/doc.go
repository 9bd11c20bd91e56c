// Package mutation shows that the model test finds faults, by planting some in the runtime's source.
package mutation
