package compile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/driver"
)

var (
	// A pointer to an array keeps its qualifiers in its type's name, and a probe cannot declare them all.
	qualifier   = regexp.MustCompile(`\b(const|volatile|__(global|constant|local|read_only|write_only|read_write)) `)
	accesses    = map[driver.Access]kernel.Access{driver.ReadOnly: kernel.ReadOnly, driver.WriteOnly: kernel.WriteOnly, driver.ReadWrite: kernel.ReadWrite}
	imageDims   = map[string]int{"image1d_t": 1, "image2d_t": 2, "image3d_t": 3}
	otherImages = []string{"image1d_array_t", "image1d_buffer_t", "image2d_array_t", "image2d_depth_t", "image2d_array_depth_t"}
)

// classify describes a parameter from its declaration alone, without a probe.
func classify(d driver.Param) abi.Param {
	name, pointer := strings.CutSuffix(d.Type, "*")
	name = strings.TrimSpace(qualifier.ReplaceAllString(name, ""))
	has := func(q driver.Qualifiers, word string) kernel.Maybe[bool] {
		return kernel.Known(pointer && (d.Qualifiers&q != 0 || slices.Contains(strings.Fields(d.Type), word)))
	}
	p := abi.Param{Name: d.Name, Type: abi.Type{Name: name}}
	p.Const = has(driver.Const, "const")
	p.Restrict = has(driver.Restrict, "restrict")
	p.Volatile = has(driver.Volatile, "volatile")
	if t, builtin := builtinType(name); builtin {
		p.Type = t
	}
	switch {
	case d.Qualifiers&driver.Pipe != 0, name == "queue_t", slices.Contains(otherImages, name):
		p.Kind = abi.Unsupported
	case d.Space == driver.Local:
		p.Kind = abi.Local
	case pointer:
		p.Kind = abi.Pointer
		p.Constant = d.Space == driver.Constant
		p.Const.Value = p.Const.Value || p.Constant
	case name == "sampler_t":
		p.Kind = abi.Sampler
	case accesses[d.Access] != "":
		p.Kind = abi.Image
		p.Dims = imageDims[name]
		p.Access = accesses[d.Access]
	case d.Space != driver.Private:
		p.Kind = abi.Unsupported
	}
	return p
}

// unresolved reports whether only the compiler knows what a parameter's type is.
func unresolved(p abi.Param) bool {
	switch p.Kind {
	case abi.Value, abi.Pointer, abi.Local:
		return p.Type.Size == 0 && p.Type.Name != "void"
	default:
		return p.Kind == abi.Image && p.Dims == 0
	}
}

// resolveTypes completes the parameters whose types are the program's own.
func (b *builder) resolveTypes(kernels []Kernel) error {
	var names []string
	for _, k := range kernels {
		if slices.ContainsFunc(k.Parameters, unresolved) {
			names = append(names, k.Name)
		}
	}
	owners, err := b.owners(names)
	if err != nil {
		return err
	}
	var questions []*question
	asked := map[*abi.Param]*question{}
	for _, k := range kernels {
		for i, p := range k.Parameters {
			if !unresolved(p) {
				continue
			}
			q := newQuestion(owners[k.Name], p, b.outline().memberPaths(p.Type.Name, 0))
			if at := slices.IndexFunc(questions, q.same); at >= 0 {
				q = questions[at]
			} else if q.unit != nil {
				questions = append(questions, q)
			}
			asked[&k.Parameters[i]] = q
		}
	}
	if err := b.probe(questions); err != nil {
		return err
	}
	for p, q := range asked {
		q.complete(p)
	}
	return nil
}

func (q *question) complete(p *abi.Param) {
	p.Type = q.layout
	switch {
	case p.Kind == abi.Pointer, p.Kind == abi.Local, p.Type.Size > 0:
	case p.Kind == abi.Value && q.opaque == samplerAnswer:
		p.Kind = abi.Sampler
	case p.Kind == abi.Image && q.opaque >= 1 && q.opaque <= 3:
		p.Dims = q.opaque
	default:
		p.Kind = abi.Unsupported
	}
}
