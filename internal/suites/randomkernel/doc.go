// Package randomkernel checks the translation of Go kernels. It draws random kernels, translates them,
// and compares each back end with calling them as plain functions, bit for bit, and by the line of a panic.
//
// The kernels in testdata/cases run with them. To make a case of a kernel that has failed, copy its saved files there
// and cut it down. The variables that choose a long run are in docs/reliability.md.
package randomkernel
