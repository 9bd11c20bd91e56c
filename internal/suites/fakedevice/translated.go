package fakedevice

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// TranslatedBody stands for an entry of a kernel that was written in Go. Its args start with any frame, and go on with the used part of the block.
type TranslatedBody func(fault Fault, args [][]byte)

// Fault is a launch's fault word, which it finds as CUDA code does.
type Fault struct {
	// Position is the argument that leads to the word.
	Position uint32

	header, word, flag []byte
}

// Set reports whether the task has panicked.
func (f Fault) Set() bool { return binary.NativeEndian.Uint64(f.word) != 0 }

// Panic records a panic at the site with an index.
func (f Fault) Panic(site int) {
	binary.NativeEndian.PutUint64(f.word, max(binary.NativeEndian.Uint64(f.word), ^uint64(site+1)))
	f.header[gokernel.HaltOffset] = 1
	if f.flag != nil {
		f.flag[0] = 1
	}
}

// faultParams counts the parameters that lead to the fault word.
const faultParams = 3

func findFault(args [][]byte) Fault {
	words, flags := args[0], args[1]
	position := binary.NativeEndian.Uint32(args[2])
	index := (binary.NativeEndian.Uint32(words[gokernel.BaseOffset:]) + position) % gokernel.FaultWords
	f := Fault{Position: position, header: words, word: words[gokernel.FirstWordOffset+8*index:]}
	if len(flags) > 0 {
		f.flag = flags[8*index:]
	}
	return f
}

// Untyped returns a copy of a generated kernel's insides, which must not be stale.
func Untyped[A any](impl codelet.Impl[A]) gokernel.Kernel {
	return *spec.Impl[A](impl.Definition()).Kernels()[0].Source.(*gokernel.Translation).Kernel
}

// Translated implements a kernel on the cores and on d's devices, with a body for each of its launches. It can have no tables.
func Translated[A any](d *Driver, k gokernel.Kernel, bodies ...TranslatedBody) codelet.Impl[A] {
	k.Aliased = gokernel.Program{}
	const unusedBytes = 8
	block := min(1, k.Device.FrameBytes)
	params := faultParams + block + 1 + len(k.Mirror.Pointers)
	var source entries
	for i, body := range bodies {
		source = append(source, &entry{
			name: k.Device.Launches[i].Entry, params: make([]abi.Param, params),
			body: func(_ int, args [][]byte) {
				own := slices.Clone(args[faultParams:])
				own[block] = own[block][unusedBytes:]
				body(findFault(args), own)
			},
		})
	}
	onFake := k.On(d.backend)
	onFake.Source.(*gokernel.Translation).DeviceSource = func() (device.Source, error) { return source, nil }
	return codelet.Definition[A](spec.TranslatedImpl[A](&spec.Func{Run: k.Run}, []*spec.Kernel{onFake}, nil))
}

// entries is a source with several kernels.
type entries []*entry

func (e entries) Key() string { return e[0].Key() }

func (e entries) find(name string) (device.Kernel, error) {
	at := slices.IndexFunc(e, func(k *entry) bool { return k.name == name })
	if at < 0 {
		return nil, fmt.Errorf("fakedevice: there is no kernel %s", name)
	}
	return e[at], nil
}

// Map gives staging memory a name among the blocks, if the driver Maps.
func (c *context) Map(staging []byte) device.Mem {
	if !c.driver.Maps {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last++
	c.blocks[c.last] = block{bytes: staging}
	return c.last
}
