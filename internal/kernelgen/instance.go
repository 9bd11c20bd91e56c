package kernelgen

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/starling-go/starling/internal/kernelgen/check"
	"github.com/starling-go/starling/internal/kernelgen/device"
	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
	"github.com/starling-go/starling/internal/kernelgen/lower"
	"github.com/starling-go/starling/internal/kernelgen/precheck"
	"github.com/starling-go/starling/internal/kernelgen/tidy"
)

func (o *output) implType(args types.Type) string {
	return fmt.Sprintf("%s[%s]", o.Qualified(load.Module+"/codelet", "Impl"), o.UserType(args))
}

// translation is the work on one instance of a kernel.
type translation struct {
	*output
	instance lower.Instance
	lower.Dependencies
	sites  *ir.Sites
	mirror string
	// turns has the function that counts each outer loop's.
	turns      []string
	properties []string
	fields     strings.Builder
}

// lowered returns the kernel anew, since each printer changes what it is given.
func (t *translation) lowered() (k *ir.Kernel) {
	k, t.Dependencies = lower.Kernel(t.program, t.instance)
	tidy.Kernel(k)
	return k
}

func (t *translation) field(name, format string, values ...any) {
	fmt.Fprintf(&t.fields, "%s: %s,\n", name, fmt.Sprintf(format, values...))
}

// instance returns the generated.Kernel for an instance. name starts those of its functions.
func (o *output) instance(instance lower.Instance, name string) string {
	t := &translation{output: o, instance: instance, sites: &ir.Sites{Line: o.lineStart}}
	k := t.lowered()
	check.Kernel(k)
	t.mirror, t.turns = o.TypeName(k.Args.Type), o.Turns(k, name)
	t.properties = device.Properties(k)
	unordered := check.Unordered(k)
	single, staged := device.Forms(k)

	t.field("Name", "%q", instance.Name)
	if instance.OnCores {
		precheck.ForCores(k)
		t.field("CPU", "%s", o.Print(k, name, t.sites, false))
		if t.turns != nil {
			t.field("Reversed", "%s", o.Print(t.lowered(), name+"Reversed", t.sites, true))
		}
	}
	if unordered != nil {
		t.field("Unordered", "%#v", unordered)
	}
	if instance.FastMath {
		t.field("FastMath", "true")
	}
	if instance.OnDevices {
		t.propertiesField()
		usual := t.forDevices(device.Variant{Staged: !single})
		t.programField("Device", usual)
		if single && staged || usual.NeedsAliased {
			t.programField("Aliased", t.forDevices(device.Variant{Staged: staged, Aliased: true}))
		}
	}
	t.sourceFields()
	return fmt.Sprintf("&%s[%s, %s]{\n%s}", o.Support("Kernel"), o.UserType(instance.Args), t.mirror, &t.fields)
}

func (o *output) lineStart(pos token.Pos) token.Pos {
	file := o.program.Files.File(pos)
	return file.LineStart(file.PositionFor(pos, false).Line)
}

func (t *translation) propertiesField() {
	var names []string
	for _, property := range t.properties {
		names = append(names, t.Support(property))
	}
	if names != nil {
		t.field("Properties", "%s", strings.Join(names, " | "))
	}
}

func (t *translation) forDevices(variant device.Variant) device.Program {
	k := t.lowered()
	precheck.ForDevices(k)
	return device.Print(k, variant, t.sites, t.properties)
}

func (t *translation) programField(name string, program device.Program) {
	var text strings.Builder
	if program.FrameBytes > 0 {
		fmt.Fprintf(&text, "FrameBytes: %d,\n", program.FrameBytes)
	}
	fmt.Fprintf(&text, "Launches: []%s[%s]{\n", t.Support("Launch"), t.mirror)
	for _, launch := range program.Launches {
		fmt.Fprintf(&text, "{Entry: %q", launch.Entry)
		if launch.Dims > 0 {
			fmt.Fprintf(&text, ", Dims: %d, Turns: %s", launch.Dims, t.turns[launch.Loop])
		}
		if launch.GroupSize > 0 {
			fmt.Fprintf(&text, ", GroupSize: %d", launch.GroupSize)
		}
		if launch.Accumulates {
			text.WriteString(", Accumulates: true")
		}
		if launch.HasInnerLoop {
			text.WriteString(", HasInnerLoop: true")
		}
		text.WriteString("},\n")
	}
	t.field(name, "%s[%s]{\n%s},\nText: `\n%s`,\n}", t.Support("Program"), t.mirror, &text, program.Text)
}

// sourceFields says what the translation was made from. It comes last, when every site has been found.
func (t *translation) sourceFields() {
	var declarations, sites strings.Builder
	for _, d := range t.Used {
		t.embed(d.Package, d.File())
		fmt.Fprintf(&declarations, "{Package: %q, File: %q, Name: %q, Hash: %q},\n", d.Package.PkgPath, d.File(), d.Name, d.Tokens().Hash)
	}
	for _, site := range t.sites.All {
		index := slices.IndexFunc(t.Used, func(d *load.Declaration) bool { return d.Contains(site.Pos) })
		at := t.Used[index].Tokens().Token(t.program.Files.File(site.Pos).Offset(site.Pos))
		fmt.Fprintf(&sites, "{Declaration: %d, Token: %d, Text: %q},\n", index, at, site.Text)
	}
	t.field("Files", "&%s", t.sources)
	t.field("Declarations", "[]%s{\n%s}", t.Support("Declaration"), &declarations)
	if sites.Len() > 0 {
		t.field("Sites", "[]%s{\n%s}", t.Support("Site"), &sites)
	}
	var absent strings.Builder
	for _, method := range t.Absent {
		t.embed(method.Type.Package, allFiles)
		fmt.Fprintf(&absent, "{Package: %q, Name: %q},\n", method.Type.Package.PkgPath, method.Type.Name+"."+method.Name)
	}
	if absent.Len() > 0 {
		t.field("Absent", "[]%s{\n%s}", t.Support("Declaration"), &absent)
	}
	for _, name := range t.Builtins {
		t.builtins[name] = true
	}
}

func (o *output) embed(pkg *load.Package, file string) {
	if o.embedded[pkg] == nil {
		o.embedded[pkg] = map[string]bool{}
	}
	o.embedded[pkg][file] = true
}

// generic declares the function that chooses among a generic kernel's instances.
func (o *output) generic(name string, instances []lower.Instance) {
	var params, paramNames, choices []string
	signature := instances[0].Func.Signature()
	for param := range signature.TypeParams().TypeParams() {
		paramNames = append(paramNames, param.Obj().Name())
		params = append(params, param.Obj().Name()+" "+o.UserType(param.Constraint()))
	}
	var variables strings.Builder
	for _, instance := range instances {
		typeArgs := o.typeList(instance.TypeArgs)
		suffix := wordFor(typeArgs)
		variable := o.Names.New(name + suffix)
		fmt.Fprintf(&variables, "\nvar %s = %s\n", variable, o.instance(instance, instance.Name+suffix))
		choices = append(choices, fmt.Sprintf("%s[func(%s)](%s),\n", o.Support("For"), typeArgs, variable))
	}
	args := signature.Params().At(1).Type()
	fmt.Fprintf(&o.kernels, "\n// %s runs %s %s, for the types that its directive lists.\n", name, instances[0].Name, placesOf(instances[0]))
	fmt.Fprintf(&o.kernels, "func %s[%s]() %s {\nreturn %s[%s, func(%s)](%q,\n%s)\n}\n%s", name, strings.Join(params, ", "), o.implType(args),
		o.Support("Choose"), o.UserType(args), strings.Join(paramNames, ", "), instances[0].Name, strings.Join(choices, ""), &variables)
}

func placesOf(instance lower.Instance) string {
	switch {
	case !instance.OnDevices:
		return "on the cores"
	case !instance.OnCores:
		return "on OpenCL and on CUDA"
	}
	return "on the cores, on OpenCL and on CUDA"
}

func (o *output) typeList(list []types.Type) string {
	var names []string
	for _, t := range list {
		names = append(names, o.UserType(t))
	}
	return strings.Join(names, ", ")
}

// wordFor returns some types' names as part of an identifier.
func wordFor(typeName string) (word string) {
	for part := range strings.FieldsFuncSeq(typeName, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(part)
		word += string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	return word
}
