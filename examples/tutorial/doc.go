// Tutorial is the program that docs/tutorial.md builds. It finds how far the sea must rise to cover half of an island.
//
//	go run ./examples/tutorial
//	DEVICE=opencl STARLING_TRACE=run.json go run ./examples/tutorial
package main
