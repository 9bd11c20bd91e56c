package binding

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// The modes of a field, as package data names them.
const (
	in    = "In"
	out   = "Out"
	inOut = "InOut"
)

// field is one of an argument struct.
type field struct {
	name string
	// kind is Value, Pointer, or Local for the length of some local memory.
	kind abi.Kind
	// element is the Go type of the value, or of one element. table marks a slice of accesses.
	element string
	table   bool
	mode    string
}

func (f field) goType() string {
	switch {
	case f.kind == abi.Value:
		return f.element
	case f.kind == abi.Local:
		return "int"
	case f.table:
		return "[]data." + f.mode + "[" + f.element + "]"
	}
	return "data." + f.mode + "[" + f.element + "]"
}

// fieldsOf returns a field for each of a kernel's parameters.
func (w *writer) fieldsOf(k Kernel) ([]field, error) {
	var fields []field
	taken := names{}
	for i, p := range k.Params {
		f, err := w.fieldFor(p)
		if err != nil {
			return nil, fmt.Errorf("its parameter %d, of type %s: %w", i+1, p.Type.Name, err)
		}
		f.name = exported(p.Name, fmt.Sprint("Arg", i+1))
		if f.kind == abi.Local {
			f.name += "Len"
		}
		f.name = taken.add(f.name)
		fields = append(fields, f)
	}
	return fields, nil
}

func (w *writer) fieldFor(p abi.Param) (field, error) {
	f := field{kind: p.Kind}
	switch p.Kind {
	case abi.Image, abi.Sampler:
		return f, errors.New("an image or a sampler needs a Launch hook that knows its format")
	case abi.Unsupported:
		return f, errors.New("Starling cannot pass it") //nolint:staticcheck // a name
	case abi.Value, abi.Word:
		f.kind = abi.Value
		if p.Type.Size == 0 {
			return f, errors.New("its size is not known")
		}
	default:
	}
	if p.Each != nil {
		f.table = true
		p = p.Entry()
	}
	f.mode = inOut
	if p.Writing == abi.NeverWritten || p.ReadOnly() && p.Writing != abi.MayBeWritten {
		f.mode = in
	}
	t, err := typeFor(p.Type)
	f.element = t.text
	if err == nil && strings.HasPrefix(t.text, "struct") {
		f.element = w.declare(p.Type.Name, t.text)
	}
	return f, err
}

// markOuts gives the mode Out to the buffers that the request names.
func (w *writer) markOuts(k boundKernel, fields []field) error {
	for i, f := range fields {
		if f.kind == abi.Pointer && f.mode != in && k.Params[i].Name != "" {
			w.written = append(w.written, k.Name+"."+k.Params[i].Name)
		}
	}
	for _, name := range w.Outs {
		param := name
		for _, kernel := range []string{k.Name, withoutArguments(k.Name), k.shortName} {
			if rest, found := strings.CutPrefix(name, kernel+"."); found {
				param = rest
			}
		}
		at := slices.IndexFunc(k.Params, func(p abi.Param) bool { return p.Name == param })
		switch {
		case at < 0:
		case fields[at].kind == abi.Pointer && fields[at].mode != in:
			fields[at].mode = out
			w.usedOuts[name] = true
		case param != name: // a bare name is only for the kernels that write it
			return fmt.Errorf("%s cannot be an Out, because the kernel does not write it", name)
		}
	}
	return nil
}

// possibleOuts suggests what a name that fits no buffer may have meant: those of its parameter's name, or else any.
func (w *writer) possibleOuts(name string) string {
	const shown = 10
	all := slices.Compact(slices.Sorted(slices.Values(w.written)))
	param := name[strings.LastIndex(name, ".")+1:]
	if alike := slices.DeleteFunc(slices.Clone(all), func(other string) bool { return !strings.HasSuffix(other, "."+param) }); len(alike) > 0 {
		all = alike
	}
	if len(all) == 0 {
		return "they write none that has a name"
	}
	if len(all) > shown {
		all = append(all[:shown], "...")
	}
	return "name one of " + strings.Join(all, ", ")
}

// merged returns fields that fit two kernels, or nil if there are none.
func merged(a, b []field) []field {
	if len(a) != len(b) {
		return nil
	}
	both := slices.Clone(a)
	for i, other := range b {
		f := &both[i]
		swapped := f.name != other.name && slices.ContainsFunc(a, func(elsewhere field) bool { return elsewhere.name == other.name })
		switch {
		case f.kind != other.kind || f.element != other.element || f.table != other.table || swapped:
			return nil
		case f.mode == other.mode:
		case f.mode == in || other.mode == in:
			f.mode = inOut
		default:
			f.mode = out
		}
	}
	return both
}
