package refused

import (
	"github.com/starling-go/starling/cmd/starling/testdata/vet/refused/helper"
	"github.com/starling-go/starling/par"
)

type args struct{ N int }

//starling:kernel
func deferring(r par.Range, a args) {
	defer func() {}()
}

//starling:kernel
func counting(r par.Range, a args) {
	_ = helper.Calls() + a.N
}

// starling:kernel
func misspelt(r par.Range, a args) {}
