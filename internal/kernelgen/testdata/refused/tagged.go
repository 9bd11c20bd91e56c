//go:build !never

package refused

import (
	"github.com/starling-go/starling/par"
)

const tagged = 1

//starling:kernel // refused: this file, which has a build constraint: move it
func inTagged(r par.Range, a args) {} // refused: inTagged is in tagged.go
