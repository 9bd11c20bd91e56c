package opencl

import (
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/opencl/compile"
)

// Program is OpenCL C text, binaries, or both.
type Program struct {
	_ struct{}
	// Source, followed by Files.Names, makes one translation unit. Logs call it "Source".
	Source string
	Files  kernel.Files
	// Options apply to this program's own sources.
	Options Options
	// Parts are compiled separately, each with its own files and options, and linked in.
	Parts []*Program
	// Binaries are what Build, Compile or Library returned for the same device
	// and driver: one executable and nothing else, or objects and libraries to link.
	Binaries [][]byte
}

// read reads the files and checks the options.
func (p *Program) read() (*compile.Source, error) {
	return compile.NewSource(p.request(map[*Program]*compile.Request{}))
}

// request converts each program once, so that a shared part stays shared and the compiler can report a cycle.
func (p *Program) request(converted map[*Program]*compile.Request) *compile.Request {
	if p == nil || converted[p] != nil {
		return converted[p]
	}
	r := &compile.Request{Text: p.Source, Files: p.Files, Options: p.Options.request(), Binaries: p.Binaries}
	converted[p] = r
	for _, part := range p.Parts {
		r.Parts = append(r.Parts, part.request(converted))
	}
	return r
}
