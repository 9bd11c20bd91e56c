// Package release holds only tests: that the API stays compatible with api.txt and is documented,
// that imports follow the table in docs/design.md, and that the module compiles for other platforms.
//
// After a compatible addition to the API, record it:
//
//	go test ./internal/suites/release -run TestAPI -update
//
// That refuses to drop or change a line, unless -incompatible is given too.
package release
