package compile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// renamedPrefix is what PoCL's macros put before the name of each built-in function, and so before a kernel of the same name.
const renamedPrefix = "_cl_"

// newKernel starts the description of a kernel that the driver lists under a symbol.
func (b *builder) newKernel(symbol string) Kernel {
	name, prefixed := strings.CutPrefix(symbol, renamedPrefix)
	if prefixed && b.device.Platform == driver.PoCL && len(b.unitsDefining(symbol)) == 0 {
		return Kernel{Name: name, Renamed: symbol}
	}
	return Kernel{Name: symbol}
}

// Symbol returns the driver's name for the kernel.
func (k *Kernel) Symbol() string { return cmp.Or(k.Renamed, k.Name) }

// countLocalMemory reads kernels' local memory from PoCL's binary. Later versions do not report it,
// yet end the process if it is too much.
func (b *builder) countLocalMemory(program driver.Program, kernels []Kernel) error {
	uncounted := slices.ContainsFunc(kernels, func(k Kernel) bool { return !k.LocalMemory.Known })
	if b.device.Platform != driver.PoCL || !uncounted || !slices.ContainsFunc(b.units, (*unit).mayDeclareLocals) {
		return nil
	}
	code, err := program.Binary()
	if err != nil {
		return err
	}
	for i := range kernels {
		k := &kernels[i]
		total, found := poclLocalMemory(code, k.Symbol(), len(k.Parameters))
		if found && !k.LocalMemory.Known {
			k.Needs.LocalMemory = total
			k.LocalMemory = kernel.Known(int(total))
		}
	}
	return nil
}

// mayDeclareLocals reports whether the unit may use local memory. If none does, PoCL need not take the time to make a binary.
func (u *unit) mayDeclareLocals() bool {
	return u.Computed || localQualifier.MatchString(u.Text) ||
		slices.ContainsFunc(u.Headers, func(h source.File) bool { return localQualifier.MatchString(h.Content) })
}

var localQualifier = regexp.MustCompile(`\b(__)?local\b`)

// poclBinary starts a binary. Its version follows the identity of the device.
type poclBinary struct {
	Magic   [8]byte
	_       uint64
	Version uint32
}

// poclKernel follows a kernel's name and its count of parameters. The size of each local variable comes next, in eight bytes.
type poclKernel struct {
	Locals        uint32
	RequiredGroup [3]uint64
}

// poclKnownVersion is the format of the binaries of PoCL 5.0.
const poclKnownVersion = 11

func poclLocalMemory(code []byte, symbol string, params int) (total int64, found bool) {
	order := binary.LittleEndian
	var header poclBinary
	if _, err := binary.Decode(code, order, &header); err != nil || string(header.Magic[:]) != "poclbin\x00" || header.Version != poclKnownVersion {
		return 0, false
	}
	start := append(order.AppendUint32(nil, uint32(len(symbol))), symbol...)
	_, rest, _ := bytes.Cut(code, order.AppendUint32(start, uint32(params)))
	var k poclKernel
	read, err := binary.Decode(rest, order, &k)
	if err != nil || int64(k.Locals) > int64(len(rest)-read)/8 {
		return 0, false
	}
	for size := range slices.Chunk(rest[read:][:8*k.Locals], 8) {
		total += int64(order.Uint64(size))
	}
	return total, true
}
