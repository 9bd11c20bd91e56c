package refused

import (
	"github.com/starling-go/starling/par"
)

//starling:kernel // refused: this file, which is a test: move it
func inTest(r par.Range, a args) {}
