package compile

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/debuginfo"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/abi/sound"
	"github.com/starling-go/starling/internal/support/checksum"
)

// formatVersion must rise whenever an Artefact's fields change, or the same source would give another.
const formatVersion = 4

// Artefact is a compiled program. It is plain data, tied to no context or process.
type Artefact struct {
	// Cubin is nil if the program stopped at PTX, or at Parts: LTO-IR or an archive.
	Cubin, Parts []byte
	// PTX is empty for a program that was linked from several parts, or came without it.
	PTX, PTXVersion string
	// Kernels and Constants are sorted by name.
	Kernels   []Kernel
	Constants []Constant
	// Aliases has the symbol of each template instance, as its user spelt it.
	Aliases map[string]string
	// Log holds the compilers' warnings.
	Log  string
	Host HostBuild
}

// Kernel is an entry point, with the best description of its parameters that its language allows.
type Kernel struct {
	// Name is the symbol as the source spells it.
	Name string
	cubin.Kernel
	Params []abi.Param
}

// Constant is a variable in constant memory. Its size is always known, and its Element may not be.
type Constant struct {
	Name, Symbol string
	debuginfo.Variable
}

// Save encodes all of the artefact.
func (a *Artefact) Save() ([]byte, error) {
	var saved bytes.Buffer
	err := gob.NewEncoder(&saved).Encode(a)
	return saved.Bytes(), err
}

// Restore undoes Save, unless nvcc had a part in the artefact and would now build another.
func Restore(saved []byte) (*Artefact, error) {
	a := new(Artefact)
	if err := gob.NewDecoder(bytes.NewReader(saved)).Decode(a); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(a.Kernels, Kernel.malformed) || slices.ContainsFunc(a.Constants, Constant.malformed) {
		return nil, errors.New("its description of a kernel or a constant is malformed")
	}
	if err := a.Host.check(); err != nil {
		return nil, err
	}
	return a, nil
}

// maxQuantity is far above any kernel's registers, or the bytes of its parameters or of a constant, for which the host allocates.
const maxQuantity = 1 << 20

func implausible(figure int) bool { return figure < 0 || figure > maxQuantity }

func (k Kernel) malformed() bool {
	total := 0
	for _, size := range k.Sizes {
		total += size
	}
	return len(k.Params) != len(k.Sizes) || !sound.Params(k.Params) ||
		slices.ContainsFunc(k.Sizes, implausible) || implausible(total) || implausible(k.Registers.Value)
}

func (c Constant) malformed() bool {
	return !sound.Type(c.Type) || !sound.Type(c.Element) || implausible(c.Type.Size)
}

// Binary returns the code, as a later build can take it. What is not text gets a
// checksum, since no check of its structure could find every kind of damage.
func (a *Artefact) Binary() []byte {
	switch {
	case a.Cubin != nil:
		return checksum.Wrap(checksumSubject, checksumVersion, a.Cubin)
	case a.Parts != nil:
		return checksum.Wrap(checksumSubject, checksumVersion, a.Parts)
	case a.PTX != "":
		return []byte(a.PTX)
	}
	return nil
}

// Kernel finds a kernel by its name or its symbol.
func (a *Artefact) Kernel(name string) (*Kernel, error) {
	for spelt, symbol := range a.Aliases {
		if mangled.Same(spelt, name) {
			name = symbol
			break
		}
	}
	var overloads []string
	var found *Kernel
	for i := range a.Kernels {
		k := &a.Kernels[i]
		if k.Symbol == name {
			return k, nil
		}
		if mangled.Same(k.Name, name) {
			found = k
			overloads = append(overloads, k.Symbol+" for "+mangled.Signature(k.Symbol))
		}
	}
	switch len(overloads) {
	case 0:
		return nil, fmt.Errorf("the program has no kernel %q: it has %s", name, a.kernelNames())
	case 1:
		return found, nil
	default:
		return nil, fmt.Errorf("kernel %q is overloaded: name it by its symbol, %s", name, strings.Join(overloads, " or "))
	}
}

func (a *Artefact) kernelNames() string {
	var names []string
	for _, k := range a.Kernels {
		names = append(names, k.Name)
	}
	return strings.Join(slices.Compact(names), ", ")
}
