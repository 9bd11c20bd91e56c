package main

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/binding"
	"github.com/starling-go/starling/internal/kernel/source"
)

// choose keeps the kernels that -k names, if it names any, and notes the others.
func (b *bindings) choose(p *binding.Program) {
	var others []string
	p.Kernels = slices.DeleteFunc(p.Kernels, func(k binding.Kernel) bool {
		unnamed := len(b.kernels) > 0 && !slices.Contains(b.kernels, k.Name)
		if unnamed {
			others = append(others, "'"+k.Name+"'")
		}
		return unnamed
	})
	if others != nil {
		b.omitted = append(b.omitted, fmt.Sprintf("these %s kernels are left out, because no -k names them: %s", p.Backend, strings.Join(slices.Compact(others), ", ")))
	}
}

var (
	// attribute matches what may stand between __global__ and a kernel's name, and looks like a call.
	attribute      = regexp.MustCompile(`\b__\w+__\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`)
	kernelTemplate = regexp.MustCompile(`\btemplate\s*<[^;{}]*?\b__global__\b[^;{}(]*?(\w+)\s*\(`)
)

// noteTemplates notes the templates of kernels that have no instance. A compiler says nothing of them, so it reads the text.
func (b *bindings) noteTemplates(folder fs.FS, files []string, kernels []binding.Kernel) {
	known := map[string]bool{}
	for _, k := range kernels {
		known[binding.BareName(k.Name)] = true
	}
	for _, file := range files {
		text, _ := fs.ReadFile(folder, file) // the build has read it
		code := attribute.ReplaceAllString(source.WithoutComments(string(text)), " ")
		for _, match := range kernelTemplate.FindAllStringSubmatch(code, -1) {
			if name := match[1]; !known[name] {
				known[name] = true
				b.omitted = append(b.omitted, fmt.Sprintf("the template %s in %s is left out, because it has no instance: "+
					"name one, with any namespace, as in -k '%[1]s<float>'", name, file))
			}
		}
	}
}
