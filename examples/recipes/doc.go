// Package recipes holds the code of docs/recipes.md, to be read and copied. Each recipe has a file,
// and an example beside it that runs it and checks the result.
//
// The examples run on the CPU. To send every task that can go there to a device:
//
//	go test ./examples/recipes -on opencl
package recipes

//go:generate go tool starling gen
