package compile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// Kernel is what is known about one of an executable's kernels.
type Kernel struct {
	Name string
	// Renamed is the driver's name for the kernel, if that differs from Name.
	Renamed    string `json:",omitempty"`
	Parameters []abi.Param
	// Needs holds the driver's answers. The fields after it are Known only where the driver is reliable.
	Needs                      driver.Needs
	HintedGroup                kernel.Maybe[[3]int]
	VectorHint                 kernel.Maybe[string]
	LocalMemory, PrivateMemory kernel.Maybe[int]
	// Splits says along which axes the kernel cannot tell that its range is split between two
	// launches, the second with an offset and another size of group.
	Splits [3]bool `json:",omitzero"`
}

// Info describes the kernel for a user.
func (k *Kernel) Info() kernel.Info {
	return kernel.Info{
		Name: k.Name, Params: abi.Describe(k.Parameters),
		RequiredGroup: kernel.Known(k.Needs.Group), HintedGroup: k.HintedGroup, VectorHint: k.VectorHint,
		MaxGroup: knownIf(k.Needs.SafeGroup > 0, k.Needs.SafeGroup), PreferredMultiple: knownIf(k.Needs.PreferredMultiple > 0, k.Needs.PreferredMultiple),
		LocalMemory: k.LocalMemory, PrivateMemory: k.PrivateMemory,
	}
}

func knownIf[T any](known bool, value T) kernel.Maybe[T] {
	if !known {
		return kernel.Maybe[T]{}
	}
	return kernel.Known(value)
}

// describe lists an executable's kernels. direct says that it was built from source in one step.
func (b *builder) describe(program driver.Program, direct bool) ([]Kernel, error) {
	names, err := program.KernelNames()
	if err != nil {
		return nil, err
	}
	kernels := make([]Kernel, len(names))
	for i, name := range names {
		kernels[i] = b.newKernel(name)
		err := kernels[i].query(program, b.device, direct)
		if errors.Is(err, driver.ErrKernelName) { // Oclgrind links only now
			return nil, b.unlinkable(name)
		}
		if err != nil {
			return nil, fmt.Errorf("kernel %s: %w", name, err)
		}
	}
	slices.SortFunc(kernels, func(a, b Kernel) int { return strings.Compare(a.Name, b.Name) })
	return kernels, b.countLocalMemory(program, kernels)
}

// analyse adds what the driver does not tell about kernels, from their source and from probes.
func (b *builder) analyse(kernels []Kernel) error {
	b.outline().findSplits(kernels)
	b.trustConsts(kernels)
	return b.resolveTypes(kernels)
}

func (k *Kernel) query(program driver.Program, on *driver.Device, direct bool) error {
	handle, err := program.NewKernel(k.Symbol())
	if err != nil {
		return err
	}
	defer handle.Release()
	if k.Needs, err = handle.Needs(); err != nil {
		return err
	}
	// PoCL lost count of local memory after version 3. It and Oclgrind give every kernel the same private memory.
	countsLocal := on.Platform != driver.PoCL || strings.HasPrefix(on.DriverVersion, "3.")
	k.LocalMemory = knownIf(countsLocal || k.Needs.LocalMemory > 0, int(k.Needs.LocalMemory))
	k.PrivateMemory = knownIf(on.Platform != driver.PoCL && on.Platform != driver.Oclgrind, int(k.Needs.PrivateMemory))
	if on.Platform != driver.Oclgrind {
		// Empty attributes after a link may mean that the driver has dropped them.
		if attributes, err := handle.Attributes(); err == nil && (attributes != "" || direct && k.Needs.Group == [3]int{}) {
			k.readHints(attributes)
		}
	}
	declared, err := handle.Params()
	for _, p := range declared {
		k.Parameters = append(k.Parameters, classify(p))
	}
	return err
}

var (
	groupHint  = regexp.MustCompile(`work_group_size_hint\((\d+),(\d+),(\d+)\)`)
	vectorHint = regexp.MustCompile(`vec_type_hint\((\w*)`)
)

func (k *Kernel) readHints(attributes string) {
	attributes = strings.Join(strings.Fields(attributes), "")
	k.HintedGroup.Known = true
	k.VectorHint.Known = true
	if match := groupHint.FindStringSubmatch(attributes); match != nil {
		for i, side := range match[1:] {
			k.HintedGroup.Value[i], _ = strconv.Atoi(side) // it is digits
		}
	}
	if match := vectorHint.FindStringSubmatch(attributes); match != nil {
		t, known := builtinType(strings.Replace(match[1], "unsigned", "u", 1))
		k.VectorHint = knownIf(known, t.Name)
	}
}

// allInternal makes clang warn of each function that a unit calls and does not define.
const (
	allInternal    = "#pragma clang attribute push (__attribute__((internal_linkage)), apply_to = function)\n"
	allInternalEnd = "#pragma clang attribute pop\n"
)

var undefinedFunction = regexp.MustCompile(`function '(\w+)' has internal linkage but is not defined`)

// unlinkable explains why Oclgrind refuses a kernel. It gives its own reason only on standard error.
func (b *builder) unlinkable(name string) error {
	var external []string
	for _, u := range b.units {
		asking := u.wrapped(allInternal, allInternalEnd)
		asking.Options.NoWarnings = false
		_, log, _ := b.object(asking) // only the log matters
		for _, match := range undefinedFunction.FindAllStringSubmatch(log, -1) {
			if len(b.unitsDefining(match[1])) == 0 && !slices.Contains(external, match[1]) {
				external = append(external, match[1])
			}
		}
	}
	log := "kernel " + name + " cannot be linked: it calls a function that is not defined"
	if len(external) > 0 {
		log += " (" + strings.Join(external, ", ") + ")"
	}
	return b.buildError(driver.ErrBuild, log)
}
