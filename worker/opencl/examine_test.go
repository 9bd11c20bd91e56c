package opencl

import (
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
)

func TestWhetherAKernelWritesAParameter(t *testing.T) {
	const (
		head    = "kernel void k(global int *in, global int *out, int n) { size_t i = get_global_id(0); "
		honest  = "kernel void k(global const int *in, global int *out, int n) { size_t i = get_global_id(0); "
		helpers = "int get(global int *p, int i);\nint get(global int *p, int i) { return p[i]; }\nvoid put(int v, global int *p) { *p = v; }\n"
		made    = "#define MAKE(name, body) kernel void name(global int *in, global int *out, int n) { body; }\n"
	)
	text := func(source string) *Program { return &Program{Source: source} }
	linked := func(body string) *Program {
		return &Program{Source: "int f(global int *p);\n" + head + "out[i] = f(in); }", Parts: []*Program{text("int f(global int *p) { " + body + " }")}}
	}
	cases := map[string]struct {
		program *Program
		want    abi.Writing
	}{
		"a read":               {text(head + "out[i] = in[i] + vload2(0, in).y; }"), abi.NeverWritten},
		"helpers":              {text(helpers + head + "put(get(in + 1, i), out); }"), abi.NeverWritten},
		"an alias and a cast":  {text(head + "global int *restrict row = &in[n]; *out = ((global int2 *)row)[i].x; }"), abi.NeverWritten},
		"a macro's kernel":     {text(made + "MAKE(k, *out = *in)"), abi.NeverWritten},
		"a reading part":       {linked("return *p;"), abi.NeverWritten},
		"a const that is cast": {text(honest + "*out = ((global int2 *)in)[i].x; }"), abi.NeverWritten},
		"a header": {&Program{
			Source: "#include \"h.h\"\n" + head + "*out = get(in, i); }", Files: kernel.Files{Inline: map[string]string{"h.h": helpers}},
		}, abi.NeverWritten},

		"a const beside a cast output": {text(honest + "((global int2 *)out)[i].x = in[i]; }"), abi.NeverWritten},

		"a const and a typedef":       {text("typedef global int *P;\n" + honest + "((P)in)[0] = 9; }"), abi.WritingUnknown},
		"a const and a macro's type":  {text("#define P global int *\n" + honest + "((P)in)[0] = 9; }"), abi.WritingUnknown},
		"a const and a macro's cast":  {text("#define AT(p) (*(global int *)p)\n" + honest + "AT(in) = 9; }"), abi.WritingUnknown},
		"a const and an integer":      {text(honest + "ulong at = (ulong)in; *(global int *)at = 9; }"), abi.WritingUnknown},
		"a const and a union":         {text(honest + "union { global const int *r; global int *w; } u = {in}; *u.w = 9; }"), abi.WritingUnknown},
		"a const element's address":   {text(honest + "*(global int *)&(in[0]) = 9; }"), abi.WritingUnknown},
		"a const and a macro's alias": {text("#define IN in\n" + honest + "global int *p = IN; *p = 9; }"), abi.WritingUnknown},
		"an integer by a typedef":     {text("typedef ulong U;\n" + head + "U at = (U)in; *(global int *)at = 9; }"), abi.WritingUnknown},

		"a rare write":     {text(head + "if (n == 1000) in[i]++; }"), abi.MayBeWritten},
		"an atomic":        {text(head + "atomic_inc(in); }"), abi.MayBeWritten},
		"a vector store":   {text(head + "vstore2((int2)(n), 0, in); }"), abi.MayBeWritten},
		"a writing helper": {text(helpers + head + "put(n, in); }"), abi.MayBeWritten},
		"a macro's write":  {text(made + "MAKE(k, *in = *out)"), abi.MayBeWritten},
		"a writing part":   {linked("return ++*p;"), abi.MayBeWritten},
		"a choice":         {text(head + "(n ? in : out)[i] = 1; }"), abi.MayBeWritten},
		"an integer":       {text(head + "size_t at = (size_t)in; *(global int *)at = 1; }"), abi.MayBeWritten},
		"const cast away":  {text(honest + "((global int *)in)[i] = 1; }"), abi.MayBeWritten},
		"a hidden cast":    {text("#define AT(p) (*(global char *)p)\n" + head + "AT(in) = 1; }"), abi.MayBeWritten},
		"a hidden alias, with no warnings": {&Program{
			Source: "typedef global int *ints;\n" + head + "ints p = in; *p = 1; }", Options: Options{NoWarnings: true},
		}, abi.MayBeWritten},
	}
	inParallel(t, func(r *rig) {
		for name, c := range cases {
			source, err := c.program.read()
			r.ok(err)
			program, err := r.context.Build(source)
			r.ok(err)
			params := r.kernel(program, "k").Params()
			got := params[0].Writing
			if got == abi.WritingUnknown {
				got, err = r.context.(*context).Examine(source, "k", params, 0)
			}
			program.Close()
			if err != nil || got != c.want {
				r.Errorf("%s gives %d (%v), want %d", name, got, err, c.want)
			}
		}
	})
}
