// Package manual tests README.md, CONTRIBUTING.md and docs/*.md: their Go code compiles, and their links resolve.
//
// Most blocks of code are fragments, so each page that has any has a context, testdata/PAGE.go.txt. That is a Go
// file which declares what the blocks assume. In it, the line
//
//	//block TEXT
//
// stands for the one block of the page that starts with TEXT. Files that a block embeds go in testdata/PAGE/.
//
// Two pages have no context. Each block of docs/recipes.md must be in the file of examples/recipes that the page last
// linked to. The steps of docs/tutorial.md are followed: each must print what the page shows, and the last must leave examples/tutorial.
package manual
