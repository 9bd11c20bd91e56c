// Package ordered has the store that sync/atomic lacks: one with release order alone.
//
// Whoever loads the value sees all that the storer wrote before it. But the storer's later loads may overtake it, so
// it will not do where two goroutines each write and then read what the other wrote. In return it does not wait
// for the core's earlier stores, as an atomic one does on amd64.
package ordered
