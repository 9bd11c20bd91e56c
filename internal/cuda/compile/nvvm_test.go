package compile_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	irTriple  = "target triple = \"nvptx64-nvidia-cuda\"\n"
	irLayout  = "target datalayout = \"e-i64:64-i128:128-v16:16-v32:32-n16:32:64\"\n"
	irVersion = "!nvvmir.version = !{!1}\n!1 = !{i32 2, i32 0}\n"
	irKernels = "!nvvm.annotations = !{!0}\n"
)

// irComputing returns a module whose kernel k replaces the float %v with an expression.
func irComputing(expression, declarations string) string {
	return irTriple + irLayout + declarations + `
define void @k(float* %x) {
  %v = load float, float* %x
  %r = ` + expression + `
  store float %r, float* %x
  ret void
}
!0 = !{void (float*)* @k, !"kernel", i32 1}
` + irKernels + irVersion
}

func irCalling(function string) string {
	return irComputing("call float @"+function+"(float %v)", "declare float @"+function+"(float)")
}

// Left to libNVVM, several of these kill the process and others pass.
func TestNVVMRefusals(t *testing.T) {
	edited := func(old, replacement string) string {
		return strings.Replace(samples[nvvmIR].good, old, replacement, 1)
	}
	for name, c := range map[string]struct{ text, want string }{
		"junk":               {"junk", "target triple"},
		"junk in a body":     {edited("ret void", "junk"), "kernel.ll (8"},
		"no triple":          {edited(irTriple, ""), "nvptx64-nvidia-cuda"},
		"a host's triple":    {edited("nvptx64-nvidia-cuda", "x86_64-pc-linux-gnu"), "nvptx64-nvidia-cuda"},
		"no layout":          {edited(irLayout, ""), "target datalayout"},
		"layout in comment":  {edited(irLayout, "; "+irLayout), "target datalayout"},
		"no i128":            {edited("-i128:128", ""), "i128"},
		"malformed layout":   {edited("i64:64", "i64:3"), "target datalayout"},
		"32-bit pointers":    {edited("e-i64", "e-p:32:32-i64"), "target datalayout"},
		"foreign layout":     {edited("i64:64", "i64:32"), "64"},
		"no version":         {edited(irVersion, ""), "nvvmir.version"},
		"old version":        {edited("i32 2, i32 0", "i32 1, i32 5"), "version"},
		"invalid IR":         {irComputing("fadd float %r, %v", ""), "their own value"},
		"no kernel":          {edited(irKernels, ""), "nvvm.annotations"},
		"undefined function": {irCalling("absent"), "not defined: absent"},
		"not in libdevice":   {irCalling("__nv_absent"), "not defined: __nv_absent"},
		"LLVM's maths":       {irCalling("llvm.sin.f32"), "llvm.sin.f32"},
		"bad assembly":       {irComputing(`call float asm "bogus $0;", "=f"()`, ""), "bogus"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, arch := range known(t, hopper, blackwell) {
				wantRefusal(t, nvvmIR, c.text, arch, c.want)
			}
		})
	}
}

func TestNVVMTakesOnlyWhatItNeedsFromLibdevice(t *testing.T) {
	for _, arch := range known(t, hopper, blackwell) {
		a := build(t, nvvmIR, irCalling("__nv_expf"), arch)
		if kernel(t, a, "k"); !strings.Contains(a.PTX, "ex2.approx") || strings.Contains(a.PTX, "__nv_cos") {
			t.Errorf("want the code of expf alone, got\n%.2000s", a.PTX)
		}
	}
}

func TestNVVMOpaquePointers(t *testing.T) {
	text := strings.NewReplacer("void (float*)*", "ptr", "float*", "ptr").Replace(samples[nvvmIR].good)
	wantRefusal(t, nvvmIR, text, hopper, "write float*, not ptr")
	if len(known(t, blackwell)) == 0 {
		return
	}
	if got := describe(kernel(t, build(t, nvvmIR, text, blackwell), "k").Params[0]); got != "pointer an unnamed type" {
		t.Errorf("the parameter is %q", got)
	}
}

func TestNVVMParameters(t *testing.T) {
	cases := []struct{ irType, attributes, want string }{
		{"i32", "", "value i32 (int32)"},
		{"i1", "zeroext", "value i1 (bool)"},
		{"i8", "signext", "value i8 (int8)"},
		{"i16", "zeroext", "value i16 (uint16)"},
		{"i64", "", "value i64 (int64)"},
		{"double", "", "value double (float64)"},
		{"<3 x float>", "", "value <3 x float> (16 bytes: float32 at 0, float32 at 4, float32 at 8)"},
		{"%pair", "", "value %pair (16 bytes: int8 at 0, float64 at 8)"},
		{"%pair*", "byval align 8", "value %pair (16 bytes: int8 at 0, float64 at 8)"},
		{"float*", "noalias readonly dereferenceable(4)", "pointer float (float32)"},
		{"i16 addrspace(1)*", "", "pointer i16 (int16)"},
		{"<{ i8, i32 }>*", "", "pointer {i8, i32} (5 bytes: int8 at 0, int32 at 1)"},
		{"[2 x %pair]*", "", "pointer [2 x %pair] (32 bytes: int8 at 0, float64 at 8, int8 at 16, float64 at 24)"},
		{"%list*", "", "pointer %list (16 bytes: int64 at 0, float32 at 8)"},
		{"%hidden*", "", "pointer %hidden"},
		{"float addrspace(3)*", "", "unsupported float addrspace(3)*"},
	}
	var declared, types []string
	for i, c := range cases {
		declared, types = append(declared, fmt.Sprintf("%s %s %%p%d", c.irType, c.attributes, i)), append(types, c.irType)
	}
	text := irTriple + irLayout + `
%pair = type { i8, double }
%list = type { %list*, float }
%hidden = type opaque
define void @k(` + strings.Join(declared, ", ; a comment (\n") + `) { ret void }
!0 = !{void (` + strings.Join(types, ", ") + `)* @k, !"kernel", i32 1, !"reqntidx", i32 8, !"reqntidy", i32 4}
` + irKernels + irVersion
	k := kernel(t, build(t, nvvmIR, text, hopper), "k")
	for i, p := range k.Params {
		if got := describe(p); got != cases[i].want || p.Name != fmt.Sprint("p", i) {
			t.Errorf("%s is %q, named %q; want %q", declared[i], got, p.Name, cases[i].want)
		}
	}
	if k.RequiredBlock != [3]int{8, 4, 1} {
		t.Errorf("the required block is %v", k.RequiredBlock)
	}
}
